//! Compiles in the values of the parameters that are marked `#[specialise]`.

use super::Launch;
use crate::guard::{Guard, Input};
use crate::ir::*;
use crate::passes::simplify::simplify;

/// A value that the kernel loads from one of those, and the numbers of a launch that it is made of.
type Load = (Value, Vec<Input>);

/// Replaces what the kernel loads from those, and gives the numbers that a launch must then have.
/// A load at an offset that varies stays, and so do those for which the guard has no room.
///
/// Values that decide something come first, one at a time. An enum's tag then leaves the other
/// variants' fields unused, whose bytes differ from launch to launch.
pub fn fix(module: &mut Module, launch: Launch) -> Vec<(Input, u64)> {
    let mut fixed: Vec<(Input, u64)> = Vec::new();
    loop {
        let loads = loads(module);
        if loads.is_empty() {
            return fixed;
        }
        let kernel = &mut module.functions[Module::KERNEL];
        let is_new = |input: &&Input| fixed.iter().all(|it| it.0 != **input);
        let fits = |it: &&Load| fixed.len() + it.1.iter().filter(is_new).count() <= Guard::VALUES;
        let deciding = kernel.reaching(
            |it| &it.operands[..usize::from(it.op == Op::Select)],
            |op| matches!(op, Op::Compare(_) | Op::Cast(_) | Op::Binary(_)),
        );
        let next = loads.iter().filter(fits).min_by_key(|it| !deciding[it.0]);
        let Some((_, inputs)) = next else {
            return fixed;
        };
        let words = Vec::from_iter(inputs.iter().map(|&it| (it, launch(it))));
        let bits = (words.iter()).rfold(0, |all, it| all << 64 | u128::from(it.1));
        let mut known = kernel.types.alongside(None);
        for &(value, _) in loads.iter().filter(|it| it.1 == *inputs) {
            let ty = kernel.types[value];
            known[value] = Some(Operand::Constant(ty, bits & ty.mask()));
        }
        kernel.substitute(|it| known[it]);
        simplify(kernel, &module.data);
        let new = Vec::from_iter(words.into_iter().filter(|it| !fixed.contains(it)));
        fixed.extend(new);
    }
}

/// Those whose values are used.
fn loads(module: &Module) -> Vec<Load> {
    let kernel = &module.functions[Module::KERNEL];
    let mut loads = Vec::new();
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
            let word = |offset| Input::Integer {
                parameter: id.index(),
                offset,
                bytes: bytes.min(8),
                signed: false,
            };
            let words = (offset..offset + bytes).step_by(8).map(word);
            loads.push((result, words.collect()));
        }
    }
    let mut is_used = kernel.types.alongside(false);
    (kernel.uses().filter_map(|it| it.value())).for_each(|it| is_used[it] = true);
    loads.retain(|it| is_used[it.0]);
    loads
}
