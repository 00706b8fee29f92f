//! A library of kernels, from a git URL, in a program that has not been set up for it.

use std::fs;
use tempfile::TempDir;

use crate::packaging::{Consumer, snapshot, snapshot_of};

const LIBRARY: &str = "
use chevrons::prelude::*;

#[device]
pub static CALLS: Global<u32> = Global::new(0);

#[kernel]
fn gamma(values: SliceMut<f32>) {
    values[0] = libm::tgammaf(values[0]);
}

#[kernel]
fn apply(f: impl Fn(f32) -> f32, values: SliceMut<f32>) {
    values[0] = f(values[0]);
    CALLS.set(CALLS.get() + 1);
}

pub fn factorial(n: f32) -> chevrons::Result<f32> {
    let mut values = Buffer::from_slice(&[n + 1.0])?;
    launch!(gamma<<<1, 1>>>(&mut values))?;
    Ok(values.to_vec()?[0])
}

pub fn map(x: f32, f: impl Fn(f32) -> f32 + Value) -> chevrons::Result<f32> {
    let mut values = Buffer::from_slice(&[x])?;
    launch!(apply<<<1, 1>>>(f, &mut values))?;
    Ok(values.to_vec()?[0])
}
";

const PROGRAM: &str = r#"
fn main() {
    println!("{:?}", kernels::factorial(4.0));
    match kernels::map(3.0, |x| x * x) {
        Ok(square) => println!("{square} after {:?}", kernels::CALLS.read()),
        Err(error) => println!("{error}"),
    }
    match chevrons::Buffer::from_slice(&[1u8, 2]).and_then(|values| values.sum()) {
        Ok(sum) => println!("{sum}"),
        Err(error) => println!("{error}"),
    }
}
"#;

#[test]
fn its_kernels_call_libm_and_a_generic_one_or_an_algorithm_asks_for_one_line() {
    let (chevrons, library) = (snapshot(), TempDir::new().unwrap());
    let manifest = format!(
        "package = {{ name = \"kernels\", edition = \"2024\" }}\nlib.path = \"lib.rs\"\n\
         [dependencies]\nchevrons.git = {chevrons:?}\nlibm = \"0.2\"\n"
    );
    fs::write(library.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(library.path().join("lib.rs"), LIBRARY).unwrap();
    let kernels = snapshot_of("kernels", library.path());
    let dependencies = format!("chevrons.git = {chevrons:?}\nkernels.git = {kernels:?}");
    let consumer = Consumer::new("bare", "chevrons", &dependencies);
    let run = |source: &str| {
        fs::write(consumer.folder().join("src/main.rs"), source).unwrap();
        consumer.cargo(&["run"])
    };

    let line = "chevrons::embed_kernels!();";
    let without = run(PROGRAM);
    assert!(without.starts_with("Ok(24.0)\n"), "{without}");
    for advice in ["`bare`", line] {
        assert_eq!(without.matches(advice).count(), 2, "{without}");
    }
    assert_eq!(
        run(&format!("{line}{PROGRAM}")),
        "Ok(24.0)\n9 after Ok(1)\n3\n"
    );
}
