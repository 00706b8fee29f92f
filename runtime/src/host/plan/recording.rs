//! `CHEVRONS_RECORD`: a file of the launches that a run needed variants for.
//!
//! Each line is a kernel's name, a tab, and the text of a [`Sample`]. Lines are added whole as they
//! are found, so a run that crashes keeps its own, and several can share the file.

use super::{Plan, Planned};
use crate::base::environment;
use crate::base::error::warn;
use crate::base::sync::lock;
use crate::host::kernel::{Numbers, Sample, Tuned};
use crate::host::launch::Config;
use crate::host::launch::limits::check_shape_anywhere;
use crate::{Error, ErrorKind, Kernel, Result};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::ptr;
use std::sync::{LazyLock, Mutex};

/// The most lines that one run adds for one kernel.
const MOST_LINES: usize = 256;

static PATH: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| environment::recording().map(|path| path::absolute(&path).unwrap_or(path)));

/// By the address of each kernel, the variants whose launches have been written.
static WRITTEN: Mutex<BTreeMap<usize, Vec<Tuned<()>>>> = Mutex::new(BTreeMap::new());

pub(crate) fn is_on() -> bool {
    PATH.is_some()
}

/// Adds a launch to the recording, unless the variant of an earlier one would suit it.
pub(crate) fn note(kernel: &'static Kernel, numbers: Numbers<'_>) -> Result<()> {
    let Some(path) = &*PATH else { return Ok(()) };
    let mut written = lock(&WRITTEN);
    // An editor may have left the file's last line open.
    let gap = if written.is_empty() { "\n" } else { "" };
    let written = written.entry(ptr::from_ref(kernel).addr()).or_default();
    // A kernel with no variants still gets a line, for `Plan::prepare` to load it.
    let is_covered =
        |it: &Tuned<()>| it.suits(numbers) || matches!(kernel.has_variants(), Ok(false));
    if written.len() == MOST_LINES || written.iter().any(is_covered) {
        return Ok(());
    }
    let (name, tuned) = (
        kernel.full_name(),
        Tuned::with(kernel.program()?, numbers, |_| ()),
    );
    let line = format!("{gap}{name}\t{}\n", tuned.launch);
    let file = File::options().create(true).append(true).open(path);
    (file.and_then(|mut file| file.write_all(line.as_bytes()))).map_err(|error| {
        let path = path.display();
        let message =
            format!("CHEVRONS_RECORD must be a writable file, but `{path}` is not: {error}");
        Error::new(ErrorKind::Environment, message)
    })?;
    written.push(tuned);
    if written.len() == MOST_LINES {
        warn(format_args!(
            "`{name}` has needed {MOST_LINES} variants, and no more of its launches are recorded"
        ));
    }
    Ok(())
}

impl Plan {
    /// Reads the launches that runs of this program wrote to the file in `CHEVRONS_RECORD`. They may
    /// have run on any device, and are now for the current one.
    ///
    /// Several runs can add to one file. A line with the wrong numbers only gives a variant that goes unused.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// // After `CHEVRONS_RECORD=launches.txt cargo run`:
    /// if std::fs::exists("launches.txt")? {
    ///     Plan::open("launches.txt")?.prepare()?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or a line is not a launch of one of this program's kernels.
    pub fn open(path: impl AsRef<Path>) -> Result<Plan> {
        let unusable = |why: String| {
            let message = format!(
                "cannot use the recording `{}`: {why}",
                path.as_ref().display()
            );
            Error::new(ErrorKind::InvalidArgument, message)
        };
        let text = fs::read_to_string(&path).map_err(|error| unusable(error.to_string()))?;
        let kernels = crate::kernels().flat_map(Kernel::forms);
        let kernels = Vec::from_iter(kernels.map(|kernel| (kernel.full_name(), kernel)));
        let (mut launches, text) = (Vec::new(), text.trim_start_matches('\u{feff}'));
        for (line, number) in text.lines().zip(1..).filter(|it| !it.0.trim().is_empty()) {
            let found = parse(line, &kernels);
            launches.extend(found.map_err(|why| unusable(format!("line {number} {why}")))?);
        }
        Ok(Plan { launches })
    }
}

/// Names need not be unique, so a line stands for a launch of each kernel that it could be of.
fn parse(line: &str, kernels: &[(String, &'static Kernel)]) -> Result<Vec<Planned>, String> {
    let (name, numbers) = line.split_once('\t').ok_or("is not a launch")?;
    let named = kernels.iter().filter(|it| it.0 == name);
    if named.clone().next().is_none() {
        return Err(format!(
            "names `{name}`, which is no kernel of this program: delete the file and record again"
        ));
    }
    let launch = |&(_, kernel): &(_, &'static Kernel)| {
        let sample = Sample::parse(kernel, numbers)?;
        check_shape_anywhere(&Config::of_shape(sample.numbers().shape), kernel).ok()?;
        Some(Planned {
            kernel,
            device: None,
            sample,
        })
    };
    let launches = Vec::from_iter(named.filter_map(launch));
    match launches.is_empty() {
        true => Err(format!(
            "is not a launch that `{name}` could have: delete the file and record again"
        )),
        false => Ok(launches),
    }
}
