//! `cargo xtask hardware-kit`: builds the kit's programs and archives them.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use super::{BENCHES, EXAMPLES, GPT2, PYTHON, TESTS, TORCH_TESTS};
use crate::process::{Run, cargo, root, target};
use crate::workspace::{self, Build, Target};
use crate::{Result, fuzz};

const LIMIT_MIB: f64 = 50.0;

/// The packages whose programs use a device. The others' tests need the source tree or cargo.
const PACKAGES: [&str; 5] = [
    "chevrons",
    "chevrons-benchmarks",
    "chevrons-examples",
    "chevrons-gpt2",
    "chevrons-tensor",
];

/// The tests that use no GPU.
const CPU_ONLY: [&str; 1] = ["checked"];

/// The programs have most of their code in common, so the window holds several of them.
const QUICK_XZ: &str = "xz --threads=1 --lzma2=preset=1,dict=128MiB";
/// It takes six times as long, and saves a sixth.
const THOROUGH_XZ: &str = "xz --threads=1 --lzma2=preset=4,dict=64MiB,nice=128";

/// Only what is timed is optimised. The rest is what `cargo xtask test --all` builds, and has
/// overflow checks. Without `full`, nothing is optimised, and there are few random programs and no Python.
pub fn pack(full: bool) -> Result {
    let programs = tempfile::tempdir_in(target()?)?;
    let programs = programs.path();
    let mut targets = workspace::targets()?;
    targets.retain(|each| PACKAGES.contains(&&*each.package) && !CPU_ONLY.contains(&&*each.name));
    let add = |folder, command: &[&str], wanted: fn(&Target) -> bool| {
        let targets = Vec::from_iter(targets.iter().filter(|each| wanted(each)));
        build(&programs.join(folder), command, &targets)
    };
    add(TESTS, &["test", "--no-run"], Target::is_test_program)?;
    add(EXAMPLES, &["build"], |each| {
        each.kind == "example" && !is_gpt2(each)
    })?;
    match full {
        true => add(BENCHES, &["build", "--release"], |each| {
            matches!(&*each.kind, "bench" | "bin") || is_gpt2(each)
        })?,
        false => add(BENCHES, &["build"], is_gpt2)?,
    }
    // The optimiser inlines only so much into one kernel, so the batches are small.
    let functions = if full { "300" } else { "20" };
    fuzz::command()?
        .args(["--functions", functions, "--batch", "10", "--keep"])
        .arg(programs.join(TESTS))
        .run()?;
    fs::create_dir(programs.join(PYTHON))?;
    if full {
        add_python(&programs.join(PYTHON))?;
    }
    fs::copy(env::current_exe()?, programs.join("xtask"))?;
    let xz = if full { THOROUGH_XZ } else { QUICK_XZ };
    archive(programs, &target()?.join("hardware-kit"), xz)
}

fn add_python(folder: &Path) -> Result {
    let example = root().join("integrations/python");
    let mut build = cargo(&["build", "--locked", "--target-dir"]);
    build.arg(target()?).current_dir(&example).run()?;
    fs::copy(
        target()?.join("debug/librow_ops.so"),
        folder.join("row_ops.so"),
    )?;
    fs::copy(
        example.join("tests").join(TORCH_TESTS),
        folder.join(TORCH_TESTS),
    )?;
    Ok(())
}

fn is_gpt2(target: &Target) -> bool {
    target.kind == "example" && target.name == GPT2
}

/// Builds the targets with a command of cargo's, and copies them to `folder`.
fn build(folder: &Path, command: &[&str], targets: &[&Target]) -> Result {
    fs::create_dir(folder)?;
    if targets.is_empty() {
        return Ok(());
    }
    let options = targets.iter().map(|target| target.option());
    let build = Build::attempt(cargo(command).arg("--workspace").args(options))?;
    for Target { kind, name, .. } in targets {
        let as_test = command[0] == "test" || kind == "bench";
        let program = build.program(kind, name, as_test);
        let program = program.ok_or_else(|| format!("the {kind} `{name}` was not built"))?;
        if folder.join(name).exists() {
            return Err(format!("two programs are called `{name}`").into());
        }
        fs::copy(program, folder.join(name))?;
    }
    Ok(())
}

fn archive(programs: &Path, kit: &Path, xz: &str) -> Result {
    let strip = ["-type", "f", "-executable", "-exec", "strip", "{}", "+"];
    Command::new("find").arg(programs).args(strip).run()?;
    if kit.exists() {
        fs::remove_dir_all(kit)?;
    }
    fs::create_dir(kit)?;
    let archive = kit.join("programs.tar.xz");
    Command::new("tar")
        .args([
            "--create",
            "--sort=name",
            "--use-compress-program",
            xz,
            "--file",
        ])
        .arg(&archive)
        .args([BENCHES, EXAMPLES, PYTHON, TESTS, "xtask"])
        .current_dir(programs)
        .run()?;
    fs::copy(root().join("xtask/src/kit/run.sh"), kit.join("run.sh"))?;

    let size = archive.metadata()?.len() as f64 / f64::from(1 << 20);
    let summary = format!("{}: {size:.1} MiB", kit.display());
    if size >= LIMIT_MIB {
        return Err(format!("{summary} is over the limit of {LIMIT_MIB} MiB").into());
    }
    println!("{summary}. Copy it to the GPU machine and start its run.sh.");
    Ok(())
}
