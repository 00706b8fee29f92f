//! Puts code in the place of intrinsics.

use crate::ir::*;

/// Adds an instruction to `code`, and gives its result.
pub fn add(
    function: &mut Function,
    code: &mut Vec<Instruction>,
    op: Op,
    operands: &[Operand],
    ty: Type,
) -> Operand {
    code.push(function.instruction(op, operands, &[ty]));
    code[code.len() - 1].results[0].into()
}

/// Lets `with` put code in the place of each intrinsic that has one operand, and give its result.
pub fn replace(
    function: &mut Function,
    mut with: impl FnMut(&mut Function, Intrinsic, Operand, &mut Vec<Instruction>) -> Option<Operand>,
) {
    let mut known = function.types.alongside(None);
    for block in Vec::from_iter(function.blocks.ids()) {
        let mut code = Vec::new();
        for it in std::mem::take(&mut function.blocks[block].instructions) {
            match (it.op, &it.operands[..]) {
                (Op::Intrinsic(op), &[axis])
                    if let Some(result) = with(function, op, axis, &mut code) =>
                {
                    known[it.results[0]] = Some(result);
                }
                _ => code.push(it),
            }
        }
        function.blocks[block].instructions = code;
    }
    // One result may be the operand of another.
    let replacement = |it: &Operand| *known.get(it.value()?)?;
    function
        .substitute(|value| std::iter::successors(replacement(&value.into()), replacement).last());
}
