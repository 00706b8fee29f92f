//! `cargo xtask scaling`: how the cost of building and translating a kernel grows with its size.
//!
//! It needs Linux. A build's memory is that of its largest process.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::Result;
use crate::cost::Cost;
use crate::process::{cargo, root, target};

/// The most that ten times the size may multiply a cost by.
const LIMIT: f64 = 15.0;

const MAIN: &str = r#"
use chevrons::prelude::*;

#[kernel]
fn run(x: &[u32], y: SliceMut<u32>) {
    y[global_idx().x] = work(x, x[global_idx().x]);
}

fn main() {
    kernel_of!(run).cuda_source().unwrap();
}
"#;

/// What grows, its smaller size, and the source of a `work` of a size.
type Shape = (&'static str, usize, fn(usize) -> String);

const WORK: &str = "fn work(x: &[u32], mut v: u32) -> u32";

const SHAPES: [Shape; 4] = [
    ("Lines", 200, |size| {
        let line = |n| format!("v = v.rotate_left(5) ^ x[(v % {}) as usize];\n", n + 2);
        format!("{WORK} {{\n{}v }}", String::from_iter((0..size).map(line)))
    }),
    ("`match` arms", 200, |size| {
        let arm = |n| format!("{n} => x[{}].wrapping_mul({n}),\n", n % 7);
        let arms = String::from_iter((0..size).map(arm));
        format!("{WORK} {{ match v {{\n{arms}_ => 0 }} }}")
    }),
    ("Call depth", 20, |size| {
        let level = |n| {
            let body = format!("let a = f{n}(x, v); if a == {n} {{ f{n}(x, !a) }} else {{ a }}");
            format!("fn f{}(x: &[u32], v: u32) -> u32 {{ {body} }}\n", n + 1)
        };
        let levels = String::from_iter((0..size).map(level));
        let first = "fn f0(x: &[u32], v: u32) -> u32 { x[v as usize] }";
        format!("{first}\n{levels}{WORK} {{ f{size}(x, v) }}")
    }),
    ("Table items", 400_000, |size| {
        format!("static TABLE: [u32; {size}] = [7; {size}];\n{WORK} {{ TABLE[v as usize] }}")
    }),
];

pub fn run() -> Result {
    let (folder, runtime) = (target()?.join("scaling"), root().join("runtime"));
    // The profile and the lock file are the workspace's, so that its dependencies are reused.
    let manifest = format!(
        r#"package = {{ name = "scaling", edition = "2024" }}
workspace = {{}}
bin = [{{ name = "scaling", path = "main.rs" }}]
dependencies.chevrons.path = {runtime:?}
profile.dev.debug = "line-tables-only"
profile.dev.package.scaling.incremental = false
lints.rust.unused = "allow"
"#
    );
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    measure(&folder, &format!("{WORK} {{ v }}"))?;

    println!("| Size | Build, s | Its memory, MiB | Translation, s | Its memory, MiB |");
    println!("|---|---|---|---|---|");
    let mut within = true;
    for (name, size, source) in SHAPES {
        let (small, large) = (
            measure(&folder, &source(size))?,
            measure(&folder, &source(10 * size))?,
        );
        print!("| {name}: {size} to {} |", 10 * size);
        for (small, large) in small.into_iter().zip(large) {
            print!(" {small:.2} to {large:.2} |");
            within &= large <= LIMIT * small;
        }
        println!();
    }
    within.then_some(()).ok_or("a cost grows too fast".into())
}

/// The CPU seconds and the memory of a debug build, and of a run.
fn measure(folder: &Path, work: &str) -> Result<[f64; 4]> {
    fs::write(folder.join("main.rs"), format!("{MAIN}{work}"))?;
    let mut build = cargo(&["build", "--quiet", "--target-dir"]);
    let build = Cost::of(build.arg(target()?).current_dir(folder))?;
    let run = Cost::of(&mut Command::new(target()?.join("debug/scaling")))?;
    Ok([build.seconds, build.mebibytes, run.seconds, run.mebibytes])
}
