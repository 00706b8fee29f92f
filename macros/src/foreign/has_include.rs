//! Answers `__has_include` for local headers, which the compiler knows by other names, or not at all.
//!
//! A macro may do the asking. Then each use is given the answer in the place of the header's name, and the macro
//! just passes that on. A name that comes from anywhere else, as in `__has_include(CONFIG)`, could be a local
//! header's. It is left standing without the question, which is an error if that condition is ever evaluated.
//!
//! ```text
//! #define HAS(header) __has_include(header)      #define HAS(header) A_HEADERS_NAME_..(header)
//! #if HAS("tuning.h") && HAS(<cuda.h>)           #if HAS((1)) && HAS((__has_include(<cuda.h>)))
//! ```

use super::includes::{after_word, operand};
use std::collections::HashSet;

const QUESTION: &str = "__has_include";
/// It is defined as nothing, and shows in the line that the compiler quotes.
const HINT: &str = "CHEVRONS_NEEDS_THE_HEADERS_NAME_WRITTEN_OUT";

/// `__has_include`, and the macros that pass an argument to it.
pub struct Askers<'a>(HashSet<&'a str>);

impl<'a> Askers<'a> {
    pub fn of(texts: impl Iterator<Item = &'a str>) -> Askers<'a> {
        let mut definitions = Vec::from_iter(texts.flat_map(lines).filter_map(definition));
        let mut askers = HashSet::from([QUESTION]);
        loop {
            let passes_on = |(word, rest)| askers.contains(word) && argument(rest).is_none();
            let found = definitions.extract_if(.., |it| words(it.1).any(passes_on));
            let found = Vec::from_iter(found.map(|it| it.0));
            if found.is_empty() {
                return Askers(askers);
            }
            askers.extend(found);
        }
    }

    /// `is_local` is given a header's name, and whether that is in quotes.
    pub fn answer(&self, text: &str, is_local: impl Fn(&str, bool) -> bool) -> String {
        let mut answered = String::new();
        for line in lines(text) {
            let condition = after_word(line, "if").or(after_word(line, "elif"));
            let condition =
                condition.filter(|it| !it.starts_with("def") || it.starts_with("defined"));
            let condition = condition.filter(|it| !it.starts_with("ndef"));
            let body = definition(line).map(|it| it.1);
            let parameters = body.and_then(|it| it.strip_prefix('(')?.split(')').next());
            let parameters = Vec::from_iter(words(parameters.unwrap_or_default()).map(|it| it.0));
            let (mut copied, mut last) = (0, "");
            for (word, rest) in words(condition.or(body).unwrap_or_default()) {
                let (end, asks) = (line.len() - rest.len(), self.0.contains(word));
                let start = end - word.len();
                if start < copied || std::mem::replace(&mut last, word) == "defined" {
                    continue;
                }
                let is_written_out = |name| !words(name).any(|it| parameters.contains(&it.0));
                let named = argument(rest).filter(|it| it.1 || is_written_out(it.0));
                let (replacement, after) = match named {
                    // The toolkit's headers have macros that ask, too. Those refuse an answer.
                    Some((name, quoted, after))
                        if (asks || condition.is_some()) && is_local(name, quoted) =>
                    {
                        match word {
                            QUESTION => ("(1".into(), after),
                            _ => (format!("{word}((1)"), after),
                        }
                    }
                    Some((.., after)) if asks && word != QUESTION => {
                        let question = &rest[..rest.len() - after.len()];
                        (format!("{word}(({QUESTION}{question}))"), after)
                    }
                    None if word == QUESTION => (HINT.into(), rest),
                    None if asks => (format!("{HINT} {word}"), rest),
                    _ => continue,
                };
                // Any line breaks that were before the name stay, so that no line moves.
                let replaced = &line[start..line.len() - after.len()];
                let breaks = replaced.matches('\n').count() - replacement.matches('\n').count();
                answered.extend([&line[copied..start], &replacement, &"\\\n".repeat(breaks)]);
                copied = line.len() - after.len();
            }
            answered += &line[copied..];
        }
        answered
    }
}

/// Each with the lines that a backslash joins to it.
fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut ends = text.match_indices('\n').map(|it| it.0);
        let end = ends.find(|&it| !text[..it].ends_with('\\'));
        let line;
        (line, text) = text.split_at(end.map_or(text.len(), |it| it + 1));
        (!line.is_empty()).then_some(line)
    })
}

/// The name that a line defines, and the rest of the line.
fn definition(line: &str) -> Option<(&str, &str)> {
    words(after_word(line, "define")?).next()
}

/// Each word before any `//`, with all that follows it.
fn words(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let code = text.split("//").next().unwrap_or(text);
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|it| !it.is_empty()).map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        (word, &text[start + word.len()..])
    })
}

/// The [`operand`] after the opening parenthesis that a text starts with.
fn argument(text: &str) -> Option<(&str, bool, &str)> {
    let is_space = |c: char| c.is_whitespace() || c == '\\';
    let inside = text.trim_start_matches(is_space).strip_prefix('(')?;
    operand(inside.trim_start_matches(is_space))
}

#[test]
fn every_question_is_answered_or_left_to_fail() {
    let cases = [
        (
            "#if __has_include(\"a.h\") && __has_include(<b.h>)",
            "#if (1) && __has_include(<b.h>)",
        ),
        ("#define HAS(x) __has_include(x)", "#define HAS(x) HINT(x)"),
        ("#define LACKS(x) !HAS(x)", "#define LACKS(x) !HINT HAS(x)"),
        ("#define HAS_A HAS(\\\n<a.h>)", "#define HAS_A HAS((1)\\\n)"),
        (
            "#elif LACKS(\"b.h\") || HAS_A",
            "#elif LACKS((__has_include(\"b.h\"))) || HAS_A",
        ),
        ("#if __has_include(CONFIG)", "#if HINT(CONFIG)"),
        (
            "#define IN(x) __has_include(<in/x.h>)",
            "#define IN(x) HINT(<in/x.h>)",
        ),
        ("#if TOOLKITS(\"a.h\")", "#if TOOLKITS((1))"),
    ];
    let unchanged = "
        #ifndef __has_include
        #define __has_include(x) 0
        #elif defined(__has_include) && defined HAS // __has_include(\"a.h\")
        #define LOG puts(\"a.h\")
        puts(\"__has_include(<a.h>)\");\n";
    let (text, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let [text, expected] = [text, expected].map(|it| unchanged.to_owned() + &it.join("\n"));
    let answered = Askers::of([&*text].into_iter()).answer(&text, |name, _| name == "a.h");
    assert_eq!(answered.replace(HINT, "HINT"), expected);
}
