//! Keeps the compiler from the kernels of a file that nothing names.
//!
//! A file may have a hundred kernels, and NVRTC has no option to choose among them. So each unused name is
//! defined as a macro, which turns that kernel's definition into a template that is never instantiated.
//! This reads C++ only roughly. A kernel that it misses is merely compiled, and a macro that lands anywhere
//! else is a syntax error, after which the caller compiles the file as it is.

use chevrons_compiler::cpp_text::{is_in_word, tokens};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

const KERNEL: &str = "__global__";
/// How deep macros are followed, and how many tokens they may give in all.
const MOST_DEPTH: usize = 16;
const MOST_TOKENS: usize = 1 << 20;

/// The lines that leave out the kernels of `files` whose names stand neither elsewhere in them, nor in `users`.
pub fn leave_out_unused<'a>(
    files: impl Iterator<Item = &'a str>,
    users: impl Iterator<Item = &'a str>,
) -> String {
    let define = |name| {
        format!(
            "#define {name}(...) chevrons_unused_{name}(); \
             extern \"C++\" template <int> __global__ void chevrons_body_{name}(__VA_ARGS__)\n"
        )
    };
    unused(files, users).into_iter().map(define).collect()
}

fn unused<'a>(
    files: impl Iterator<Item = &'a str>,
    users: impl Iterator<Item = &'a str>,
) -> BTreeSet<String> {
    let text = Vec::from_iter(files).join("\n").replace("\\\n", "");
    if !text.contains(KERNEL) {
        return BTreeSet::new();
    }
    let all = Vec::from_iter(tokens(&text).map(|it| it.1.to_owned()));
    let (directives, lines): (Vec<_>, Vec<_>) =
        (all.split(|it| it == "\n")).partition(|line| line.first().is_some_and(|it| it == "#"));
    let (mut code, mut budget) = (Vec::new(), MOST_TOKENS);
    Makers::of(&directives).expand(&lines.concat(), 0, &mut budget, &mut code);
    let (mut names, mut others) = (BTreeSet::new(), directives);
    for statement in code.split(|it| matches!(&**it, ";" | "{" | "}")) {
        let name = kernel_name(statement);
        names.extend(name.map(|at| statement[at].clone()));
        others.extend(name.map_or([statement, &[]], |at| {
            [&statement[..at], &statement[at + 1..]]
        }));
    }
    for word in others.into_iter().flatten() {
        names.remove(word);
    }
    for word in users.flat_map(|text| text.split(|c| !is_in_word(c))) {
        names.remove(word);
    }
    names
}

/// The items of the list in parentheses that `tokens` starts with. The last ends at the `)`.
fn list(tokens: &[String]) -> Option<Vec<Range<usize>>> {
    let (mut items, mut start, mut depth) = (Vec::new(), 1, 0);
    tokens.first().filter(|it| *it == "(")?;
    for (at, token) in tokens.iter().enumerate().skip(1) {
        match &**token {
            "(" => depth += 1,
            ")" if depth > 0 => depth -= 1,
            ")" | "," if depth == 0 => {
                items.push(start..at);
                start = at + 1;
                if token == ")" {
                    return Some(items);
                }
            }
            _ => {}
        }
    }
    None
}

/// Where the name is, if this declares a kernel that is no template.
fn kernel_name(statement: &[String]) -> Option<usize> {
    let mut depth = 0;
    let open = statement.iter().rposition(|token| {
        depth += i32::from(token == ")") - i32::from(token == "(");
        depth == 0
    })?;
    let [before @ .., last, name] = &statement[..open] else {
        return None;
    };
    let has = |word: &str| before.iter().chain([last]).any(|it| it == word);
    let is_plain = name.starts_with(is_in_word) && !name.starts_with("__") && last != ":";
    (statement[open] == "(" && is_plain && has(KERNEL) && !has("template")).then_some(open - 1)
}

/// The macros that lead to a kernel. Conditions are not evaluated, so each has every one of its definitions.
struct Makers<'a>(HashMap<&'a str, Vec<Definition<'a>>>);

struct Definition<'a> {
    parameters: Option<Vec<&'a [String]>>,
    body: &'a [String],
}

