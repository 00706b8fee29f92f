//! Removes the checks that cannot fail, and narrows index arithmetic.
//!
//! With no launch at hand, only what holds for all is used. With one, any inequality that holds for
//! it may be used, and goes into the guard that later launches must pass.

mod arithmetic;
mod conditions;
mod edges;
mod expected;
mod fits;
mod induction;
mod inputs;
mod joins;
mod loops;
mod narrow;
mod neighbours;
mod prover;
mod solver;
mod steps;
mod survey;
mod values;
mod walk;

use super::simplify::simplify;
use crate::guard::{Guard, Input};
use crate::ir::*;
use prover::{Prover, Stake};
use solver::{Given, Solver};

/// Gives the zero-extended bits of each of a launch's numbers.
pub type Launch<'a> = &'a dyn Fn(Input) -> u64;

/// The walks that may guess about loops.
const TRIES: usize = 4;

/// The changes that have been proved right, each with its premises.
struct Plan {
    /// The way that a block's branch always goes.
    outcomes: Table<BlockId, Option<(bool, Given)>>,
    /// The values to compute in `i32`, and by what operation if they are not parameters.
    narrow: Table<Value, Option<(Option<Op>, Given)>>,
    /// The variables that end a loop, and whose step is not a constant.
    strided: Vec<Value>,
    /// The buffers that NVRTC is to know are aligned.
    aligned: Table<ParameterId, Option<Given>>,
}

/// The numbers that premises have to hold for.
#[derive(Clone, Copy)]
enum Aim<'a> {
    Every,
    Launch(Launch<'a>),
    /// See [`expected`].
    Expected,
}

impl Aim<'_> {
    fn number(self, input: Input, module: &Module) -> Option<u64> {
        match self {
            Aim::Every => None,
            Aim::Launch(read) => Some(read(input)),
            Aim::Expected => Some(expected::number(input, module)),
        }
    }

    /// Only threads that work together gain much from a known shape, and those that have an extent.
    fn shape(self, module: &Module) -> Option<[u32; 3]> {
        let shape = match self {
            Aim::Every => None,
            Aim::Launch(read) => Some([0, 1, 2].map(|axis| read(Input::Block(axis)) as u32)),
            Aim::Expected => expected::shape(module),
        };
        let waits = || CallGraph::of(module).effects[Module::KERNEL].waits;
        shape.filter(|_| module.is_over || !module.shared.is_empty() || waits().is_some())
    }
}

/// Specialises the kernel for launches like this one, or else for all, and gives what it assumes.
/// It may set [`Module::block`]. The functions that the kernel calls keep their checks.
pub fn run(module: &mut Module, launch: Option<Launch>) -> Guard {
    aim_at(module, launch.map_or(Aim::Every, Aim::Launch))
}

/// Specialises it for the launches that it seems to be written for.
pub fn run_as_expected(module: &mut Module) -> Guard {
    aim_at(module, Aim::Expected)
}

fn aim_at(module: &mut Module, aim: Aim) -> Guard {
    let shape = aim.shape(module);
    module.block = shape;
    if let Some(shape) = shape {
        module
            .functions
            .values_mut()
            .for_each(|it| fix_shape(it, shape));
    }
    let fixed = match aim {
        Aim::Launch(read) => values::fix(module, read),
        Aim::Every | Aim::Expected => Vec::new(),
    };
    super::simplify::run(module);
    let proved = specialise(module, aim).or_else(|| specialise(module, Aim::Every));
    let mut guard = proved.expect("with no launch there are no premises");
    for (axis, size) in shape.into_iter().flatten().enumerate() {
        guard.require(Input::Block(axis), size.into());
    }
    for (input, bits) in fixed {
        guard.require(input, bits.into());
    }
    guard
}

fn fix_shape(function: &mut Function, shape: [u32; 3]) {
    let mut known = function.types.alongside(None);
    for instruction in function.instructions() {
        let number = match (instruction.op, inputs::axis(&instruction.operands)) {
            (Op::Intrinsic(Intrinsic::BlockSize), Some(axis)) => shape[axis],
            (Op::Intrinsic(Intrinsic::ThreadIndex), Some(axis)) if shape[axis] == 1 => 0,
            _ => continue,
        };
        known[instruction.results[0]] = Some(Operand::integer(Type::I32, number));
    }
    function.substitute(|it| known[it]);
}

/// It changes nothing if the guard would be too much to test at each launch.
fn specialise(module: &mut Module, aim: Aim) -> Option<Guard> {
    let (
        plan,
        Solver {
            atoms, premises, ..
        },
    ) = plan(module, aim);
    let mut kernel = module.functions[Module::KERNEL].clone();
    let mut proofs = Vec::new();
    for (block, outcome) in plan.outcomes.iter() {
        if let Some((outcome, given)) = *outcome {
            kernel.blocks[block].terminator.operands[0] = outcome.into();
            proofs.push(given);
        }
    }
    // What only those checks used needs no narrowing, and so no premises.
    simplify(&mut kernel, &module.data);
    let values = kernel.blocks.values().flat_map(Block::definitions);
    let narrowing = values.filter_map(|it| Some(plan.narrow[it]?.1));
    let tuning = narrowing.chain(plan.aligned.values().flatten().copied());
    let Some(guard) = premises.guard(&atoms, tuning.chain(proofs.clone()).collect()) else {
        let guard = premises.guard(&atoms, proofs)?;
        module.functions[Module::KERNEL] = kernel;
        return Some(guard);
    };
    narrow::rewrite(&mut kernel, |value| plan.narrow[value].map(|it| it.0));
    simplify(&mut kernel, &module.data);
    module.functions[Module::KERNEL] = kernel;
    for (parameter, given) in module.parameters.values_mut().zip(plan.aligned.values()) {
        parameter.aligned = given.is_some();
    }
    Some(guard)
}

fn plan(module: &Module, aim: Aim) -> (Plan, Solver) {
    let function = &module.functions[Module::KERNEL];
    let (survey, mut guesses) = (survey::Survey::of(function), loops::Guesses::default());
    let mut tries = 0;
    loop {
        let mut prover = Prover {
            module,
            function,
            survey: &survey,
            aim,
            block: Function::ENTRY,
            solver: Solver::default(),
            given: Given::NOTHING,
            stake: Stake::Nothing,
            sums: function.types.alongside(None),
            replaced: Vec::new(),
            positions: Vec::new(),
            addresses: Default::default(),
            accessed: Default::default(),
            ends: function.blocks.alongside(Default::default()),
            arrivals: function.blocks.alongside(Vec::new()),
            guesses: &mut guesses,
            guessed: Default::default(),
            plan: Plan {
                outcomes: function.blocks.alongside(None),
                narrow: function.types.alongside(None),
                strided: Vec::new(),
                aligned: module.parameters.alongside(None),
            },
        };
        prover.walk();
        let Prover { plan, solver, .. } = prover;
        if !std::mem::take(&mut guesses.failed) {
            return (plan, solver);
        }
        tries += 1;
        guesses.given_up = tries == TRIES || solver.is_exhausted();
    }
}
