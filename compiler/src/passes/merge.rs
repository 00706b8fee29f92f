//! Joins checks that have no effect between them into one test, so that the loads which they guard
//! can all be in flight at once. The cold path makes the tests again, in order.

use super::dead::written_slot;
use super::simplify::simplify;
use crate::ir::*;
use std::collections::HashSet;

/// The most checks in one test.
const CHECKS: usize = 16;

/// Joins the checks of every function.
pub fn run(module: &mut Module) {
    for function in module.functions.values_mut() {
        if function.blocks.is_empty() {
            continue;
        }
        let flow = Flow::of(function);
        for &head in &flow.order {
            merge_from(function, &flow, &module.parameters, head);
        }
        simplify(function, &module.data);
    }
}

/// A branch with one edge that leads straight to a panic.
struct Check {
    terminator: Terminator,
    /// The position of the other edge.
    passing: usize,
    /// The values that the test and the panic use.
    uses: Vec<Value>,
    /// Whether the way to the panic reads memory.
    reads: bool,
}

impl Check {
    fn ending(function: &Function, block: BlockId) -> Option<Check> {
        let terminator = &function.blocks[block].terminator;
        (0..2)
            .filter(|_| terminator.exit == Exit::Branch)
            .find_map(|passing| {
                let failing = &terminator.edges[1 - passing];
                let mut uses = [&terminator.operands[..], &failing.arguments].concat();
                let mut block = &function.blocks[failing.to];
                let mut reads = false;
                for _ in 0..4 {
                    reads |= block.instructions.iter().any(|it| it.op.effects().reads);
                    uses.extend(block.uses());
                    match block.terminator.exit {
                        Exit::Jump => block = &function.blocks[block.terminator.edges[0].to],
                        Exit::Panic(_) => {
                            let uses = uses.iter().filter_map(|it| it.value()).collect();
                            let terminator = terminator.clone();
                            return Some(Check {
                                terminator,
                                passing,
                                uses,
                                reads,
                            });
                        }
                        _ => break,
                    }
                }
                None
            })
    }

    fn onward(&self) -> &Edge {
        &self.terminator.edges[self.passing]
    }

    fn failing(&self) -> &Edge {
        &self.terminator.edges[1 - self.passing]
    }

    /// A new test of whether it fails, among the instructions of `head`. Given one test for the
    /// joint branch and the cold path, NVRTC would work out both it and its opposite on the hot one.
    fn fails(&self, function: &mut Function, head: BlockId) -> Instruction {
        use Compare::{SLe, SLt, ULe, ULt};
        let condition = self.terminator.operands[0];
        let mut instructions = function.blocks[head].instructions.iter();
        let test = instructions.rfind(|it| it.results.iter().any(|&it| condition == it.into()));
        let (op, operands) = match (self.passing, test.map(|it| (it.op, &it.operands[..]))) {
            (0, Some((Op::Compare(ULt), &[a, b]))) => (Op::Compare(ULe), [b, a]),
            (0, Some((Op::Compare(SLt), &[a, b]))) => (Op::Compare(SLe), [b, a]),
            (1, Some((op @ Op::Compare(_), &[a, b]))) => (op, [a, b]),
            (passing, _) => (Op::Binary(Binary::Xor), [condition, (passing == 0).into()]),
        };
        function.instruction(op, &operands, &[Type::Bool])
    }

    /// Another branch on its line.
    fn again(&self, condition: Operand, then: Edge, otherwise: Edge) -> Terminator {
        Terminator {
            at: self.terminator.at,
            ..Terminator::branch(condition, then, otherwise)
        }
    }
}

