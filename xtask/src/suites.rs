//! Which programs of tests `cargo xtask test` leaves to `--all`.

use crate::{Result, workspace};

/// Each is neither built nor run, unless it is asked for.
const LONG: [(&str, &str); 7] = [
    ("library", "`core` in kernels against rustc"),
    ("link", "linking and packaging"),
    ("nested", "the nested build under each of cargo's commands"),
    ("numbers", "every operation on numbers against rustc"),
    ("random_programs", "random programs against rustc"),
    ("translation", "the compiler against rustc"),
    ("ui", "what the compiler says about each mistake"),
];

/// Cargo's options for all the other programs of tests.
pub fn short() -> Result<Vec<String>> {
    let mut targets = workspace::targets()?;
    targets.retain(|target| {
        let is_long = LONG.iter().any(|&(name, _)| name == target.name);
        target.is_test_program() && !is_long
    });
    Ok(targets.iter().map(|target| target.option()).collect())
}

/// Cargo's options for those.
pub fn long<'a>() -> impl Iterator<Item = &'a str> {
    LONG.into_iter().flat_map(|(name, _)| ["--test", name])
}

pub fn list_long() {
    for (name, subject) in LONG {
        println!("skipped, no --all: {subject} (`cargo xtask test --test {name}`)");
    }
    println!("skipped, no --all: the simulator's own tests (`cargo xtask test-simulator`)");
}
