//! Keeps the static variables of device functions.
//!
//! Each Rust kernel that calls into a file is a module of its own, and the runtime copies variables between the
//! modules. NVRTC takes each for the whole program, so it would fold a static local that one module never writes,
//! and drop the writes of one that never reads it. Marking it as used stops that.
//!
//! This reads C++ only roughly, so every `static` is marked unless it plainly starts a constant or a function.
//! The price of a needless mark is that something is compiled though nothing uses it.

mod index;

use chevrons_compiler::cpp_text::is_in_word;
use index::Tokens;

const KEPT: &str = " __attribute__((used))";
/// How long a declaration may grow within macros, and how many places those are followed to.
const MOST_TOKENS: usize = 128;
const MOST_USES: usize = 1 << 14;

/// Marks as used each static variable that can change, in a unit's `headers` and in the macros of its `source`.
/// No line moves.
pub fn keep_statics<'a>(source: &'a mut String, headers: impl Iterator<Item = &'a mut String>) {
    let mut texts = Vec::from_iter([source].into_iter().chain(headers));
    let unit = Tokens::of(texts.iter().map(|it| it.as_str()));
    let marks = (unit.all.iter().enumerate()).filter(|(index, it)| {
        it.text == "static" && (it.file > 0 || it.directive.is_some()) && !unit.is_harmless(*index)
    });
    let marks = Vec::from_iter(marks.map(|(_, it)| (it.file, it.offset + it.text.len())));
    for (file, offset) in marks.into_iter().rev() {
        texts[file].insert_str(offset, KEPT);
    }
}

/// Whether some texts declare a variable whose name `is_meant`, and always as a constant. PTX does not tell.
pub fn is_declared_constant<'a>(
    texts: impl Iterator<Item = &'a str>,
    is_meant: impl Fn(&str) -> bool,
) -> bool {
    let unit = Tokens::of(texts);
    let is_constant = |&at: &usize| {
        let here = &unit.all[at];
        let before = unit.all[..at]
            .iter()
            .rev()
            .take_while(|it| it.is_beside(here) && !";{})".contains(it.text));
        let words = unit.statement(here, at - before.count());
        let head = words.split(|it| *it == here.text).next()?;
        let is_type =
            |it: &&str| it.starts_with(is_in_word) && *it != "return" || "*<>:".contains(it);
        let declares = !head.is_empty()
            && head.iter().all(is_type)
            && ["[", "=", "{", ";"].contains(words.get(head.len() + 1)?);
        declares.then(|| unit.shows_constant(&words))
    };
    let uses = unit
        .uses
        .iter()
        .filter(|it| is_meant(it.0))
        .flat_map(|it| it.1);
    let mut verdicts = uses.filter_map(is_constant).peekable();
    verdicts.peek().is_some() && verdicts.all(|it| it)
}

impl Tokens<'_> {
    /// Whether the `static` at `index` starts no variable that can change, wherever macros take it.
    fn is_harmless(&self, index: usize) -> bool {
        let mut pending = vec![(Vec::new(), index, index + 1)];
        for _ in 0..MOST_USES {
            let Some((start, at, rest)) = pending.pop() else {
                return true;
            };
            let here = &self.all[at];
            let before = self.all[..at].iter().rev();
            let before =
                before.take_while(|it| it.is_beside(here) && SPECIFIERS.contains(&it.text));
            let mut words = Vec::from_iter(before.map(|it| it.text).chain(start));
            words.extend(self.statement(here, rest));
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

    /// Whether this start of a declaration shows it to be a function's or a constant's.
    fn shows_harmless(&self, words: &[&str]) -> bool {
        let mut leading = words.iter().take_while(|it| it.starts_with(is_in_word));
        // A macro may have ended the statement, and then a block can follow.
        let mut head = words.iter().take_while(|it| **it != "{");
        let has_ended = head.any(|it| self.with_statements.contains(it));
        leading.any(|it| matches!(*it, "__shared__" | "__constant__" | "__global__"))
            || is_function(words) && !has_ended
            || self.is_prototype(words)
            || self.shows_constant(words)
    }

    fn shows_constant(&self, words: &[&str]) -> bool {
        let leading = words.iter().take_while(|it| it.starts_with(is_in_word));
        let leads = |word: &str| leading.clone().any(|it| *it == word);
        let may_have_mutable =
            self.uses.contains_key("mutable") && !leading.clone().any(|it| NUMBERS.contains(it));
        (leads("constexpr") || self.is_constant(words, leads("const"))) && !may_have_mutable
    }

    /// `static int count(START);` looks the same, but then no function of that name is defined.
    fn is_prototype(&self, words: &[&str]) -> bool {
        let name = words.windows(2).find(|it| it[1] == "(").map(|it| it[0]);
        let uses = name.filter(|it| !self.unknown.contains(it) && !it.starts_with("__"));
        let is_defined = |&at: &usize| {
            let mut definition = self.statement(&self.all[at], at + 1);
            // That is how `if (count(1)) {` differs from a definition.
            let body = definition.iter().position(|it| *it == "{").unwrap_or(0);
            let count = |sign| definition[..body].iter().filter(|it| **it == sign).count();
            let is_head = definition.first() == Some(&"(") && count("(") == count(")");
            definition.truncate(body + 1);
            is_head && is_function(&definition) && self.all[at.saturating_sub(1)].text != ":"
        };
        words.ends_with(&[")", ";"])
            && words.contains(&"__device__")
            && uses
                .and_then(|it| self.uses.get(it))
                .is_some_and(|it| it.iter().any(is_defined))
    }

    /// Whether all that the statement declares is `const`, rather than what it points to.
    fn is_constant(&self, words: &[&str], starts_const: bool) -> bool {
        let Some(words) = words.strip_suffix(&[";"]) else {
            return false;
        };
        let head = words.split(|it| matches!(*it, "=" | "[" | "{")).next();
        let head = head.unwrap_or_default();
        let is_vague = |word: &&str| *word == "(" || self.unknown.contains(word);
        let outermost = Vec::from_iter(outermost(words).map(|it| it.1));
        // Each further name has its own `*`, or lacks the first one's.
        let is_plain = |pair: &[&str]| pair[0] != "," || pair[1] != "*" && !is_vague(&pair[1]);
        let is_const = match head.contains(&"*") {
            true => matches!(head, [.., "const", _]) && !outermost.contains(&","),
            false => starts_const && outermost.windows(2).all(is_plain),
        };
        is_const && !head.iter().any(is_vague)
    }
}

/// The words that are in no parentheses or braces, and those that open such, each with its index.
fn outermost<'a>(words: &[&'a str]) -> impl Iterator<Item = (usize, &'a str)> {
    let mut depth = 0;
    words.iter().copied().enumerate().filter(move |&(_, it)| {
        let outer = depth;
        depth += i32::from(matches!(it, "(" | "{")) - i32::from(matches!(it, ")" | "}"));
        outer == 0
    })
}

