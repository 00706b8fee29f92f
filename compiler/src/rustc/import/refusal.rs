//! Says what a kernel cannot do, and how it gets there.

use super::{Importer, globals};
use crate::ir::{FunctionId, Location, Module};
use crate::path::without_arguments;
use crate::rustc::llvm::Frame;
use std::collections::HashMap;
use std::fmt;

/// Why a kernel cannot run on a GPU.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// What it does.
    pub message: String,
    /// The last line of the user's own on the way there.
    pub location: Option<Location>,
    /// The way there, from the kernel.
    pub calls: Vec<Call>,
    /// If there are any, these symbols are all that is known to be wrong, and the kernel should be
    /// imported again with their definitions.
    pub missing: Vec<String>,
}

/// A line on the way from a kernel to what is refused.
#[derive(Clone, Debug)]
pub struct Call {
    /// The path of the function that it is in.
    pub function: String,
    /// The crate in which that was written.
    pub home: String,
    /// The line.
    pub location: Location,
}

impl Call {
    /// Whether it is in `chevrons` or the standard library.
    pub fn is_librarys(&self) -> bool {
        ["chevrons", "core", "alloc", "std"].contains(&&*self.home)
            || self.location.file.starts_with("/rustc/")
    }

    fn of(frame: Frame) -> Call {
        let [home, _] = frame.home;
        Call {
            function: without_arguments(&globals::demangle(&frame.function)),
            home,
            location: frame.location,
        }
    }
}

impl Refusal {
    pub(super) fn plain(message: String) -> Refusal {
        Refusal {
            message,
            location: None,
            calls: Vec::new(),
            missing: Vec::new(),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let mut calls = self.calls.iter().rev();
        calls.try_for_each(|it| write!(f, "\n    in `{}` at {}", it.function, it.location))
    }
}

impl std::error::Error for Refusal {}

impl Importer<'_> {
    /// `reached` has each function with its caller, nearest the kernel first.
    pub(super) fn refusal(&self, reached: &[(FunctionId, FunctionId)]) -> Option<Refusal> {
        let problem = |&(id, _): &_| Some((id, self.sources[id].origin.as_ref().err()?));
        let problems = Vec::from_iter(reached.iter().filter_map(problem));
        let &(mut id, worst) = problems.iter().min_by_key(|it| it.1.missing.is_some())?;
        let mut refusal = Refusal::plain(format!("a kernel cannot {}", worst.what));
        if worst.missing.is_some() {
            refusal.missing = problems
                .iter()
                .flat_map(|it| it.1.missing.clone())
                .collect();
            refusal.missing.sort();
            refusal.missing.dedup();
        }
        let callers = HashMap::<_, _>::from_iter(reached.iter().copied());
        while id != Module::KERNEL {
            let call = self.calls.get(&(callers[&id], id)).into_iter();
            for frame in call.flat_map(|&(text, node)| self.texts[text].frames(node)) {
                if frame.is_users() && refusal.location.is_none() {
                    refusal.location = Some(frame.location.clone());
                    // Of the library's own calls, only the one that the user made says anything.
                    refusal.calls.drain(..refusal.calls.len().saturating_sub(1));
                }
                refusal.calls.push(Call::of(frame));
            }
            id = callers[&id];
        }
        if refusal.location.is_none()
            && refusal.calls.iter().all(Call::is_librarys)
            && let Some((is_users, call)) = self.callers_closure()
        {
            refusal.location = is_users.then(|| call.location.clone());
            refusal.calls = vec![call];
        }
        refusal.calls.reverse();
        Some(refusal)
    }

    /// An algorithm's kernel that is refused for a type has no line of the user's on the way, but it has a closure.
    /// Gives that, or any other line outside the library, and whether it is in the workspace.
    fn callers_closure(&self) -> Option<(bool, Call)> {
        let frames = (self.lines.keys()).flat_map(|&(text, node)| self.texts[text].frames(node));
        let calls = frames.map(|it| (it.is_users(), Call::of(it)));
        let own = calls.filter(|(_, it)| !it.is_librarys() && it.location.line > 0);
        own.min_by_key(|(is_users, it)| {
            let is_closure = it.function.contains("{closure");
            (!is_users, !is_closure, it.location.to_string())
        })
    }
}
