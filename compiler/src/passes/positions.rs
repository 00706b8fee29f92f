//! Says where a thread is, for a launch of a grid or for one `over` an extent.
//!
//! In the second kind the extent is one more parameter, and threads beyond it return at once. The
//! host shapes the block as [`over`](crate::over) says, so all else follows from that shape, and
//! folds away in a variant.

use super::expand::{add, replace};
use crate::ir::*;
use std::collections::HashMap;

/// The first of each kind is along `x`.
type Triple = [Operand; 3];

/// The number of threads in the grid becomes the product that it is, and that of blocks in a cluster a constant.
pub fn in_grid(module: &mut Module, cluster: u32) {
    for function in module.functions.values_mut() {
        replace(function, |function, op, axis, code| {
            match op {
                Intrinsic::Asked => return Some(axis),
                Intrinsic::ClusterSize => return Some(word(cluster)),
                _ => {}
            }
            (op == Intrinsic::GlobalSize).then(|| {
                let sizes = [Intrinsic::GridSize, Intrinsic::BlockSize].map(|op| {
                    let size = add(function, code, Op::Intrinsic(op), &[axis], Type::I32);
                    add(function, code, WIDEN, &[size], Type::I64)
                });
                add(function, code, Op::Binary(Binary::Mul), &sizes, Type::I64)
            })
        });
    }
}

/// Makes the kernel run once for each position of an extent. It has been pruned, and is of no use if it
/// has any [`cooperation`].
pub fn over_extent(module: &mut Module) {
    let parameter = module.parameters.push(Parameter {
        name: "extent".into(),
        passing: Passing::Bytes { size: 24, align: 8 },
        element: None,
        specialised: false,
        aligned: false,
    });
    module.is_over = true;
    let graph = CallGraph::of(module);
    // These are given the extent.
    let mut is_told = module.functions.alongside(false);
    loop {
        let needs_it = |&&id: &&FunctionId| {
            let function = &module.functions[id];
            let asks = |it: &Instruction| it.op == Op::Intrinsic(Intrinsic::GlobalSize);
            !is_told[id]
                && (function.instructions().any(asks) || function.callees().any(|it| is_told[it]))
        };
        let Some(&id) = graph.order.iter().find(needs_it) else {
            break;
        };
        is_told[id] = true;
    }
    for &id in &graph.order {
        let function = &mut module.functions[id];
        let mut start = Vec::new();
        let extent = match id {
            Module::KERNEL => load_extent(function, &mut start, parameter),
            _ if is_told[id] => [(); 3].map(|()| {
                let parameter = function.types.push(Type::I64);
                function.blocks[Function::ENTRY].parameters.push(parameter);
                parameter.into()
            }),
            _ => [Operand::Constant(Type::I64, 0); 3],
        };
        replace(function, |function, op, axis, code| {
            let all = match op {
                Intrinsic::BlockIndex => unswapped(function, code),
                Intrinsic::GlobalSize => extent,
                _ => return None,
            };
            Some(along(function, code, all, axis))
        });
        let instructions = (function.blocks.values_mut()).flat_map(|it| &mut it.instructions);
        for call in instructions.filter(|it| matches!(it.op, Op::Call(to) if is_told[to])) {
            call.operands.extend(extent);
        }
        if id == Module::KERNEL {
            keep_within(function, start, extent);
            super::simplify::simplify(function, &module.data);
            reuse_position(function);
        }
    }
}

/// The first barrier or warp call, or else use of shared memory, or else question about the blocks.
pub fn cooperation(module: &Module) -> Option<(&'static str, Option<LocationId>)> {
    let instructions = || module.functions.values().flat_map(Function::instructions);
    let wait = instructions().find_map(|it| match it.op {
        Op::Intrinsic(op) => match op.effects().waits? {
            Group::Warp | Group::Warpgroup => Some(("makes a warp call", it.at)),
            _ => Some(("has a barrier", it.at)),
        },
        _ => None,
    });
    let is_shared = |it: &Operand| matches!(it, Operand::Address(Symbol::Shared(_), _));
    let access = instructions().find(|it| it.operands.iter().any(is_shared));
    let shared = ("has shared memory", access.and_then(|it| it.at));
    let question = instructions().find(|it| it.op == Op::Intrinsic(Intrinsic::Asked));
    let asks =
        "asks about its block or lane, where only `global_idx` and `global_dim` have a meaning";
    wait.or((!module.shared.is_empty()).then_some(shared))
        .or(question.map(|it| (asks, it.at)))
}

const WIDEN: Op = Op::Cast(Cast::ZeroExtend);

fn word(number: u32) -> Operand {
    Operand::integer(Type::I32, number)
}

fn registers(function: &mut Function, code: &mut Vec<Instruction>, op: Intrinsic) -> Triple {
    [0, 1, 2].map(|axis| add(function, code, Op::Intrinsic(op), &[word(axis)], Type::I32))
}

