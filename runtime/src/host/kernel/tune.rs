//! Specialising a kernel's program on one launch.

use super::{Kernel, Numbers, sample};
use crate::base::stack::with_deep_stack;
use crate::compile::nvrtc::Target;
use crate::host::launch::limits;
use crate::{Compiled, Result};
use chevrons_compiler::Program;
use chevrons_compiler::guard::{Fit, Guard, Input};
use chevrons_compiler::ir::Module;
use std::cell::RefCell;

/// A variant that has not been compiled.
pub(crate) struct Tuned<Code = String> {
    /// Its source, or whatever else was made of its module.
    pub code: Code,
    pub guard: Guard,
    /// The text of a [`Sample`](super::Sample) that leads to the same variant.
    pub launch: String,
}

impl<Code: Send> Tuned<Code> {
    pub fn with(
        program: &Program,
        numbers: Numbers<'_>,
        make: impl Fn(&Module) -> Code + Sync,
    ) -> Self {
        with_deep_stack(&|| {
            let inputs = RefCell::new(Vec::new());
            let (module, guard) = program.tune(Some(&|input| {
                inputs.borrow_mut().push(input);
                numbers.read(input)
            }));
            Tuned {
                code: make(&module),
                guard,
                launch: sample::describe(numbers, &inputs.borrow()),
            }
        })
    }

    /// Whether nothing would be gained by specialising on this launch too.
    pub fn suits(&self, numbers: Numbers<'_>) -> bool {
        numbers.fit(&self.guard) == Fit::Tight
    }
}

impl Tuned {
    pub fn new(program: &Program, numbers: Numbers<'_>) -> Tuned {
        Tuned::with(program, numbers, |module| program.source(module))
    }
}

impl Kernel {
    /// Whether it is ever specialised. A grid barrier's limit on the grid is asked for ahead of a
    /// launch and has to hold for it, so a kernel with one is not.
    pub(crate) fn has_variants(&self) -> Result<bool> {
        Ok(self.definition.foreign.is_none() && !self.program()?.needs.cooperative)
    }

    /// The variants that a new process would make for these launches, given room for all.
    pub(crate) fn variants_for<'a, Code: Send>(
        &self,
        launches: impl Iterator<Item = Numbers<'a>>,
        make: impl Fn(&Program, &Module) -> Code + Sync,
    ) -> Result<Vec<Tuned<Code>>> {
        let (program, mut variants) = (self.program()?, Vec::<Tuned<Code>>::new());
        if !self.has_variants()? {
            return Ok(variants);
        }
        for numbers in launches.filter(|it| limits::is_ordinary(it.shape)) {
            if !variants.iter().any(|it| it.suits(numbers)) {
                variants.push(Tuned::with(program, numbers, |module| {
                    make(program, module)
                }));
            }
        }
        Ok(variants)
    }

    /// For benchmarks and tests: the general version without its checked copy, unless the launch
    /// whose numbers `read` gives would take that one.
    #[doc(hidden)]
    pub fn __compile_quick(
        &self,
        architecture: &str,
        read: Option<&dyn Fn(Input) -> u64>,
    ) -> Result<Compiled> {
        let mut source = self.general_source()?.to_owned();
        if let Some(guard) = &self.program()?.general().guard
            && read.is_none_or(|read| {
                guard.fit(&Vec::from_iter(guard.inputs.iter().map(|&it| read(it)))) != Fit::Wrong
            })
        {
            source = source.replace("chevrons::is_quick(launch)", "true");
        }
        let output = self.compile_source(Some(&source), Target::Named(architecture.parse()?))?;
        Ok(output.compiled)
    }

    /// For benchmarks: the source and code of the variant for a launch whose numbers `read` gives.
    #[doc(hidden)]
    pub fn __compile_variant(
        &self,
        architecture: &str,
        read: &(dyn Fn(Input) -> u64 + Sync),
    ) -> Result<(String, Compiled)> {
        let program = self.program()?;
        let source = with_deep_stack(&|| program.source(&program.tune(Some(read)).0));
        let output = self.compile_source(Some(&source), Target::Named(architecture.parse()?))?;
        Ok((source, output.compiled))
    }

    /// The variant for the first launch in a plan, for the benchmarks.
    #[doc(hidden)]
    pub fn __compile_planned(plan: &crate::Plan, architecture: &str) -> Result<Option<Compiled>> {
        let Some(kernel) = plan.kernels().next() else {
            return Ok(None);
        };
        let variants = kernel.variants_for(plan.launches_of(kernel).take(1), Program::source)?;
        let (source, target) = (
            variants.first().map(|it| &*it.code),
            Target::Named(architecture.parse()?),
        );
        Ok(Some(kernel.compile_source(source, target)?.compiled))
    }
}
