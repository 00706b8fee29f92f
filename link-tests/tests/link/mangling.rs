//! Kernels are judged alike in Rust's mangling `v0`, which coverage turns on, and whatever their crate is called.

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

const CALLED_FLOAT8: &str = r#"
struct F8E5M2(u8);
impl F8E5M2 {
    fn from_f32(x: f32) -> Self {
        Self((x.to_bits() >> 21) as u8)
    }
}
#[chevrons::kernel]
fn truncates(x: f32, y: &mut u8) {
    *y = F8E5M2::from_f32(x).0;
}
fn main() {
    println!("{}", chevrons::kernel_of!(truncates).cuda_source().unwrap());
}
"#;

const CALLED_HALF: &str = r#"
use std::sync::atomic::{AtomicU32, Ordering};
static DROPS: AtomicU32 = AtomicU32::new(0);
struct Counted;
impl Drop for Counted {
    fn drop(&mut self) {
        DROPS.fetch_add(1, Ordering::Relaxed);
    }
}
#[chevrons::kernel]
fn drops_in_a_panic(x: u32) {
    let counted = Counted;
    assert!(x > 0);
    std::mem::forget(counted);
}
fn main() {}
"#;

#[test]
fn a_program_is_not_taken_for_the_crate_whose_name_it_has() {
    let dependency = format!("chevrons.path = {:?}", root().join("runtime"));
    let consumer = Consumer::new("namesakes", "chevrons", &dependency);
    let examples = consumer.folder().join("examples");
    fs::create_dir(&examples).unwrap();
    fs::write(examples.join("float8.rs"), CALLED_FLOAT8).unwrap();
    fs::write(examples.join("half.rs"), CALLED_HALF).unwrap();

    let source = consumer.cargo(&["run", "--example=float8"]);
    assert!(
        source.contains(" 21") && !source.contains("fp8"),
        "{source}"
    );
    let mut build = cargo(&["build", "--example=half"]);
    let output = build.current_dir(consumer.folder()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(errors.contains("the static `half::DROPS`"), "{errors}");
}
