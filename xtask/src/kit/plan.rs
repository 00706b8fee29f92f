//! The steps of the kit's two commands.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use super::step::Step;
use super::{BENCHES, EXAMPLES, GPT2, PYTHON, TESTS, TORCH_TESTS, libtest};
use crate::Result;
use crate::needs::Machine;

/// Launches are usually specialised, so these tests run again on the general versions.
const GENERAL: [&str; 4] = [
    "cooperation",
    "kernels",
    "random_checked",
    "random_wrapping",
];

/// The tests that launch the most kinds of kernel. The rest are about the host, or only compute.
const SANITIZED: [&str; 12] = [
    "cooperation",
    "kernels",
    "parallel",
    "against_cuda",
    "gpt2_model",
    "tensor",
    "tensor_examples",
    "tools",
    "variables",
    "foreign",
    "random_checked",
    "random_wrapping",
];

const TOOLS: [&str; 3] = ["memcheck", "synccheck", "racecheck"];

/// Tests provoke driver errors on purpose, and may work on the CPU for long before they use CUDA.
const SANITIZER_OPTIONS: &str =
    "--error-exitcode 86 --report-api-errors no --launch-timeout 0 --print-limit 20";

/// The examples that launch nothing on a GPU.
const NOT_SANITIZED: [&str; 2] = ["examples/doctor", "examples/race"];

/// In the name of a test whose kernel does what the sanitizer reports.
const DELIBERATE: &str = "_on_purpose";

/// The module that compiles every kernel of its program in turn, and launches none.
const COMPILES: &str = "compiles";

pub struct Plan<'a> {
    /// The unpacked archive.
    pub programs: &'a Path,
    pub machine: Machine,
    /// With no GPU the times mean nothing, and large problems would take hours.
    pub real_gpu: bool,
    pub pattern: Regex,
    /// The tests that were left out, each with the reason.
    pub skipped: BTreeSet<String>,
}

