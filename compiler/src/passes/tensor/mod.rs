//! The passes for kernels that use tiles and tensor cores. `docs/tensor.md` describes them.

pub mod in_flight;
pub mod lane_addresses;
pub mod once;
pub mod proxy_fences;
pub mod registers;
pub mod retest;
pub mod warp_index;
pub mod whole_groups;

use crate::ir::*;

/// Whether any function has an intrinsic that is wanted.
pub(crate) fn has(module: &Module, wanted: impl Fn(Intrinsic) -> bool) -> bool {
    let mut instructions = module.functions.values().flat_map(Function::instructions);
    instructions.any(|it| matches!(it.op, Op::Intrinsic(op) if wanted(op)))
}

/// Whether a kernel has tiles or fragments, or anything else that needs its threads in whole groups.
pub(crate) fn is_used(module: &Module) -> bool {
    use Intrinsic::{NamedArrive, NamedBarrier, TakeSite, WholeWarp, WholeWarpgroup};
    has(module, |op| {
        op.feature().is_some_and(|it| it != Feature::Clusters)
            || matches!(
                op,
                TakeSite | WholeWarp | WholeWarpgroup | NamedBarrier | NamedArrive
            )
    })
}
