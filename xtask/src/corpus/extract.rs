//! Finds the examples in the standard library's documentation, and wraps them as rustdoc does.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::Result;

const SOURCES: [&str; 3] = ["core/src", "std/src/num/f32.rs", "std/src/num/f64.rs"];

pub struct Example {
    /// Its file and line.
    pub place: String,
    /// Items, of which one is `pub fn example()`.
    pub code: String,
    pub should_panic: bool,
    /// Whether a macro repeats it for several types. It is taken once, for one of them.
    pub is_template: bool,
}

/// The text of a macro's arguments, by name.
type Arguments = HashMap<String, String>;

/// The examples that check something and ask for no unstable feature, in the seed's order.
pub fn all(library: &Path, seed: u64) -> Result<Vec<Example>> {
    let integers = fs::read_to_string(library.join("core/src/num/mod.rs"))?;
    let (mut paths, mut examples) = (SOURCES.map(str::to_owned).to_vec(), Vec::new());
    while let Some(path) = paths.pop() {
        if let Ok(entries) = library.join(&path).read_dir() {
            for entry in entries {
                paths.push(format!("{path}/{}", entry?.file_name().display()));
            }
            continue;
        }
        let text = fs::read_to_string(library.join(&path))?;
        let choices = macro_arguments(&path, &integers);
        let mut lines = documentation(&text, path.ends_with(".md")).into_iter();
        while let Some((number, line)) = lines.next() {
            let Some(tags) = line.trim_start().strip_prefix("```") else {
                continue;
            };
            let rest = lines.by_ref().map(|it| it.1);
            let block = Vec::from_iter(rest.take_while(|it| !it.trim_start().starts_with("```")));
            let place = format!("{path}:{number}");
            let arguments = &choices[draw(seed, &(&place, "type")) as usize % choices.len()];
            examples.extend(example(place, tags, &block, arguments));
        }
    }
    examples.sort_by_cached_key(|it| draw(seed, &it.place));
    Ok(examples)
}

fn draw(seed: u64, key: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (seed, key).hash(&mut hasher);
    hasher.finish()
}

/// Each way in which the macros of a file are called. `integers` has the calls of the largest two.
fn macro_arguments(path: &str, integers: &str) -> Vec<Arguments> {
    let name = path.strip_prefix("core/src/num/");
    if let Some(name) = name.and_then(|it| it.strip_suffix("_macros.rs")) {
        let pair = |line: &str| {
            let (name, value) = line.trim().strip_suffix(',')?.split_once(" = ")?;
            Some((name.replace("Self", "SelfT"), value.to_owned()))
        };
        let start = format!(" {name}_impl! {{\n");
        let calls = integers.split(&start).skip(1);
        let all = calls.map(|call| Arguments::from_iter(call.lines().map_while(pair)));
        // There is a `usize` for each width of pointer.
        let is_for_host = |it: &Arguments| !it["SelfT"].ends_with("size") || it["BITS"] == "64";
        return all.filter(is_for_host).collect();
    }
    let for_type = |ty: &str| {
        let names = ["t", "Int", "int_type"].map(|name| (name, ty.to_owned()));
        let more = [
            ("Ty", format!("NonZero{}", ty.to_uppercase())),
            ("atomic_type", format!("Atomic{}", ty.to_uppercase())),
            ("extra_feature", "\"\"".to_owned()),
        ];
        let all = names.into_iter().chain(more);
        all.map(|(name, value)| (name.to_owned(), value)).collect()
    };
    let types = ["u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64"];
    types.map(for_type).into()
}

/// The lines of documentation, with their numbers. A `#[doc]` attribute is left as it is.
fn documentation(text: &str, is_markdown: bool) -> Vec<(usize, String)> {
    let (mut lines, mut found) = ((1..).zip(text.lines()), Vec::new());
    while let Some((number, line)) = lines.next() {
        let code = line.trim_start();
        if is_markdown {
            found.push((number, line.to_owned()));
        } else if let Some(text) = code.strip_prefix("///").or(code.strip_prefix("//!")) {
            found.push((number, text.strip_prefix(' ').unwrap_or(text).to_owned()));
        } else if code.starts_with("#[doc = ") {
            let mut attribute = code.to_owned();
            while !attribute.ends_with(']')
                && let Some((_, more)) = lines.next()
            {
                attribute += more.trim();
            }
            found.push((number, attribute));
        }
    }
    found
}

