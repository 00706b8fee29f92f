//! Builds many examples into one program, for the host or as kernels, and runs it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;
use serde_json::Value;

use crate::driver::Driver;
use crate::process::{cargo, root, target};
use crate::{Result, nvrtc, simulator};

/// The files that both kinds of program have.
const SHARED: [(&str, &str); 2] = [
    ("hidden.rs", include_str!("programs/hidden.rs")),
    ("runner.rs", include_str!("programs/runner.rs")),
];

/// One form of an example.
pub struct Case {
    pub module: String,
    /// That of the example in its batch.
    pub position: usize,
    pub is_hidden: bool,
    pub should_panic: bool,
    pub code: String,
}

/// From the best to the worst.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Right,
    /// An error of the build that names the example's file
    Refused(String),
    /// Anything else: a failed assertion, a failure of NVRTC, a crash or a hang
    Wrong(String),
}

/// By the names of the cases' modules.
type Outcomes = BTreeMap<String, Outcome>;

pub struct Package(PathBuf);

impl Package {
    pub fn create() -> Result<Package> {
        let (folder, runtime) = (target()?.join("corpus/kernels"), root().join("runtime"));
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(&folder)?;
        // The profile and the lock file are the workspace's, so that its dependencies are reused.
        let manifest = format!(
            r#"package = {{ name = "corpus", edition = "2024" }}
workspace = {{}}
profile.dev.debug = "line-tables-only"
profile.dev.build-override.debug = "line-tables-only"
dependencies.chevrons.path = {runtime:?}
"#
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Package(folder))
    }

    pub fn run_natively(&self, batch: usize, cases: &[Case]) -> Result<Outcomes> {
        let main = include_str!("programs/native.rs");
        self.run(&format!("native_{batch}"), main, cases, |_| Ok(()))
    }

    pub fn run_in_kernels(&self, batch: usize, cases: &[Case]) -> Result<Outcomes> {
        let main = include_str!("programs/kernels.rs");
        self.run(&format!("kernels_{batch}"), main, cases, |command| {
            command.env("CHEVRONS_DEVICE", "cuda");
            command.env("CHEVRONS_CACHE", "off");
            command.env("CHEVRONS_NVRTC", nvrtc::find_or_install()?);
            match Driver::probe() {
                Some(_) => Ok(()),
                None => simulator::attach(command),
            }
        })
    }

    fn run(
        &self,
        name: &str,
        main: &str,
        cases: &[Case],
        prepare: impl Fn(&mut Command) -> Result,
    ) -> Result<Outcomes> {
        let folder = self.0.join("src/bin").join(name);
        fs::create_dir_all(&folder)?;
        for (file, text) in SHARED {
            fs::write(folder.join(file), text)?;
        }
        for Case { module, code, .. } in cases {
            let text = format!("mod code {{\n{code}\n}}\ncase!(code::example);\n");
            fs::write(folder.join(format!("{module}.rs")), text)?;
        }
        let (mut outcomes, mut left) = (Outcomes::new(), Vec::from_iter(cases));
        let program = loop {
            write_main(&folder, main, &left)?;
            let program = self.build(name, &mut outcomes)?;
            left.retain(|case| !outcomes.contains_key(&case.module));
            if let Some(program) = program {
                break program;
            }
        };
        // A case may end the process, and then another does the rest.
        while let Some(first) = left.first() {
            let mut command = Command::new(&program);
            prepare(command.args(left.iter().map(|case| &case.module)))?;
            let output = command.env("RUST_BACKTRACE", "0").output()?;
            let errors = String::from_utf8_lossy(&output.stderr);
            let crash = Outcome::Wrong(format!("{}: {}", output.status, errors.trim()));
            outcomes.insert(first.module.clone(), crash);
            let lines = String::from_utf8_lossy(&output.stdout);
            for (module, result) in lines.lines().filter_map(|it| it.split_once(' ')) {
                let outcome = match result {
                    "Ok(())" => Outcome::Right,
                    _ => Outcome::Wrong(result.into()),
                };
                outcomes.insert(module.into(), outcome);
            }
            left.retain(|case| !outcomes.contains_key(&case.module));
        }
        Ok(outcomes)
    }

    /// Gives the program, or else adds at least one refusal.
    fn build(&self, name: &str, outcomes: &mut Outcomes) -> Result<Option<PathBuf>> {
        let mut cargo = cargo(&["build", "--message-format=json", "--bin", name]);
        cargo.arg("--target-dir").arg(target()?);
        let output = cargo.current_dir(&self.0).output()?;
        let (file, before) = (Regex::new(r"(example_\w+)\.rs")?, outcomes.len());
        let mut log = String::from_utf8_lossy(&output.stderr);
        for line in str::from_utf8(&output.stdout)?.lines() {
            let message: Value = serde_json::from_str(line).unwrap_or_default();
            if let Some(program) = message["executable"].as_str() {
                return Ok(Some(program.into()));
            }
            let text = |key: &str| message["message"][key].as_str().unwrap_or_default();
            if text("level") != "error" {
                continue;
            }
            *log.to_mut() += text("rendered");
            if let Some(found) = file.captures(text("rendered")) {
                let why = text("message").lines().next().unwrap_or_default();
                (outcomes.entry(found[1].into())).or_insert(Outcome::Refused(why.into()));
            }
        }
        match outcomes.len() > before {
            true => Ok(None),
            false => Err(format!("{log}no error of {name} is on a line of an example").into()),
        }
    }
}

fn write_main(folder: &Path, main: &str, cases: &[&Case]) -> Result {
    let (mut modules, mut rows) = (String::new(), String::new());
    for case in cases {
        let (name, panics) = (&case.module, case.should_panic);
        modules += &format!("mod {name};\n");
        rows += &format!("    ({name:?}, || {name}::run({panics})),\n");
    }
    let text = format!("{main}\n{modules}\nconst CASES: &[runner::Case] = &[\n{rows}];\n");
    Ok(fs::write(folder.join("main.rs"), text)?)
}