impl<'a> Makers<'a> {
    fn of(directives: &[&'a [String]]) -> Makers<'a> {
        let mut others = Vec::from_iter(directives.iter().filter_map(|line| match line {
            [_, word, name, rest @ ..] if word == "define" => Some((&**name, rest)),
            _ => None,
        }));
        let mut makers = HashMap::<_, Vec<_>>::new();
        for _ in 0..MOST_DEPTH {
            let leads = |word: &String| word == KERNEL || makers.contains_key(&**word);
            for (name, rest) in Vec::from_iter(others.extract_if(.., |it| it.1.iter().any(leads))) {
                let items = list(rest);
                makers.entry(name).or_default().push(Definition {
                    body: &rest[items.as_ref().map_or(0, |it| it[it.len() - 1].end + 1)..],
                    parameters: items.map(|it| it.into_iter().map(|it| &rest[it]).collect()),
                });
            }
        }
        Makers(makers)
    }

    fn expand(
        &self,
        mut tokens: &[String],
        depth: usize,
        budget: &mut usize,
        code: &mut Vec<String>,
    ) {
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            code.push(token.clone());
            let is_within_limits = depth < MOST_DEPTH && *budget > 0;
            let Some(definitions) = self.0.get(&**token).filter(|_| is_within_limits) else {
                continue;
            };
            let items = definitions[0].parameters.as_ref().and_then(|_| list(rest));
            let items = items.unwrap_or_default();
            tokens = &rest[items.last().map_or(0, |it| it.end + 1)..];
            let arguments = Vec::from_iter(items.into_iter().map(|it| &rest[it]));
            for definition in definitions {
                let made = definition.with(&arguments);
                *budget = budget.saturating_sub(made.len());
                self.expand(&made, depth + 1, budget, code);
            }
        }
    }
}

impl Definition<'_> {
    fn with(&self, arguments: &[&[String]]) -> Vec<String> {
        let (mut made, mut pastes) = (Vec::<String>::new(), false);
        for token in self.body.chunks(1) {
            let mut given = self.parameters.iter().flatten().zip(arguments);
            let mut tokens = given.find(|it| *it.0 == token).map_or(token, |it| it.1);
            if let (true, Some(last), [first, rest @ ..]) = (pastes, made.last_mut(), tokens) {
                *last += first;
                tokens = rest;
            }
            pastes = token[0] == "##";
            made.extend_from_slice(if pastes { &[] } else { tokens });
        }
        made
    }
}

#[cfg(test)]
mod tests {
    use super::unused;

    const FILE: &str = r#"
        #define KERNEL extern "C" __global__ void
        #if OLD
        #define PAIR(T, NAME) KERNEL NAME##_old(T* x) {}
        #else
        #define PAIR(T, NAME) KERNEL NAME##_up(T* x) { *x += 1; } \
                              KERNEL __launch_bounds__(32) down_##NAME(T* x) {}
        #endif
        #define ALL(NAME) PAIR(float, NAME##_f32)
        #define CALL() in_a_macro<<<1, 1>>>()
        ALL(step)
        __global__ void twice(void (*f)(int)); // twice
        __global__ void twice(void (*f)(int)) { printf("twice \" /*", '"'); }
        /* __global__ void hidden() {} */
        template <class T> __global__ void generic(T x) {}
        __global__ void ns::qualified() {}
        __global__ void pointed_at() {}
        __global__ void in_a_macro() {}
        __global__ void declared() { auto f = pointed_at; }
    "#;

    #[test]
    fn only_plain_kernels_that_nothing_names_are_unused() {
        let found = unused([FILE].into_iter(), ["&::declared"].into_iter());
        let expected = ["down_step_f32", "step_f32_old", "step_f32_up", "twice"];
        assert_eq!(Vec::from_iter(found), expected);
    }

    #[test]
    fn any_text_is_read_to_an_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let endless = "#define A __global__ A A A A A A A A\nA";
        assert!(unused([endless].into_iter(), [].into_iter()).is_empty());
        for _ in 0..2000 {
            let (start, end) = (random.usize(..FILE.len()), random.usize(..FILE.len()));
            let text = [&FILE[..end], "é", &FILE[start..]].concat();
            let found = unused([&*text].into_iter(), ["declared"].into_iter());
            assert!(!found.contains("declared"), "{text}");
        }
    }
}
