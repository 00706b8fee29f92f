//! Keeps the static variables of device functions.
//!
//! Each Rust kernel that calls into a file is a module of its own, and the runtime copies variables between the
//! modules. NVRTC takes each for the whole program, so it would fold a static local that one module never writes,
//! and drop the writes of one that never reads it.

use super::tokens::tokens;

const KEPT: &str = " __attribute__((used))";

/// The text with each static variable that can change marked as used. No line moves.
pub fn keep(text: &str) -> String {
    let all = Vec::from_iter(tokens(text));
    let (mut kept, mut copied) = (String::new(), 0);
    for (index, &(start, word)) in all.iter().enumerate() {
        if word == "static" && can_change(&all, index) {
            let end = start + word.len();
            kept.extend([&text[copied..end], KEPT]);
            copied = end;
        }
    }
    kept + &text[copied..]
}

/// Whether the declaration that has a `static` at `index` is of such a variable.
fn can_change(all: &[(usize, &str)], index: usize) -> bool {
    let is_within = |word: &&str| !matches!(*word, ";" | "{" | "}" | "=" | "[" | "#" | "static");
    let before = all[..index].iter().rev().map(|it| it.1);
    let before = before.take_while(|it| is_within(it) && !matches!(*it, "\n" | ")"));
    let after = Vec::from_iter(all[index + 1..].iter().map(|it| it.1).take_while(is_within));
    let has = |word: &str| after.contains(&word) || before.clone().any(|it| it == word);
    // Any other parenthesis starts a function's parameters.
    let is_variable = (after.iter().enumerate()).find(|&(at, &word)| {
        let owner = at.checked_sub(1).map(|it| after[it]);
        word == "(" && !matches!(owner, Some("__align__" | "alignas" | "decltype"))
    });
    let is_variable = is_variable.is_none_or(|(at, _)| after.get(at + 1) == Some(&"*"));
    let ends = all.get(index + 1 + after.len());
    is_variable
        && ends.is_some_and(|it| matches!(it.1, ";" | "=" | "[" | "{"))
        && !["constexpr", "__shared__", "__constant__", "operator"]
            .into_iter()
            .any(has)
        && (!has("const") || has("*"))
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
            #define OTHER int s;
        "#;
        assert_eq!(keep(&marked.replace('@', "")), marked.replace('@', KEPT));
    }
}
