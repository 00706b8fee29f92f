//! Kernels are judged alike in Rust's mangling `v0`, which coverage turns on.

use crate::packaging::Consumer;
use crate::tools::{cargo, root};
use std::fs;

#[test]
fn another_crates_pointer_is_refused_though_the_symbols_name_that_crate() {
    let (runtime, other) = (root().join("runtime"), root().join("ui-tests"));
    let dependencies = format!("chevrons.path = {runtime:?}\nchevrons-ui-tests.path = {other:?}");
    let consumer = Consumer::new("mangled", "chevrons", &dependencies);
    let case = other.join("refused/parameter_hides_a_raw_pointer.rs");
    fs::copy(case, consumer.folder().join("src/main.rs")).unwrap();
    let mut build = cargo(&["rustc", "--", "-Csymbol-mangling-version=v0"]);
    let output = build.current_dir(consumer.folder()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        errors.matches("a kernel cannot take").count(),
        1,
        "{errors}"
    );
    assert!(errors.contains("another crate's `Interned`"), "{errors}");
}
