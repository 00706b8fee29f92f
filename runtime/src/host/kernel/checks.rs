//! The lines of a kernel that can still panic on a GPU.

use crate::base::stack::with_deep_stack;
use crate::{Error, ErrorKind, Kernel, Plan, Result, SourceLocation};
use chevrons_compiler::checks::remaining;
use chevrons_compiler::ir::Location;
use std::fmt;

/// A test that a GPU makes at run time, because the compiler could not prove that it passes. It
/// prints as `file:line:column: message`. [`Kernel::checks`] has an example.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Check {
    location: SourceLocation,
    message: String,
}

impl Check {
    /// Where its panic would be reported.
    pub fn location(&self) -> &SourceLocation {
        &self.location
    }

    /// What its panic would say, with `{}` for each value.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.message)
    }
}

impl Kernel {
    /// The checks that remain in the general version, in the order of their lines: those of bounds,
    /// overflow, division and `assert!`, and any other panic. This needs no GPU and no NVRTC.
    ///
    /// A launch that runs the general version's quick copy skips some of them.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn gather(table: &[f32], indices: &[u32], out: SliceMut<f32>) {
    ///     let i = thread_idx().x;
    ///     out[i] = table[indices[i] as usize];
    /// }
    ///
    /// assert_eq!(kernel_of!(gather).checks()?.len(), 3);
    ///
    /// // This launch proves that `i` is in bounds. The index that is read from memory may not be.
    /// let plan = Plan::of(|| {
    ///     let (table, indices) = (Buffer::placeholder(1000)?, Buffer::placeholder(64)?);
    ///     launch!(gather<<<1, 64>>>(table, indices, Buffer::placeholder(64)?))
    /// })?;
    /// let checks = kernel_of!(gather).checks_in(&plan)?;
    /// assert_eq!(checks.len(), 1);
    /// assert!(checks[0].message().starts_with("index out of bounds"));
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the kernel was not compiled with the crate that instantiates it.
    pub fn checks(&self) -> Result<Vec<Check>> {
        Ok(self.sorted(self.general_checks()?))
    }

    /// The checks that remain in any of the variants for a plan's launches of this kernel.
    /// [`checks`](Self::checks) has an example.
    ///
    /// # Errors
    ///
    /// As for `checks`, and if the plan has no launch of this kernel.
    pub fn checks_in(&self, plan: &Plan) -> Result<Vec<Check>> {
        let mut found = None;
        for form in self
            .forms()
            .filter(|it| plan.launches_of(it).next().is_some())
        {
            let mut variants = form.variants_for(plan.launches_of(form), |_, it| remaining(it))?;
            let all = found.get_or_insert_with(Vec::new);
            match variants.is_empty() {
                true => all.extend(form.general_checks()?),
                false => variants.iter_mut().for_each(|it| all.append(&mut it.code)),
            }
        }
        found.map(|found| self.sorted(found)).ok_or_else(|| {
            let message = format!("the plan has no launch of `{}`", self.full_name());
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }

    /// Whether there is a panic anywhere in what the kernel reaches, even one that no launch can get to.
    ///
    /// # Errors
    ///
    /// As for [`checks`](Self::checks).
    pub fn can_panic(&self) -> Result<bool> {
        Ok(self.program()?.needs.panic_words.is_some())
    }

    fn general_checks(&self) -> Result<Vec<(Option<Location>, String)>> {
        let program = self.program()?;
        Ok(with_deep_stack(&|| remaining(&program.tune(None).0)))
    }

    fn sorted(&self, found: Vec<(Option<Location>, String)>) -> Vec<Check> {
        let own = self.definition.location;
        let check = |(at, message): (Option<Location>, _)| Check {
            location: match at {
                Some(at) => SourceLocation::new(at.file, at.line, at.column),
                None => SourceLocation::new(own.file.into(), own.line, own.column),
            },
            message,
        };
        let mut checks = Vec::from_iter(found.into_iter().map(check));
        checks.sort();
        checks.dedup();
        checks
    }
}
