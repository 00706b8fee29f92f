//! Keeps the static variables of device functions.
//!
//! Each Rust kernel that calls into a file is a module of its own, and the runtime copies variables between the
//! modules. NVRTC takes each for the whole program, so it would fold a static local that one module never writes,
//! and drop the writes of one that never reads it.

use super::tokens::{is_in_word, tokens};

const KEPT: &str = " __attribute__((used))";

/// The text with each static variable that can change marked as used. No line moves.
pub fn keep(text: &str) -> String {
    let all = Vec::from_iter(tokens(text));
    let words = Vec::from_iter(all.iter().map(|it| it.1));
    let synonyms = Vec::from_iter(words.windows(4).filter_map(|line| match *line {
        ["define", name, "static", "\n"] => Some(name),
        _ => None,
    }));
    // That of each token: zero outside a directive, and otherwise the index at which that ends.
    let mut directives = vec![0; words.len()];
    let mut start = 0;
    for line in words.chunk_by(|a, b| *b != "\n" || *a == "\\") {
        let end = start + line.len();
        if matches!(line, ["#", ..] | ["\n", "#", ..]) {
            directives[start..end].fill(end);
        }
        start = end;
    }
    let (mut kept, mut copied) = (String::new(), 0);
    for (index, &(start, word)) in all.iter().enumerate() {
        if word != "static" && !synonyms.contains(&word) {
            continue;
        }
        let is_beside = |&at: &usize| directives[at] == directives[index];
        let before = (0..index).rev().map(|at| words[at]);
        let before = before.take_while(|it| it.starts_with(is_in_word));
        let after = (index + 1..words.len())
            .filter(is_beside)
            .map(|at| words[at]);
        if can_change(before.chain(after)) {
            let end = start + word.len();
            kept.extend([&text[copied..end], KEPT]);
            copied = end;
        }
    }
    kept + &text[copied..]
}

/// Whether these start the declaration of such a variable. One of a function must not be marked, as it would
/// be compiled though nothing calls it.
fn can_change<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    const FIXED: &str = "constexpr __shared__ __constant__ operator noexcept static";
    let (mut is_const, mut has_parameters, mut depth, mut last) = (false, false, 0, "");
    let mut may_be_function = false;
    let mut words = words.filter(|it| !matches!(*it, "\n" | "\\")).peekable();
    while let Some(word) = words.next() {
        match word {
            "(" if depth == 0 => {
                let is_specifier =
                    matches!(last, "__attribute__" | "__align__" | "alignas" | "decltype");
                let next = words.peek().copied().unwrap_or_default();
                let is_value =
                    next.starts_with(|c: char| c.is_ascii_digit() || "-*'\"".contains(c));
                let is_pointer = last == ")" && !has_parameters;
                has_parameters =
                    !(is_specifier || is_value || is_pointer || matches!(next, "true" | "false"));
                is_const &= next != "*";
                depth += 1;
            }
            "(" | "<" => depth += 1,
            ")" | ">" if depth > 0 => depth -= 1,
            ";" | "{" | "}" if depth > 0 => return false,
            _ if depth > 0 => {}
            "const" => is_const = true,
            "*" => is_const = false,
            "__device__" | "__host__" | "__global__" | "inline" | "void" => may_be_function = true,
            // Otherwise the parentheses hold a value, as in `static int count(START);`.
            ";" if !may_be_function => return !is_const,
            // A name after the parentheses shows that they were a macro's.
            ";" | "=" | "[" => return !is_const && (!has_parameters || last != ")"),
            "{" => return !is_const && !has_parameters,
            "}" | "-" => return false,
            _ if FIXED.split(' ').any(|it| it == word) => return false,
            _ => {}
        }
        last = word;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::{KEPT, keep};

    #[test]
    fn only_variables_that_can_change_are_marked() {
        let marked = r#"
            __device__ int f() { static@ int a = 1, b; static@ /* c */ float c[4]; static@ Pair d{}; }
            #define COUNT(name) static@ unsigned \
                name;
            __device__ void g() { static@ const int* e; static@ alignas(16) char h[8]; static@ int (*i)(int); }
            static __device__ int j(int) { static const int k[] = {1}; const static int l = 1'0; }
            struct S { static constexpr int m = 1; static void operator delete[](void*); };
            __global__ void n() { __shared__ static int o; static_assert(true); // static int p;
                printf("it's static int q;", R"x(
                static int r; )" )x"); }
            #define LOCAL static
            #define HELPER static __device__ inline
            typedef int s;
            static __device__ int prototype(int);
            static __device__ int t(int = 1), u(); static __device__ auto v() -> int;
            template <int K> static __device__ If<K == 3> w() { static int* const x = 0; }
            __device__ void y() {
                static@ int z(START); static@ int a(1); static@ __attribute__((aligned(16))) int b; static@ int c __attribute__((aligned(8)));
                static@ Array<sizeof(int)> d; static@ Box<const int> e; static@ VECTOR(int) f; LOCAL@ int g;
                static@
            #ifdef WIDE
                long
            #endif
                int h;
            }
        "#;
        assert_eq!(keep(&marked.replace('@', "")), marked.replace('@', KEPT));
    }
}
