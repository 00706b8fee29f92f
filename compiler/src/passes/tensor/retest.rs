//! Tests again that a group is whole, where a branch has come between its test and an `.aligned` instruction.
//!
//! The library puts the two side by side. But LLVM hoists a test that both arms of a branch begin with,
//! and `rejoin` merges two, though what they guard may differ.

use crate::ir::*;
use crate::passes::uniformity::Level;

/// The group that has to run an operation together, and the test of that.
fn demand(op: Op) -> Option<(Level, Intrinsic)> {
    use Intrinsic::{LoadMatrices, Mma, StoreMatrices, WholeWarp, WholeWarpgroup};
    match op {
        Op::Intrinsic(Mma | LoadMatrices | StoreMatrices) => Some((Level::Warp, WholeWarp)),
        Op::Intrinsic(op) if op.feature() == Some(Feature::Wgmma) => {
            Some((Level::Warpgroup, WholeWarpgroup))
        }
        _ => None,
    }
}

/// The group that has to run an operation together, if it is `.aligned`.
pub(crate) fn aligned_to(op: Op) -> Option<Level> {
    Some(demand(op)?.0)
}

/// The messages for a warp and for a warpgroup. A kernel has to have them before it is tuned for any
/// launch, for the host to know them.
pub(crate) fn declare(module: &mut Module) -> [MessageId; 2] {
    ["32 lanes of a warp", "128 threads of a warpgroup"].map(|who| {
        let text = format!("all {who} have to make this call together, with the same tiles");
        let message = Message::fixed(text);
        let known = module.messages.iter().find(|it| *it.1 == message);
        let known = known.map(|it| it.0);
        known.unwrap_or_else(|| module.messages.push(message))
    })
}

/// Puts a test before each such instruction that does not follow one directly.
pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        if (module.functions[id].instructions()).all(|it| demand(it.op).is_none()) {
            continue;
        }
        let (messages, function) = (declare(module), &mut module.functions[id]);
        let mut pending = starts(function);
        while let Some((block, whole)) = pending.pop() {
            let mut instructions = function.blocks[block].instructions.iter().enumerate();
            let unmet = instructions
                .find_map(|(at, it)| Some((at, demand(it.op).filter(|it| it.0 < whole)?)));
            let Some((position, (level, test))) = unmet else {
                continue;
            };
            let message = messages[usize::from(level == Level::Warpgroup)];
            pending.push((insert(function, block, position, test, message), level));
        }
    }
}

/// Each block, and the largest group that has passed a test on the one edge to it.
fn starts(function: &Function) -> Vec<(BlockId, Level)> {
    let (flow, definitions) = (Flow::of(function), function.definitions());
    let passed = |id: BlockId| {
        let &[before] = &flow.predecessors[id][..] else {
            return None;
        };
        let block = &function.blocks[before];
        let condition = definitions[block.terminator.operands.first()?.value()?]?;
        let (Op::Compare(_), [result, Operand::Constant(..)]) =
            (condition.op, &condition.operands[..])
        else {
            return None;
        };
        let mut instructions = block.instructions.iter();
        let test = instructions.rfind(|it| it.results.first().copied() == result.value())?;
        super::whole_groups::tested(test)
    };
    let starts = flow.order.iter();
    Vec::from_iter(starts.map(|&id| (id, passed(id).unwrap_or(Level::Thread))))
}

/// Ends a block with a test at this position, and gives the block that has the rest.
fn insert(
    function: &mut Function,
    block: BlockId,
    position: usize,
    test: Intrinsic,
    message: MessageId,
) -> BlockId {
    let [rest, failed] = [(); 2].map(|()| function.add_block(&[]));
    let instructions = function.blocks[block].instructions.split_off(position);
    let at = instructions[0].at;
    let zeros = [Type::I32, Type::I64].map(|ty| Operand::Constant(ty, 0));
    let result = function.append(block, Op::Intrinsic(test), &zeros, Type::I32);
    let passes = function.append(
        block,
        Op::Compare(Compare::Ne),
        &[result, zeros[0]],
        Type::Bool,
    );
    let branch = Terminator::branch(passes, Edge::new(rest, []), Edge::new(failed, []));
    function.blocks[rest].terminator =
        std::mem::replace(&mut function.blocks[block].terminator, branch);
    function.blocks[rest].instructions = instructions;
    function.blocks[failed].terminator = Terminator {
        at,
        ..Terminator::new(Exit::Panic(message), Vec::new(), Vec::new())
    };
    rest
}
