//! The order of the passes about threads and memory.

use super::*;

/// Runs them all. It comes after the prover, since a check that stays lets threads leave.
pub fn run(module: &mut Module) {
    checked("rejoin", module, rejoin::run);
    checked("sums in flight", module, tensor::in_flight::guard_sums);
    checked("retest", module, tensor::retest::run);
    checked("whole groups", module, tensor::whole_groups::run);
    checked("widen", module, widen::run);
    checked("forward", module, forward::run);
    checked("zeroing", module, zeroing::run);
    checked("whole warps", module, whole_warps::run);
    checked("aligned barriers", module, aligned_barriers::run);
    checked("pin", module, pin::run);
    checked("simplify", module, simplify::run);
}
