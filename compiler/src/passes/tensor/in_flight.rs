//! Makes a `wgmma` finish at once if its sums could be touched before they are waited for.
//!
//! Rust's types keep the user from reading them. But they must not even be moved through memory, as they
//! are when a pending product is passed to a function that is not inlined.

use crate::ir::*;

fn is_product(op: Op) -> bool {
    matches!(
        op,
        Op::Intrinsic(Intrinsic::Wgmma | Intrinsic::WgmmaFromRegisters)
    )
}

/// Follows each such product with a wait.
pub fn run(module: &mut Module) {
    for function in module.functions.values_mut() {
        // The library holds the sums straight after each wait.
        let is_harmless = |op| {
            is_product(op) || matches!(op, Op::Intrinsic(Intrinsic::Hold) | Op::Cast(Cast::Bits))
        };
        let is_touched = function.reaching(
            |it| {
                if is_harmless(it.op) {
                    &[]
                } else {
                    &it.operands
                }
            },
            |op| op == Op::Cast(Cast::Bits),
        );
        for id in function.blocks.ids() {
            let mut code = Vec::new();
            for mut it in std::mem::take(&mut function.blocks[id].instructions) {
                if !is_product(it.op) || !it.results.iter().any(|&result| is_touched[result]) {
                    code.push(it);
                    continue;
                }
                let early = it
                    .results
                    .iter()
                    .map(|&sum| function.types.push(function.types[sum]));
                let early = Vec::from_iter(early);
                let hold = Instruction {
                    op: Op::Intrinsic(Intrinsic::Hold),
                    operands: early.iter().map(|&it| it.into()).collect(),
                    results: std::mem::replace(&mut it.results, early),
                    at: it.at,
                };
                code.push(it);
                for op in [Intrinsic::WgmmaCommit, Intrinsic::WgmmaWait] {
                    code.push(function.instruction(
                        Op::Intrinsic(op),
                        &[Operand::Constant(Type::I32, 0)],
                        &[],
                    ));
                }
                code.push(hold);
            }
            function.blocks[id].instructions = code;
        }
    }
}
