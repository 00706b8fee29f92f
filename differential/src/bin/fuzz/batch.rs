//! Builds and runs one program of generated functions.

use crate::{Result, generate};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

/// rustc is called directly, so that several batches can build at once.
pub struct Builder {
    /// `--extern` and `-L`.
    libraries: Vec<String>,
    folder: PathBuf,
}

#[derive(Default)]
pub struct Counts {
    pub functions: usize,
    pub calls: usize,
    pub panics: usize,
}

impl Builder {
    pub fn new() -> Result<Builder> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([
            "build",
            "--quiet",
            "--lib",
            "--message-format=json-render-diagnostics",
        ]);
        let built = cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
        let messages = finish(built.output()?)?;
        let mut libraries = Vec::new();
        for name in ["chevrons", "differential"] {
            let is_it = |text: &&str| {
                let file = Path::new(text)
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy();
                file.ends_with(".rlib")
                    && file.split(['-', '.']).next() == Some(&format!("lib{name}"))
            };
            let path = messages
                .split('"')
                .find(is_it)
                .ok_or("cargo names no library")?;
            libraries.push(format!("--extern={name}={path}"));
            libraries.extend(
                Path::new(path)
                    .parent()
                    .map(|deps| format!("-Ldependency={}", deps.display())),
            );
        }
        let program = env::current_exe()?;
        let target = program
            .ancestors()
            .nth(2)
            .ok_or("this program has been moved")?;
        Ok(Builder {
            libraries,
            folder: target.join("fuzz"),
        })
    }

    /// Odd seeds have overflow checks. The source stays if anything fails.
    pub fn run(&self, seed: u64, functions: usize) -> Result<Counts> {
        let folder = self.folder.join(seed.to_string());
        let counts = self.run_in(&folder, seed, functions);
        let counts =
            counts.map_err(|error| format!("seed {seed}, in {}:\n{error}", folder.display()))?;
        fs::remove_dir_all(folder)?;
        Ok(counts)
    }

    fn run_in(&self, folder: &Path, seed: u64, functions: usize) -> Result<Counts> {
        let overflow_checks = seed % 2 == 1;
        let module = generate::module(seed, functions, overflow_checks);
        fs::create_dir_all(folder)?;
        fs::write(folder.join("main.rs"), include_str!("template/main.rs"))?;
        fs::write(folder.join("random.rs"), include_str!("generate/random.rs"))?;
        fs::write(folder.join("plain.rs"), module.replace("#[device]", ""))?;
        fs::write(folder.join("device.rs"), module)?;

        let mut rustc = Command::new(env::var("RUSTC").unwrap_or_else(|_| "rustc".into()));
        rustc.args([
            "main.rs",
            "--edition=2024",
            "--cap-lints=allow",
            "--error-format=short",
        ]);
        rustc.args([
            "-Cstrip=debuginfo",
            "-Cdebug-assertions=no",
            "-Ccodegen-units=1",
        ]);
        rustc.arg(format!("-Coverflow-checks={overflow_checks}"));
        finish(rustc.args(&self.libraries).current_dir(folder).output()?)?;

        let mut program = Command::new(folder.join("main"));
        program.args([seed.to_string(), functions.to_string()]);
        // Every device is used whatever this says, but a choice keeps the runtime from explaining its own.
        program.env("CHEVRONS_DEVICE", "cpu");
        let report = finish(program.stderr(Stdio::inherit()).output()?)?;
        let last = report.lines().last().unwrap_or_default();
        match Vec::from_iter(last.split(' ').flat_map(str::parse))[..] {
            [calls, panics, 0] => Ok(Counts {
                functions,
                calls,
                panics,
            }),
            _ => Err(report.trim_end().trim_end_matches(last).into()),
        }
    }
}

fn finish(output: Output) -> Result<String> {
    if !output.status.success() {
        return Err(format!(
            "{}{}",
            String::from_utf8_lossy(&output.stderr),
            output.status
        )
        .into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