fn choose(
    function: &mut Function,
    code: &mut Vec<Instruction>,
    (compare, a, b): (Compare, Operand, Operand),
    then: Operand,
    otherwise: Operand,
) -> Operand {
    let holds = add(function, code, Op::Compare(compare), &[a, b], Type::Bool);
    let ty = function.type_of(then);
    add(function, code, Op::Select, &[holds, then, otherwise], ty)
}

fn along(
    function: &mut Function,
    code: &mut Vec<Instruction>,
    [x, y, z]: Triple,
    axis: Operand,
) -> Operand {
    let later = choose(function, code, (Compare::Eq, axis, word(1)), y, z);
    choose(function, code, (Compare::Eq, axis, word(0)), x, later)
}

/// The block's index, in the extent's order of axes.
fn unswapped(function: &mut Function, code: &mut Vec<Instruction>) -> Triple {
    let block @ [width, height, depth] = registers(function, code, Intrinsic::BlockSize);
    let [x, y, z] = registers(function, code, Intrinsic::BlockIndex);
    let mut pick = |test, then, otherwise| choose(function, code, test, then, otherwise);
    let is_tall = (Compare::ULt, width, height);
    let is_deep = (Compare::ULt, pick(is_tall, height, width), depth);
    let (first, second) = (pick(is_tall, y, x), pick(is_tall, x, y));
    let all = [
        pick(is_deep, z, first),
        pick(is_deep, y, second),
        pick(is_deep, x, z),
    ];
    [0, 1, 2].map(|axis| pick((Compare::Eq, block[axis], word(1)), word(0), all[axis]))
}

fn load_extent(function: &mut Function, code: &mut Vec<Instruction>, id: ParameterId) -> Triple {
    let block = registers(function, code, Intrinsic::BlockSize);
    [0, 1, 2].map(|axis| {
        let address = Operand::Address(Symbol::Parameter(id), 8 * axis as i64);
        let length = add(function, code, Op::Load(8), &[address], Type::I64);
        let (is_flat, one) = (
            (Compare::Eq, block[axis], word(1)),
            Operand::integer(Type::I64, 1),
        );
        choose(function, code, is_flat, one, length)
    })
}

/// Starts the kernel with `code`, and with a return for the threads that have no position.
fn keep_within(function: &mut Function, mut code: Vec<Instruction>, extent: Triple) {
    let factors = [
        unswapped(function, &mut code),
        registers(function, &mut code, Intrinsic::BlockSize),
        registers(function, &mut code, Intrinsic::ThreadIndex),
    ];
    let mut is_within = Operand::from(true);
    for axis in 0..3 {
        let mut add = |op, operands: &[Operand], ty| add(function, &mut code, op, operands, ty);
        let [block, size, thread] = factors.map(|it| add(WIDEN, &[it[axis]], Type::I64));
        let first = add(Op::Binary(Binary::Mul), &[block, size], Type::I64);
        let index = add(Op::Binary(Binary::Add), &[first, thread], Type::I64);
        let fits = add(
            Op::Compare(Compare::ULt),
            &[index, extent[axis]],
            Type::Bool,
        );
        is_within = add(Op::Binary(Binary::And), &[is_within, fits], Type::Bool);
    }
    let (body, end) = (
        function.split_off_body(Function::ENTRY),
        function.add_block(&[]),
    );
    function.blocks[end].terminator = Terminator::new(Exit::Return, Vec::new(), Vec::new());
    let entry = &mut function.blocks[Function::ENTRY];
    entry.instructions = code;
    entry.terminator = Terminator::branch(is_within, Edge::new(body, []), Edge::new(end, []));
}

/// Has the body use the position that the first block has worked out. The test there is then known to
/// be of an index, and is narrowed with it.
fn reuse_position(function: &mut Function) {
    use Intrinsic::{BlockIndex, BlockSize, ThreadIndex};
    let (mut first, mut same) = (HashMap::new(), function.types.alongside(None));
    for id in Flow::order(function) {
        for it in &function.blocks[id].instructions {
            let commutes = matches!(it.op, Op::Binary(Binary::Add | Binary::Mul));
            let is_part = commutes
                || matches!(it.op, Op::Intrinsic(BlockIndex | BlockSize | ThreadIndex))
                || matches!(it.op, Op::Compare(_) | Op::Select | WIDEN);
            let (true, &[result]) = (is_part, &it.results[..]) else {
                continue;
            };
            let known = |&it: &Operand| it.value().and_then(|it| same[it]).unwrap_or(it);
            let key = (
                it.op,
                Vec::from_iter(it.operands.iter().map(known)),
                function.types[result],
            );
            same[result] = first.get(&key).copied();
            if id == Function::ENTRY && same[result].is_none() {
                let reversed = (key.0, Vec::from_iter(key.1.iter().rev().copied()), key.2);
                let keys = [key].into_iter().chain(commutes.then_some(reversed));
                first.extend(keys.map(|key| (key, Operand::Value(result))));
            }
        }
    }
    function.substitute(|value| same[value]);
}
