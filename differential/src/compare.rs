//! One function, on every target, against rustc.

use crate::host::{self, Argument, Executable};
use crate::outcome::{self, Outcome};
use chevrons::{BufferSlice, BufferSliceMut, Device, Element, Kernel};
use std::fmt::{self, Debug};
use std::io::Write;
use std::sync::Once;

/// The threads in a block.
pub(crate) const BLOCK: usize = 32;

/// A function, and the kernel that applies it to each input. [`subject!`](crate::subject) makes one.
pub struct Subject<I: Element, O: Element> {
    /// The function as rustc compiled it.
    pub oracle: fn(I) -> O,
    /// The kernel, which takes the inputs and the outputs.
    pub kernel: &'static Kernel,
    /// Launches it with a grid and a block.
    pub launch: fn(usize, usize, BufferSlice<'_, I>, BufferSliceMut<'_, O>) -> chevrons::Result<()>,
    /// Whether two outputs agree.
    pub agree: fn(&O, &O) -> bool,
}

/// Where a target did not give rustc's result.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The position of the input, unless the kernel failed as a whole.
    pub input: Option<usize>,
    /// The target, the input, and both results.
    pub description: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)
    }
}

/// Why a target gave no outcomes, and the input to blame if there is one.
pub(crate) struct Stopped(pub Option<usize>, pub String);

impl<E: std::error::Error> From<E> for Stopped {
    fn from(error: E) -> Stopped {
        Stopped(None, error.to_string())
    }
}

impl<I: Element + Debug, O: Element + Debug> Subject<I, O> {
    /// The usual `agree`.
    pub fn identical(a: &O, b: &O) -> bool {
        format!("{a:?}") == format!("{b:?}")
    }

    /// Panics with the first few mismatches, if there are any.
    #[track_caller]
    pub fn check(&self, inputs: impl IntoIterator<Item = I>) {
        let inputs = Vec::from_iter(inputs);
        assert!(!inputs.is_empty(), "there are no inputs to check");
        let mismatches = self.mismatches(&inputs, &self.expected(&inputs));
        let (count, first) = (mismatches.len(), mismatches.iter().take(10));
        let first = Vec::from_iter(first.map(Mismatch::to_string)).join("\n");
        assert!(count == 0, "results unlike rustc's: {count}\n{first}");
    }

    /// What rustc gives.
    pub fn expected(&self, inputs: &[I]) -> Vec<Outcome<O>> {
        let call = |&input| outcome::catch(|| (self.oracle)(input));
        inputs.iter().map(call).collect()
    }

    /// Every difference between a target's outcomes and those expected.
    pub fn mismatches(&self, inputs: &[I], expected: &[Outcome<O>]) -> Vec<Mismatch> {
        let mut targets = Vec::new();
        if let Err(refusal) = self.kernel.cuda_source() {
            targets.push(("the translator".into(), Err(refusal.into())));
        } else {
            let on_host = self.on_host(inputs).transpose();
            targets.extend(on_host.map(|found| ("the host's C++".into(), found)));
            for device in Device::all() {
                targets.push((device.to_string(), self.on_device(device, inputs, expected)));
            }
        }

        let mut mismatches = Vec::new();
        for (target, found) in targets {
            let mut note = |input: Option<usize>, found: String| {
                let description = match input {
                    None => format!("{target} failed: {found}"),
                    Some(i) => format!(
                        "for {:?}, rustc gives\n    {}\nand {target} gives\n    {found}",
                        inputs[i],
                        show(&expected[i])
                    ),
                };
                mismatches.push(Mismatch { input, description });
            };
            match found {
                Err(Stopped(input, reason)) => note(input, reason),
                Ok(found) => (0..inputs.len())
                    .filter(|&i| !self.agrees(&expected[i], &found[i]))
                    .for_each(|i| note(Some(i), show(&found[i]))),
            }
        }
        mismatches
    }

    fn agrees(&self, expected: &Outcome<O>, found: &Outcome<O>) -> bool {
        match (expected, found) {
            (Ok(expected), Ok(found)) => (self.agree)(expected, found),
            (Err(expected), Err(found)) => expected.is_matched_by(found),
            _ => false,
        }
    }

    fn on_host(&self, inputs: &[I]) -> Result<Option<Vec<Outcome<O>>>, Stopped> {
        let executable = match Executable::compile(self.kernel) {
            Err(missing @ host::Error::NoCompiler(_)) => {
                // The test harness would hide what `eprintln!` wrote.
                static TOLD: Once = Once::new();
                TOLD.call_once(|| _ = writeln!(std::io::stderr(), "skipped, {missing}"));
                return Ok(None);
            }
            compiled => compiled?,
        };
        let arguments = [Argument::slice(inputs), Argument::zeroed::<O>(inputs.len())];
        let run = match executable.run(inputs.len().div_ceil(BLOCK), BLOCK, &arguments) {
            Err(host::Error::Crash { thread, report }) => {
                return Err(Stopped(thread.filter(|&i| i < inputs.len()), report));
            }
            run => run?,
        };
        let outcome = |i| match run.panics.get(&i) {
            Some(panic) => Err(panic.clone()),
            // SAFETY: the second argument holds `O`s, and the thread has written this one.
            None => Ok(unsafe { run.read(1, i) }),
        };
        Ok(Some((0..inputs.len()).map(outcome).collect()))
    }
}

fn show(outcome: &Outcome<impl Debug>) -> String {
    match outcome {
        Ok(output) => format!("{output:?}"),
        Err(panic) => panic.to_string(),
    }
}