/// The text of a `#[doc]` attribute that needs only `concat!` and `stringify!`.
fn expand(attribute: &str, arguments: &Arguments) -> Option<String> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|stringify!\(\$(\w+)\)|\$(\w+)|\w+!"#).expect("it is valid")
    });
    let value = |literal: &str| match syn::parse_str(literal).ok()? {
        syn::Lit::Str(text) => Some(text.value()),
        _ => Some(literal.to_owned()),
    };
    let text = |part: regex_lite::Captures| match (part.get(1), part.get(2)) {
        (Some(name), _) => arguments.get(name.as_str()).cloned(),
        (_, Some(name)) => value(arguments.get(name.as_str())?),
        _ if &part[0] == "concat!" => Some(String::new()),
        _ => value(&part[0]),
    };
    PART.captures_iter(attribute).map(text).collect()
}

fn example(place: String, tags: &str, block: &[String], arguments: &Arguments) -> Option<Example> {
    let mut tags = tags
        .split([',', ' '])
        .filter(|it| !["", "rust"].contains(it));
    let should_panic = tags.clone().any(|it| it == "should_panic");
    let (mut text, mut is_template) = (String::new(), false);
    for line in block {
        let is_attribute = line.starts_with("#[doc = ");
        is_template |= is_attribute;
        let expanded = match is_attribute {
            true => expand(line, arguments)?,
            false => line.clone(),
        };
        for line in expanded.split('\n') {
            text += match line.trim_start() {
                "#" => "",
                code => code.strip_prefix("# ").unwrap_or(line),
            };
            text += "\n";
        }
    }
    let checks = should_panic || text.contains("assert");
    if !tags.all(|it| it == "should_panic") || !checks || text.contains("#![feature(") {
        return None;
    }
    let code = if text.contains("fn main()") {
        let unwrap = text.contains("fn main() ->").then_some(".unwrap()");
        format!(
            "{text}pub fn example() {{ main(){} }}",
            unwrap.unwrap_or("")
        )
    } else if text.trim_end().ends_with("(())") {
        let inner = format!("fn inner() -> Result<(), impl core::fmt::Debug> {{\n{text}}}");
        format!("{inner}\npub fn example() {{ inner().unwrap() }}")
    } else {
        format!("pub fn example() {{\n{text}}}")
    };
    syn::parse_file(&code).is_ok().then_some(Example {
        place,
        code,
        should_panic,
        is_template,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(tags: &str, source: &str) -> Option<String> {
        let block = Vec::from_iter(documentation(source, false).into_iter().map(|it| it.1));
        let arguments = Arguments::from([("T".into(), "u8".into()), ("n".into(), "\"7\"".into())]);
        example(String::new(), tags, &block, &arguments).map(|it| it.code)
    }

    #[test]
    fn a_template_is_filled_in_and_hidden_lines_are_kept() {
        let source = r#"/// # let a = 7;
            #[doc = concat!("assert!(a == ", $n,
                stringify!($T), ");")]"#;
        let expected = "pub fn example() {\nlet a = 7;\nassert!(a == 7u8);\n}";
        assert_eq!(code("rust", source).as_deref(), Some(expected));
    }

    #[test]
    fn only_stable_examples_that_run_and_check_something_are_taken() {
        assert!(code("should_panic", "/// f();").is_some());
        assert_eq!(code("", "/// f();"), None);
        assert_eq!(code("no_run", "/// assert!(f());"), None);
        assert_eq!(code("", "/// #![feature(f)]\n/// assert!(f());"), None);
        assert_eq!(code("", "/// assert!(f());\n#[doc = other!()]"), None);
    }
}
