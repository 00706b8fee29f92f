//! `cargo xtask acceptance`: runs a folder's programs, unchanged, as binaries of a user's crate.
//!
//! That crate depends on `chevrons`, `half`, `num-traits` and what the folder's `dependencies.toml` lists, and has
//! the folder's `foreign` beside its manifest. Each program runs in debug and in release, on the device that
//! `CHEVRONS_DEVICE` chooses.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::process::{cargo, root, target};
use crate::workspace::Build;
use crate::{Result, nvrtc};

/// Some programs show that something does not hang.
const LIMIT: Duration = Duration::from_secs(120);

/// A line of a program that may be refused. The text of the error follows, in quotes.
const MAY_BE_REFUSED: &str = "//! Also right: a build error that says \"";

pub fn run(folder: &Path, prefixes: &[&str]) -> Result {
    let folder = std::path::absolute(folder)?;
    let programs = programs(&folder, prefixes)?;
    let target = target()?;
    let package = target.join("acceptance");
    write_package(&package, &folder, &programs)?;
    let nvrtc = nvrtc::find_or_install()?;

    let (mut passed, mut failures) = (0, Vec::new());
    for profile in ["dev", "release"] {
        let mut cargo = cargo(&["build", "--keep-going", "--profile", profile]);
        cargo.arg("--target-dir").arg(&target).current_dir(&package);
        let build = Build::attempt(&mut cargo)?;
        for name in &programs {
            let outcome = match build.program("bin", name, false) {
                Some(program) => execute(program, &nvrtc),
                None => {
                    let source = fs::read_to_string(folder.join(format!("{name}.rs")))?;
                    judge_refusal(&source, build.errors.get(name).map_or(&[], Vec::as_slice))
                }
            };
            match outcome {
                Ok(()) => passed += 1,
                Err(error) => failures.push(format!("FAILED {name} ({profile}): {error}")),
            }
        }
    }
    println!("acceptance: {passed} passed, {} failed", failures.len());
    match failures.is_empty() {
        true => Ok(()),
        false => Err(failures.join("\n").into()),
    }
}

fn execute(program: &Path, nvrtc: &Path) -> Result {
    let mut command = Command::new(program);
    command.env("CHEVRONS_CACHE", "off");
    let mut child = command.env("CHEVRONS_NVRTC", nvrtc).spawn()?;
    match child.wait_timeout(LIMIT)? {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(status.to_string().into()),
        None => {
            child.kill()?;
            child.wait()?;
            Err(format!("stopped after {} s", LIMIT.as_secs()).into())
        }
    }
}

/// A program that did not build passes if it allows that, and the first error is the one it names.
fn judge_refusal(source: &str, errors: &[String]) -> Result {
    let mut lines = source.lines();
    let allowed = lines.find_map(|line| line.strip_prefix(MAY_BE_REFUSED)?.split('"').next());
    match (allowed, errors.first()) {
        (Some(text), Some(error)) if error.contains(text) => Ok(()),
        (Some(text), _) => Err(format!("it did not build, and not for {text:?}").into()),
        (None, _) => Err("it did not build".into()),
    }
}

fn programs(folder: &Path, prefixes: &[&str]) -> Result<Vec<String>> {
    let entries = folder.read_dir();
    let entries = entries.map_err(|error| format!("{}: {error}", folder.display()))?;
    let all: Vec<_> = entries
        .filter_map(|entry| {
            Some(
                entry
                    .ok()?
                    .file_name()
                    .to_str()?
                    .strip_suffix(".rs")?
                    .to_owned(),
            )
        })
        .collect();
    let mut chosen = Vec::new();
    for prefix in if prefixes.is_empty() { &[""] } else { prefixes } {
        let before = chosen.len();
        chosen.extend(all.iter().filter(|name| name.starts_with(prefix)).cloned());
        if chosen.len() == before {
            return Err(format!("{} has no {prefix}*.rs", folder.display()).into());
        }
    }
    chosen.sort();
    chosen.dedup();
    Ok(chosen)
}

fn write_package(package: &Path, folder: &Path, programs: &[String]) -> Result {
    let runtime = root().join("runtime");
    // The profile and the lock file are the workspace's, so that its dependencies are reused.
    // Optimising the compiler would take long, and change nothing that it writes.
    let mut manifest = format!(
        r#"package = {{ name = "acceptance", edition = "2024" }}
workspace = {{}}
profile.dev.debug = "line-tables-only"
profile.dev.build-override.debug = "line-tables-only"
profile.release.package.chevrons-codegen.opt-level = 0
profile.release.package.chevrons-compiler.opt-level = 0

[dependencies]
chevrons.path = {runtime:?}
half = "2"
num-traits = "0.2"
"#
    );
    let more = folder.join("dependencies.toml");
    if more.exists() {
        manifest += &fs::read_to_string(more)?;
    }
    for name in programs {
        let path = folder.join(format!("{name}.rs"));
        write!(manifest, "\n[[bin]]\nname = {name:?}\npath = {path:?}\n")?;
    }
    fs::create_dir_all(package)?;
    fs::write(package.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), package.join("Cargo.lock"))?;
    let foreign = folder.join("foreign");
    if foreign.exists() {
        mirror(&foreign, &package.join("foreign"))?;
    }
    Ok(())
}

/// Copies what differs, since a fresh timestamp would rebuild the programs that embed a file.
fn mirror(from: &Path, to: &Path) -> Result {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        for entry in from.read_dir()? {
            let entry = entry?;
            mirror(&entry.path(), &to.join(entry.file_name()))?;
        }
        return Ok(());
    }
    let contents = fs::read(from)?;
    if !fs::read(to).is_ok_and(|old| old == contents) {
        fs::write(to, contents)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::judge_refusal;

    #[test]
    fn only_the_build_error_that_a_program_names_is_a_pass() {
        let source = "//! Text.\n//! Also right: a build error that says \"UTF-8\".\nfn main() {}";
        let named = ["`a.cu` is not UTF-8".to_owned()];
        assert!(judge_refusal(source, &named).is_ok());
        assert!(judge_refusal(source, &["mismatched types".to_owned()]).is_err());
        assert!(judge_refusal(source, &[]).is_err());
        assert!(judge_refusal("fn main() {}", &named).is_err());
    }
}
