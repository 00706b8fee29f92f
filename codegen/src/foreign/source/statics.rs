//! Keeps the static variables of device functions.
//!
//! Each Rust kernel that calls into a file is a module of its own, and the runtime copies variables between the
//! modules. NVRTC takes each for the whole program, so it would fold a static local that one module never writes,
//! and drop the writes of one that never reads it. Marking it as used stops that.
//!
//! This reads C++ only roughly, so every `static` is marked unless it plainly starts a constant or a function.
//! The price of a needless mark is that something is compiled though nothing uses it.

use super::tokens::{is_in_word, tokens};
use std::collections::{HashMap, HashSet};

const KEPT: &str = " __attribute__((used))";
/// How long a declaration may grow within macros, and how many places those are followed to.
const MOST_TOKENS: usize = 128;
const MOST_USES: usize = 1 << 14;

/// The files of a unit, with each static variable that can change marked as used. No line moves.
/// The macros of `others` are known, but those texts are not marked.
pub fn keep_statics(files: &[&str], others: &[&str]) -> Vec<String> {
    let unit = Tokens::of(files.iter().chain(others).copied());
    let mut kept = Vec::from_iter(files.iter().map(|&it| it.to_owned()));
    for (index, token) in unit.all.iter().enumerate().rev() {
        if token.text == "static" && token.file < files.len() && !unit.is_harmless(index) {
            kept[token.file].insert_str(token.offset + token.text.len(), KEPT);
        }
    }
    kept
}

struct Token<'a> {
    text: &'a str,
    file: usize,
    offset: usize,
    /// Where its directive's `#` is, among all tokens.
    directive: Option<usize>,
}

#[derive(Default)]
struct Tokens<'a> {
    all: Vec<Token<'a>>,
    /// Where each word stands in code or in a macro's body.
    uses: HashMap<&'a str, Vec<usize>>,
    /// Macros and their parameters, which could stand for anything.
    unknown: HashSet<&'a str>,
    /// The macros that take arguments.
    like_functions: HashSet<&'a str>,
}

impl<'a> Tokens<'a> {
    fn of(texts: impl Iterator<Item = &'a str>) -> Tokens<'a> {
        let mut unit = Tokens::default();
        for (file, text) in texts.enumerate() {
            let all = Vec::from_iter(tokens(text));
            for line in all.chunk_by(|a, b| b.1 != "\n" || a.1 == "\\") {
                let line = Vec::from_iter(line.iter().filter(|it| !matches!(it.1, "\n" | "\\")));
                let body = match line[..] {
                    [(_, "#"), (_, "define"), (at, name), ref rest @ ..] => {
                        let has_list = text[at + name.len()..].starts_with('(');
                        let list = rest.iter().take_while(|it| has_list && it.1 != ")");
                        unit.unknown.extend(list.map(|it| it.1).chain([*name]));
                        unit.like_functions.extend(has_list.then_some(name));
                        3
                    }
                    [(_, "#"), ..] => line.len(),
                    _ => 0,
                };
                let directive = (body > 0).then_some(unit.all.len());
                for (column, &(offset, text)) in line.into_iter().enumerate() {
                    if column >= body && text.starts_with(is_in_word) {
                        unit.uses.entry(text).or_default().push(unit.all.len());
                    }
                    unit.all.push(Token {
                        text,
                        file,
                        offset,
                        directive,
                    });
                }
            }
        }
        unit.unknown.retain(|it| it.starts_with(is_in_word));
        unit
    }

    /// Whether the `static` at `index` starts no variable that can change, wherever macros take it.
    fn is_harmless(&self, index: usize) -> bool {
        let mut pending = vec![(Vec::new(), index, index + 1)];
        for _ in 0..MOST_USES {
            let Some((start, at, rest)) = pending.pop() else {
                return true;
            };
            let here = &self.all[at];
            let is_beside =
                |it: &&Token<'_>| (it.file, it.directive) == (here.file, here.directive);
            let before = self.all[..at].iter().rev().take_while(is_beside);
            let before = before.take_while(|it| SPECIFIERS.contains(&it.text));
            let after = self.all[rest..].iter().take_while(is_beside);
            let mut words = Vec::from_iter(before.map(|it| it.text).chain(start));
            for token in after {
                words.push(token.text);
                if token.text == ";" {
                    break;
                }
            }
            if self.shows_harmless(&words) {
                continue;
            }
            // The declaration may go on wherever its macro is used.
            let goes_on = words.last() != Some(&";") && words.len() < MOST_TOKENS;
            let name = (here.directive.filter(|_| goes_on)).and_then(|it| self.all.get(it + 2));
            let Some(uses) = name.and_then(|it| self.uses.get(it.text)) else {
                return false;
            };
            pending.extend(
                uses.iter()
                    .map(|&at| (words.clone(), at, self.after_use(at))),
            );
        }
        false
    }

    /// Where the text goes on after the macro at `index` and its arguments.
    fn after_use(&self, index: usize) -> usize {
        let mut depth = 0;
        let end = self.all[index + 1..].iter().position(|it| {
            depth += i32::from(it.text == "(") - i32::from(it.text == ")");
            depth <= 0
        });
        let takes_arguments = self.like_functions.contains(self.all[index].text);
        index
            + 1
            + end
                .filter(|&it| takes_arguments && it > 0)
                .map_or(0, |it| it + 1)
    }

    /// Whether this start of a declaration shows it to be a function's or a constant's.
    fn shows_harmless(&self, words: &[&str]) -> bool {
        let leading = words.iter().take_while(|it| it.starts_with(is_in_word));
        let leads = |word: &str| leading.clone().any(|it| *it == word);
        if leads("__shared__") || leads("__constant__") || leads("__global__") {
            return true;
        }
        let is_constant = leads("constexpr") || self.is_constant(words, leads("const"));
        is_function(words) || is_constant && !self.uses.contains_key("mutable")
    }

    /// Whether all that the statement declares is `const`, rather than what it points to.
    fn is_constant(&self, words: &[&str], starts_const: bool) -> bool {
        let Some(words) = words.strip_suffix(&[";"]) else {
            return false;
        };
        let head = words.split(|it| matches!(*it, "=" | "[" | "{")).next();
        let head = head.unwrap_or_default();
        let is_vague = |word: &&str| *word == "(" || self.unknown.contains(word);
        let starts_another =
            |pair: &[&str]| pair[0] == "," && (pair[1] == "*" || is_vague(&pair[1]));
        let mut depth = 0;
        let outermost = words.iter().copied().filter(|it| {
            let outer = depth;
            depth += i32::from(matches!(*it, "(" | "{")) - i32::from(matches!(*it, ")" | "}"));
            outer == 0
        });
        let is_alone = !Vec::from_iter(outermost).windows(2).any(starts_another);
        (matches!(head, [.., "const", _]) || starts_const && !head.contains(&"*"))
            && !head.iter().any(is_vague)
            && is_alone
    }
}

/// `words` end within the first statement. So a function's brace is still open, unlike an initialiser's.
fn is_function(words: &[&str]) -> bool {
    let starts_body = |it: &&str| matches!(*it, "{" | "=" | "class" | "struct" | "union");
    let (head, body) = words.split_at(words.iter().position(starts_body).unwrap_or(0));
    let mut depth = 0;
    head.contains(&")")
        && body.iter().all(|it| {
            depth += i32::from(*it == "{") - i32::from(*it == "}");
            depth > 0
        })
}

/// Those that may stand before `static`, and tell something.
const SPECIFIERS: [&str; 8] = [
    "const",
    "constexpr",
    "inline",
    "__constant__",
    "__device__",
    "__global__",
    "__host__",
    "__shared__",
];

#[cfg(test)]
mod tests {
    use super::{KEPT, keep_statics};

