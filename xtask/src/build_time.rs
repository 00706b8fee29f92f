//! `cargo xtask build-time`: what the macros add to the CPU time of `cargo check`, and of a build.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::Result;
use crate::cost::Cost;
use crate::process::{Run, cargo, root, target};

/// Each size in lines, and the most seconds that the macros may add to it.
const LIMITS: [(usize, f64); 2] = [(100, 0.5), (1000, 0.5)];
const RUNS: usize = 5;

const TYPES: &str = "
#[device]
#[derive(Clone, Copy, Element)]
pub struct Body {
    position: [f32; 3],
    mass: f32,
}

#[device]
fn mix(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}
";

/// Twenty-five lines of the kinds that numeric kernels have. `@` is the copy's number.
const STAGE: &str = "\
    let (column, row) = ((i + @) % width, i / width);
    let mut total = 0.0f32;
    for k in 0..bodies.len().min(8 + @) {
        let body = bodies[k];
        let dx = body.position[0] - column as f32;
        let dy = body.position[1] - row as f32;
        let distance = (dx * dx + dy * dy + 1e-3).sqrt();
        if distance > 64.0 || body.mass == 0.0 {
            continue;
        }
        total += body.mass / (distance * distance);
    }
    let left = if column > 0 { field[i - 1] } else { 0.0 };
    let right = field.get(i + 1).copied().unwrap_or(left);
    let weight = |x: f32| (1.0 - x.abs() * 0.25).max(0.0);
    hash = (hash ^ (hash >> 15)).wrapping_mul(0x2c1b_3c6d + @);
    value = match hash & 3 {
        0 => mix(value, total, weight(left)),
        1 if left < right => value.mul_add(0.5, right - left),
        _ => value + 0.125 * (left + right - 2.0 * field[i]),
    };
    while value > 1000.0 {
        value *= 0.5;
    }
    out[i] += value.clamp(-1.0, 1.0);
";

/// A kernel that runs `lines` lines: in its own body, or in `#[device]` functions of 50.
fn source(lines: usize, split: bool) -> String {
    let stages = (1..=lines / STAGE.lines().count()).map(|n| STAGE.replace('@', &n.to_string()));
    let mut stages = Vec::from_iter(stages);
    let parameters = "width: usize, bodies: &[Body], field: &[f32], out: SliceMut<f32>";
    let start = "let i = global_idx().x;\nlet (mut hash, mut value) = (i as u32, field[i]);";
    let mut text = format!("use chevrons::prelude::*;\n{TYPES}");
    if split {
        let mut calls = Vec::new();
        for (n, body) in stages.chunks(2).map(<[_]>::concat).enumerate() {
            text += &format!("#[device]\nfn part{n}({parameters}) {{\n{start}\n{body}}}\n");
            calls.push(format!("part{n}(width, bodies, field, &mut *out);\n"));
        }
        stages = calls;
    } else {
        stages.insert(0, start.into());
    }
    text + &format!(
        "#[kernel]\npub fn step({parameters}) {{\n{}}}\n",
        stages.concat()
    )
}

pub fn run() -> Result {
    let package = Package::new(
        "build-time",
        "profile.dev.package.build-time.incremental = false",
    )?;
    println!("CPU seconds of `cargo check`, the median of {RUNS}, with nothing incremental:\n");
    println!(
        "| Lines | Form | Plain | With the macros | Added | Limit |\n|---|---|---|---|---|---|"
    );
    let mut within = true;
    for (lines, limit) in LIMITS {
        for (split, form) in [(false, "one kernel"), (true, "functions of 50 lines")] {
            let source = source(lines, split);
            let plain = (source.replace("#[device]", "").replace("#[kernel]", ""))
                .replace(", Element", "")
                .replace("SliceMut<f32>", "&mut [f32]");
            let plain = package.median("check", || plain.clone(), None)?;
            let marked = package.median("check", || source.replace("&mut *out", "out"), None)?;
            let added = marked - plain;
            println!("| {lines} | {form} | {plain:.2} | {marked:.2} | {added:.2} | {limit} |");
            within &= added <= limit;
        }
    }
    large_crate()?;
    within.then_some(()).ok_or("a limit is exceeded".into())
}

/// What the nested build adds after an edit to one small kernel, in a copy of the compiler's crate.
fn large_crate() -> Result {
    let settings = "dependencies.rustc-demangle = \"0.1\"\n\
                    profile.dev.package.large-crate.debug = true\n\
                    profile.dev.package.large-crate.incremental = true";
    let (package, compiler) = (
        Package::new("large-crate", settings)?,
        root().join("compiler/src/."),
    );
    Command::new("cp")
        .arg("-R")
        .arg(&compiler)
        .arg(&package.0)
        .run()?;
    let (host, mut edits) = (fs::read_to_string(compiler.join("lib.rs"))?, 0);
    let mut edited = || {
        edits += 1;
        let kernel = format!("fn fill(y: SliceMut<u32>) {{ y[thread_idx().x] = {edits}; }}");
        format!("{host}use chevrons::prelude::*;\n#[kernel]\npub {kernel}\n")
    };
    // This is first, so that no dependency is built without its kernels.
    let whole = package.median("build", &mut edited, None)?;
    let skipped = package.median("build", &mut edited, Some(("CHEVRONS_NESTED", "support")))?;
    println!(
        "\n`cargo build` after an edit to one kernel among the compiler's source: {whole:.1}, \
         of which the nested build is {:.1}",
        whole - skipped
    );
    Ok(())
}

struct Package(PathBuf);

impl Package {
    fn new(name: &str, settings: &str) -> Result<Package> {
        let (folder, runtime) = (target()?.join(name), root().join("runtime"));
        // The profile and the lock file are the workspace's, so that its dependencies are reused.
        let manifest = format!(
            r#"package = {{ name = "{name}", edition = "2024" }}
workspace = {{}}
lib.path = "lib.rs"
dependencies.chevrons.path = {runtime:?}
profile.dev.debug = "line-tables-only"
{settings}
"#
        );
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Package(folder))
    }

    /// The seconds of one of cargo's tasks, after each of some writes of the crate's root.
    fn median(
        &self,
        task: &str,
        mut source: impl FnMut() -> String,
        variable: Option<(&str, &str)>,
    ) -> Result<f64> {
        let mut seconds = || {
            fs::write(self.0.join("lib.rs"), source())?;
            let mut cargo = cargo(&[task, "--quiet", "--target-dir"]);
            cargo.arg(target()?).envs(variable).current_dir(&self.0);
            Ok(Cost::of(&mut cargo)?.seconds)
        };
        // The first run fills the caches.
        seconds()?;
        let mut times = (0..RUNS).map(|_| seconds()).collect::<Result<Vec<_>>>()?;
        times.sort_by(f64::total_cmp);
        Ok(times[RUNS / 2])
    }
}