/// `words` end within the first statement. So a function's brace is still open, unlike an initialiser's.
fn is_function(words: &[&str]) -> bool {
    let is_operator = outermost(words)
        .take_while(|it| !matches!(it.1, "=" | "{"))
        .any(|it| it.1 == "operator");
    let ends_head =
        |word| matches!(word, "{" | "class" | "struct" | "union") || word == "=" && !is_operator;
    let end = outermost(words).find(|it| ends_head(it.1));
    let (head, body) = words.split_at(end.map_or(0, |it| it.0));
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

/// A type that is named with one of these has no members.
const NUMBERS: [&str; 9] = [
    "bool", "char", "double", "float", "int", "long", "short", "size_t", "unsigned",
];

#[cfg(test)]
mod tests {
    use super::{KEPT, is_declared_constant, keep_statics};

    /// An `@` stands for each mark.
    fn check(marked: &[&str]) {
        let mut texts = Vec::from_iter(marked.iter().map(|it| it.replace('@', "")));
        keep_statics(&mut String::new(), texts.iter_mut());
        let found = Vec::from_iter(texts.iter().map(|it| it.replace(KEPT, "@")));
        assert_eq!(found, marked);
    }

    const VARIABLES: &str = r#"
        #define POINTER char*
        #define DECLARE(name) int name;
        #define COUNT(name) static@ unsigned \
            name;
        __device__ void f() {
            static@ int a = 1, b; static@ /* c */ float c[4]; static@ Pair d{}; static@ const int* e;
            static@ alignas(16) char g[8]; static@ int (*h)(int){nullptr}; static@ __device__ int i(START);
            static@ Array<1 << 4> j; static@ Box<const int> k; static@ VECTOR(int) l; static@ int NAME(m){0};
            static@ const POINTER n = 0; static@ const int o = 1, *p; static@ struct __align__(8) { int q; } r;
            static@ int* const t = nullptr, u = 1; static@ __device__ F v(START); if (v(1)) { return; }
            static@ DECLARE(w) if (w) { return; }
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
            static __device__ void m(void* to, int bytes = 16);
            static __device__ void m(void* to, int bytes) { n(); }
            static __device__ void n(Pair pair = {}) { return; }
            static __device__ V& operator+=(V& a, V b) { return a; }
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
    fn a_variable_is_constant_if_each_declaration_of_its_name_is() {
        let text = "
            static __device__ const char a[] = \"a\"; __device__ const char* b = a; const int c = 1;
            int f(int d) { static int c; int e = 2 * a[1]; return d * a[0]; }";
        let is_constant = |name: &&str| is_declared_constant([text].into_iter(), |it| it == *name);
        assert_eq!(
            Vec::from_iter(["a", "b", "c", "d"].into_iter().filter(is_constant)),
            ["a"]
        );
    }

    #[test]
    fn any_text_is_read_to_an_end() {
        let (mut random, whole) = (fastrand::Rng::with_seed(1), VARIABLES.replace('@', ""));
        for _ in 0..2000 {
            let (start, end) = (random.usize(..whole.len()), random.usize(..whole.len()));
            let text = [&whole[..end], "é", &whole[start..]].concat();
            let mut marked = text.clone();
            keep_statics(&mut String::new(), [&mut marked].into_iter());
            assert_eq!(marked.replace(KEPT, ""), text);
        }
    }
}