impl Plan<'_> {
    pub fn benchmarks(&self) -> Result<Vec<Step>> {
        let mut names = self.names(BENCHES)?;
        // The others time the GPU.
        names.sort_by_key(|name| name.starts_with("cpu"));
        // Its large problems take minutes, and no GPU changes them.
        let is_small = |name: &str| !self.real_gpu || name == "cpu_algorithms";
        let mut steps = Vec::new();
        for name in &names {
            let whole = || self.bench(name, is_small(name));
            let part = |suffix: &str, argument: &str| {
                let mut step = whole();
                step.name += suffix;
                step.command.push(argument.into());
                step
            };
            match &**name {
                GPT2 => steps.extend([whole(), part(" in bf16", "--bf16")]),
                // Together they could overrun a step's time.
                "against_cuda" => {
                    steps.extend([part(" on tensor cores", "tensor"), part("", "--no-tensor")])
                }
                _ => steps.push(whole()),
            }
        }
        Ok(self.chosen(steps))
    }

    /// The examples and the tests.
    pub fn checks(&mut self) -> Result<Vec<Step>> {
        let mut steps = self.examples()?;
        steps.extend(self.pytorch());
        for program in self.names(TESTS)? {
            steps.extend(self.modules(&program, false)?);
        }
        for program in GENERAL {
            steps.extend(self.modules(program, false)?.iter().map(|step| {
                step.under(
                    format!("general {}", step.name),
                    ["CHEVRONS_SPECIALISE=off"],
                )
            }));
        }
        Ok(self.chosen(steps))
    }

    /// The steps that fill the cache, and then those under the sanitizer. Its tools take turns, so
    /// that each has had its share wherever time runs out.
    pub fn sanitized(&mut self, sanitizer: &Path, cache: &Path) -> Result<[Vec<Step>; 2]> {
        let mut subjects = Vec::new();
        if self.path(BENCHES, GPT2).exists() {
            subjects.push(self.bench(GPT2, true));
        }
        subjects.extend(self.examples()?);
        subjects.retain(|step| !NOT_SANITIZED.contains(&&*step.name));
        for program in SANITIZED {
            subjects.extend(self.modules(program, true)?);
        }

        let mut cached = OsString::from("CHEVRONS_CACHE=");
        cached.push(cache);
        let (mut warming, mut sanitized) = (Vec::new(), Vec::new());
        for subject in subjects {
            let steps = self.chosen(TOOLS.map(|tool| {
                let options = ["--tool", tool]
                    .into_iter()
                    .chain(SANITIZER_OPTIONS.split(' '));
                let prefix = [cached.clone(), sanitizer.into()].into_iter();
                let name = format!("{tool} {}", subject.name);
                subject.under(name, prefix.chain(options.map(OsString::from)))
            }));
            if !steps.is_empty() {
                warming.push(subject.under(format!("warm {}", subject.name), [&cached]));
            }
            sanitized.extend(steps);
        }
        Ok([warming, sanitized])
    }

    fn chosen(&self, steps: impl IntoIterator<Item = Step>) -> Vec<Step> {
        let is_chosen = |step: &Step| self.pattern.is_match(&step.name);
        steps.into_iter().filter(is_chosen).collect()
    }

    fn bench(&self, name: &str, small: bool) -> Step {
        let mut step = self.program(BENCHES, name);
        step.command
            .extend((name == GPT2).then(|| "--random".into()));
        step.command.extend(small.then(|| "--small".into()));
        step
    }

    fn pytorch(&mut self) -> Option<Step> {
        let mut step = self.program(PYTHON, TORCH_TESTS);
        (self.path(PYTHON, TORCH_TESTS).exists() && self.pattern.is_match(&step.name))
            .then_some(())?;
        let found = Command::new("python3")
            .args(["-c", "import torch"])
            .output();
        if !found.is_ok_and(|it| it.status.success()) {
            self.skipped.insert(format!("{}: no PyTorch", step.name));
            return None;
        }
        step.command.insert(0, "python3".into());
        Some(step)
    }

    fn examples(&self) -> Result<Vec<Step>> {
        let names = self.names(EXAMPLES)?.into_iter();
        Ok(names.map(|name| self.program(EXAMPLES, &name)).collect())
    }

    /// A step for each module of a program of tests. A fault on a GPU ruins the whole process, and
    /// a hang holds it up, so neither can then hide the other modules' results.
    fn modules(&mut self, program: &str, sanitized: bool) -> Result<Vec<Step>> {
        let (whole, path) = (self.program(TESTS, program), self.path(TESTS, program));
        let (all, ignored) = (
            libtest::list(&path, &[])?,
            libtest::list(&path, &["--ignored"])?,
        );
        if all.is_empty() {
            let tests = Some(Vec::new());
            return Ok(vec![Step { tests, ..whole }]);
        }
        let mut modules = BTreeMap::<_, Vec<_>>::new();
        for test in &all {
            let module = test.split_once("::").map_or(&**test, |(module, _)| module);
            let reason = match ignored.contains(test) {
                _ if module == COMPILES => Some("uses no device".into()),
                _ if sanitized && test.contains(DELIBERATE) => Some("faults on purpose".into()),
                _ if sanitized && test.contains("needs_large") => Some("too large".into()),
                true if !test.contains("needs_") => Some("ignored".into()),
                true => self.machine.lacks(test)?.map(|need| format!("no {need}")),
                false => None,
            };
            let name = format!("{}/{module}", whole.name);
            match reason {
                None => modules.entry(name).or_default().push(test.clone()),
                Some(reason) if self.pattern.is_match(&name) => {
                    self.skipped
                        .insert(format!("{} {test}: {reason}", whole.name));
                }
                Some(_) => {}
            }
        }
        let steps = modules.into_iter().map(|(name, tests)| Step {
            name,
            command: whole.command.clone(),
            tests: Some(tests),
        });
        Ok(steps.collect())
    }

    fn program(&self, folder: &str, name: &str) -> Step {
        Step {
            name: format!("{folder}/{name}"),
            command: vec![self.path(folder, name).into()],
            tests: None,
        }
    }

    fn path(&self, folder: &str, name: &str) -> PathBuf {
        self.programs.join(folder).join(name)
    }

    fn names(&self, folder: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.programs.join(folder).read_dir()? {
            names.push(entry?.file_name().to_string_lossy().into_owned());
        }
        names.sort();
        Ok(names)
    }
}
