//! Makes a recursion that outgrows its stack a panic. On a GPU it would kill the context.
//!
//! Only `ptxas` knows the size of a frame, so each recursive function measures how far the stack
//! has come since the outermost one began; the locals of its callers are no part of that. It also
//! counts the calls, in case they have become a loop.

use crate::ir::*;

/// No frame is smaller, so a recursion that would fit is never stopped by the count.
const SMALLEST_FRAME: u32 = 8;

/// Bounds the stack that recursion takes to about `bytes`, and says whether there is any.
pub fn run(module: &mut Module, bytes: u32) -> bool {
    let graph = CallGraph::of(module);
    // These are given where the recursion began, and its depth. That is 0 until it has begun.
    let mut is_told = graph.recursive.clone();
    for &id in &graph.order {
        is_told[id] |= module.functions[id].callees().any(|callee| is_told[callee]);
    }
    if !is_told[Module::KERNEL] {
        return false;
    }
    let text = format!("the recursion has overflowed its stack of {bytes} bytes");
    let message = module.messages.push(Message::fixed(text));
    for &id in graph.order.iter().filter(|&&id| is_told[id]) {
        let function = &mut module.functions[id];
        let mut told = match id {
            Module::KERNEL => [Operand::Constant(Type::I32, 0); 2],
            _ => [(); 2].map(|()| {
                let parameter = function.types.push(Type::I32);
                function.blocks[Function::ENTRY].parameters.push(parameter);
                parameter.into()
            }),
        };
        if graph.recursive[id] {
            told = check(function, told, bytes, message);
        }
        for call in function
            .blocks
            .values_mut()
            .flat_map(|it| &mut it.instructions)
        {
            if matches!(call.op, Op::Call(callee) if is_told[callee]) {
                call.operands.extend(told);
            }
        }
    }
    true
}

/// Puts the test before all else, and gives the start and the depth for the function's own calls.
fn check(
    function: &mut Function,
    [start, depth]: [Operand; 2],
    bytes: u32,
    message: MessageId,
) -> [Operand; 2] {
    let calls = function
        .instructions()
        .filter(|it| matches!(it.op, Op::Call(_)));
    let at = calls.filter_map(|it| it.at).next();
    let body = function.split_off_body(Function::ENTRY);
    let overflow = function.add_block(&[]);
    let word = |number: u32| Operand::integer(Type::I32, number);
    let mut add = |op, operands: &[Operand], ty| function.append(Function::ENTRY, op, operands, ty);
    let here = add(Op::Intrinsic(Intrinsic::StackPosition), &[], Type::I32);
    let is_outermost = add(Op::Compare(Compare::Eq), &[depth, word(0)], Type::Bool);
    let start = add(Op::Select, &[is_outermost, here, start], Type::I32);
    let mut binary = |op, a, b| add(Op::Binary(op), &[a, b], Type::I32);
    // The stack may grow either way.
    let (down, up) = (
        binary(Binary::Sub, start, here),
        binary(Binary::Sub, here, start),
    );
    let (used, deeper) = (
        binary(Binary::UMin, down, up),
        binary(Binary::Add, depth, word(SMALLEST_FRAME)),
    );
    let most = binary(Binary::UMax, used, deeper);
    let fits = add(Op::Compare(Compare::ULe), &[most, word(bytes)], Type::Bool);
    function.blocks[Function::ENTRY].terminator =
        Terminator::branch(fits, Edge::new(body, []), Edge::new(overflow, []));
    function.blocks[overflow].terminator = Terminator {
        at,
        ..Terminator::new(Exit::Panic(message), Vec::new(), Vec::new())
    };
    [start, deeper]
}
