//! Compiles in the values of the parameters that are marked `#[specialise]`.

use super::Launch;
use crate::guard::{Guard, Input};
use crate::ir::*;

/// Replaces what the kernel loads from those, and gives the numbers that a launch must then have.
/// A load at an offset that varies stays, and so do those for which the guard has no room.
pub fn fix(module: &mut Module, launch: Launch) -> Vec<(Input, u64)> {
    let kernel = &mut module.functions[Module::KERNEL];
    let (mut known, mut fixed) = (kernel.types.alongside(None), Vec::new());
    for load in kernel.instructions() {
        let (Op::Load(_), &[Operand::Address(Symbol::Parameter(id), start)]) =
            (load.op, &load.operands[..])
        else {
            continue;
        };
        let parameter = &module.parameters[id];
        let (Passing::Bytes { size, .. }, true) = (parameter.passing, parameter.specialised) else {
            continue;
        };
        for (position, &result) in load.results.iter().enumerate() {
            let ty = kernel.types[result];
            let bytes = ty.bytes() as usize;
            let offset = usize::try_from(start).map_or(usize::MAX, |it| it + position * bytes);
            if ty == Type::Ptr || offset.saturating_add(bytes) as u64 > size {
                continue;
            }
            let words = (offset..offset + bytes).step_by(8).map(|offset| {
                let input = Input::Integer {
                    parameter: id.index(),
                    offset,
                    bytes: bytes.min(8),
                    signed: false,
                };
                (input, launch(input))
            });
            let words = Vec::from_iter(words);
            let new = Vec::from_iter(words.iter().filter(|it| !fixed.contains(*it)));
            if fixed.len() + new.len() <= Guard::VALUES {
                fixed.extend(new);
                let bits = words
                    .iter()
                    .rfold(0, |all, it| all << 64 | u128::from(it.1));
                known[result] = Some(Operand::Constant(ty, bits & ty.mask()));
            }
        }
    }
    for operand in kernel.uses_mut() {
        *operand = operand.value().and_then(|it| known[it]).unwrap_or(*operand);
    }
    fixed
}
