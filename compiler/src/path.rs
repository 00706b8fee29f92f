//! A function's Rust path, as people are shown it.

/// Leaves out each `::<..>`, which in the mangling `v0` has a function's generic arguments.
pub(crate) fn without_arguments(path: &str) -> String {
    let (mut short, mut depth) = (String::new(), 0);
    for (at, c) in path.char_indices() {
        match c {
            '<' if depth > 0 => depth += 1,
            '<' if short.ends_with("::") && !path[at..].starts_with("<impl ") => {
                short.truncate(short.len() - 2);
                depth = 1;
            }
            '>' if depth > 0 && !path[..at].ends_with('-') => depth -= 1,
            _ if depth > 0 => {}
            _ => short.push(c),
        }
    }
    short
}

#[test]
fn only_the_arguments_of_functions_go() {
    let path = "<a::B<u8>>::c::<fn() -> d::E<u8>>::{closure#0}::f::<1>";
    assert_eq!(without_arguments(path), "<a::B<u8>>::c::{closure#0}::f");
    assert_eq!(without_arguments("a::<impl B>::c"), "a::<impl B>::c");
}
