//! What the host needs to know of a kernel's `ptx!`s.

use crate::Program;
use crate::ir::*;
use std::collections::BTreeSet;

impl Program {
    /// Where each `ptx!` that the kernel reaches is, and whether the CPU has a version of it.
    pub fn inline_ptx(&self) -> impl Iterator<Item = (&Location, bool)> {
        let module = self.module();
        let instructions = module.functions.values().flat_map(Function::instructions);
        let reached = BTreeSet::from_iter(instructions.filter_map(|it| match it.op {
            Op::Assembly(id) | Op::PureAssembly(id) => Some(id),
            _ => None,
        }));
        let reached = reached.into_iter().map(|id| &module.assembly[id]);
        reached.map(|it| (&it.at, it.on_cpu))
    }

    /// The last `ptx!` that starts by this `line` of the kernel's `ptx`.
    /// The text of each starts with a numbered comment, by which the assembler's errors are traced back.
    pub fn inline_ptx_at(&self, ptx: &str, line: usize) -> Option<&Location> {
        let id = Assembly::last_in(ptx.lines().take(line))?;
        Some(&self.module().assembly.get(id)?.at)
    }
}