    /// An `@` stands for each mark.
    fn check(marked: &[&str]) {
        let plain = Vec::from_iter(marked.iter().map(|it| it.replace('@', "")));
        let kept = keep_statics(&Vec::from_iter(plain.iter().map(String::as_str)), &[]);
        assert_eq!(
            Vec::from_iter(kept.iter().map(|it| it.replace(KEPT, "@"))),
            marked
        );
    }

    const VARIABLES: &str = r#"
        #define POINTER char*
        #define COUNT(name) static@ unsigned \
            name;
        __device__ void f() {
            static@ int a = 1, b; static@ /* c */ float c[4]; static@ Pair d{}; static@ const int* e;
            static@ alignas(16) char g[8]; static@ int (*h)(int){nullptr}; static@ __device__ int i(START);
            static@ Array<1 << 4> j; static@ Box<const int> k; static@ VECTOR(int) l; static@ int NAME(m){0};
            static@ const POINTER n = 0; static@ const int o = 1, *p; static@ struct __align__(8) { int q; } r;
            static@
        #ifdef FIXED
            const
        #endif
            int s;
        }
    "#;

    #[test]
    fn any_variable_that_can_change_is_marked() {
        check(&[VARIABLES]);
        check(&[
            "struct S { mutable int a; }; void f() { static@ const S b{}; static@ constexpr S c{}; }",
        ]);
    }

    #[test]
    fn functions_and_constants_are_not() {
        check(&[r#"
            #define N 2
            static __device__ int a(int) { static const int b[] = {1, N}; const static int c = 1'0; }
            struct S { static constexpr int d = 1; static __device__ auto e() -> int { return 1; } };
            __global__ void f() { __shared__ static int g; static_assert(true); // static int h;
                printf("it's static int i;", R"x(
                static int j; )" )x"); static int* const k = 0; }
            static __device__ void l() {
            #pragma unroll
        "#]);
    }

    #[test]
    fn a_macro_is_marked_if_any_use_in_any_file_could_be_a_variable() {
        let header = "
            #define LOCAL static@
            #define PER_CALL LOCAL int
            #define PASTED static@
            #define HELPER static __device__ inline
            #define HEAD(name) static __device__ int name(int x)
            #define ENDLESS static@ ENDLESS";
        let source = "
            HELPER int a() { PER_CALL b; JOIN(PAS, TED) int c; }
            LOCAL __device__ int d() { return 1; }
            HEAD(e) { return x; }";
        check(&[source, header]);
    }

    #[test]
    fn any_text_is_read_to_an_end() {
        let (mut random, whole) = (fastrand::Rng::with_seed(1), VARIABLES.replace('@', ""));
        for _ in 0..2000 {
            let (start, end) = (random.usize(..whole.len()), random.usize(..whole.len()));
            let text = [&whole[..end], "é", &whole[start..]].concat();
            assert_eq!(keep_statics(&[&text], &[])[0].replace(KEPT, ""), text);
        }
    }
}