/// What does the same as an instruction where that is defined, and is harmless anywhere else.
pub(super) fn harmless(
    instruction: &Instruction,
    parameters: &Table<ParameterId, Parameter>,
) -> Option<Op> {
    use Binary::*;
    let op = instruction.op;
    match (op, &instruction.operands[..]) {
        (Op::Binary(AddExact), _) => Some(Op::Binary(Add)),
        (Op::Binary(SubExact), _) => Some(Op::Binary(Sub)),
        (Op::Binary(MulExact), _) => Some(Op::Binary(Mul)),
        (Op::Binary(UDiv | URem | SDiv | SRem), &[_, by]) => {
            matches!(by, Operand::Constant(ty, bits) if ty.signed(bits) > 0).then_some(op)
        }
        (Op::Load(_), &[Operand::Address(Symbol::Parameter(id), _)]) => {
            matches!(parameters[id].passing, Passing::Bytes { .. }).then_some(op)
        }
        // C++ does not allow even the address of an element that is out of bounds.
        (Op::Offset(_) | Op::PureAssembly(_), _) => None,
        _ => (!op.effects().reads).then_some(op),
    }
}

/// Moves to `early` those of `held` that `uses` come from, unless one of them cannot run early.
fn hoist(
    held: &mut Vec<Instruction>,
    uses: &[Value],
    parameters: &Table<ParameterId, Parameter>,
) -> Option<Vec<Instruction>> {
    let mut needed: HashSet<Value> = uses.iter().copied().collect();
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for instruction in held.iter().rev() {
        if instruction.results.iter().any(|it| needed.contains(it)) {
            let op = harmless(instruction, parameters)?;
            needed.extend(instruction.operands.iter().filter_map(|it| it.value()));
            early.push(Instruction {
                op,
                ..instruction.clone()
            });
        } else {
            late.push(instruction.clone());
        }
    }
    *held = late.into_iter().rev().collect();
    Some(early.into_iter().rev().collect())
}

fn merge_from(
    function: &mut Function,
    flow: &Flow,
    parameters: &Table<ParameterId, Parameter>,
    head: BlockId,
) {
    let mut checks = Vec::from_iter(Check::ending(function, head));
    let mut held = Vec::new();
    while let Some(next) = checks.last().map(|it| it.onward().to)
        && checks.len() < CHECKS
        && let block = &function.blocks[next]
        && flow
            .predecessors
            .get(next)
            .is_some_and(|all| all.len() == 1)
        && block.parameters.is_empty()
        && let Some(check) = Check::ending(function, next)
        && let mut all = [&held[..], &block.instructions].concat()
        // Nothing sees a write to a local once the thread has panicked.
        && let can_wait = (|it: &Instruction| written_slot(it).is_some() && !check.reads)
        && all.iter().all(|it| !it.op.effects().pinned || can_wait(it))
        && let Some(early) = hoist(&mut all, &check.uses, parameters)
    {
        function.blocks[next] = Block::default();
        function.blocks[head].instructions.extend(early);
        checks.push(check);
        held = all;
    }
    let [first, .., last] = &checks[..] else {
        return;
    };
    let (mut any_fails, mut repeats) = (false.into(), Vec::new());
    for check in &checks {
        let test = check.fails(function, head);
        let operands = [any_fails, test.results[0].into()];
        repeats.push(function.instruction(test.op, &test.operands, &[Type::Bool]));
        function.blocks[head].instructions.push(test);
        any_fails = function.append(head, Op::Binary(Binary::Or), &operands, Type::Bool);
    }
    let mut add_block = |instructions, terminator| {
        let parameters = Vec::new();
        Edge::new(
            function.blocks.push(Block {
                parameters,
                instructions,
                terminator,
            }),
            [],
        )
    };
    let hot = add_block(held, Terminator::jump(last.onward().clone()));
    let mut cold = last.failing().clone();
    for (check, test) in checks.iter().zip(repeats).rev().skip(1) {
        let again = check.again(test.results[0].into(), check.failing().clone(), cold);
        cold = add_block(vec![test], again);
    }
    function.blocks[head].terminator = first.again(any_fails, cold, hot);
}
