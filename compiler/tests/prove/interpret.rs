//! Runs one thread of a kernel.

use crate::generate::TABLE;
use crate::launch::{INTEGERS, Launch, awkward};
use chevrons_compiler::guard::Input;
use chevrons_compiler::ir::*;

const TABLE_START: u64 = 1 << 50;

#[derive(PartialEq, Debug)]
pub enum End {
    Returned,
    Panicked(MessageId, Option<LocationId>, Vec<u128>),
    /// It did what the IR does not define, such as an `exact` operation that overflows.
    Undefined(String),
    OutOfTime,
}

/// The addresses and values that a thread stored, and how it ended.
#[derive(PartialEq, Debug)]
pub struct Trace(pub Vec<Vec<u128>>, pub End);

struct Thread<'a> {
    module: &'a Module,
    launch: &'a Launch,
    position: [u64; 6],
    stores: Vec<Vec<u128>>,
    blocks_left: usize,
    table_len: u64,
    table_used: u64,
}

/// The most elements of the table.
pub const TABLE_LEN: u64 = 1 << 40;

pub fn run(module: &Module, launch: &Launch, position: [u64; 6], blocks_left: usize) -> Trace {
    run_with_table(module, launch, position, blocks_left, TABLE_LEN).0
}

/// Also gives the shortest table with which it would do the same.
pub fn run_with_table(
    module: &Module,
    launch: &Launch,
    position: [u64; 6],
    blocks_left: usize,
    table_len: u64,
) -> (Trace, u64) {
    let mut thread = Thread {
        module,
        launch,
        position,
        stores: Vec::new(),
        blocks_left,
        table_len,
        table_used: 0,
    };
    let end = thread.call(Module::KERNEL, Vec::new()).err();
    (
        Trace(thread.stores, end.unwrap_or(End::Returned)),
        thread.table_used,
    )
}

/// No other pointer is a parameter of a block in the kernel's own function.
fn is_in_table(function: &Function, address: Operand) -> bool {
    let gives = |it: &&Instruction| it.results.iter().any(|&it| address == it.into());
    match (address, function.instructions().find(gives)) {
        (Operand::Address(symbol, _), _) => Operand::Address(symbol, 0) == TABLE,
        (_, Some(it)) => matches!(it.op, Op::Offset(_)) && is_in_table(function, it.operands[0]),
        (_, None) => function.results.is_empty(),
    }
}

impl Thread<'_> {
    fn bits(&self, values: &Table<Value, u128>, operands: &[Operand]) -> Vec<u128> {
        let each = operands.iter().map(|&operand| match operand {
            Operand::Value(value) => values[value],
            Operand::Constant(_, bits) => bits,
            Operand::Address(symbol, offset) if Operand::Address(symbol, 0) == TABLE => {
                TABLE_START.wrapping_add_signed(offset).into()
            }
            Operand::Address(_, offset) => {
                let start = (1 << 40) + self.launch.read(Input::Misalignment(0));
                start.wrapping_add_signed(offset).into()
            }
        });
        each.collect()
    }

    fn call(&mut self, id: FunctionId, mut arguments: Vec<u128>) -> Result<Vec<u128>, End> {
        let function = &self.module.functions[id];
        let (mut values, mut next) = (function.types.alongside(0), Function::ENTRY);
        loop {
            self.blocks_left = self.blocks_left.checked_sub(1).ok_or(End::OutOfTime)?;
            let block = &function.blocks[next];
            (block.parameters.iter().zip(arguments)).for_each(|(&it, bits)| values[it] = bits);
            for instruction in &block.instructions {
                let results = self.step(
                    function,
                    instruction,
                    self.bits(&values, &instruction.operands),
                )?;
                (instruction.results.iter().zip(results)).for_each(|(&it, bits)| values[it] = bits);
            }
            let Terminator {
                exit,
                operands,
                edges,
                at,
            } = &block.terminator;
            let operands = self.bits(&values, operands);
            let edge = &edges[match exit {
                Exit::Jump => 0,
                Exit::Branch => usize::from(operands[0] == 0),
                Exit::Switch(cases) => cases.iter().take_while(|&&it| it != operands[0]).count(),
                Exit::Return => return Ok(operands),
                Exit::Panic(message) => return Err(End::Panicked(*message, *at, operands)),
                Exit::Unreachable => return Err(End::Undefined(format!("{next} is reached"))),
            }];
            (next, arguments) = (edge.to, self.bits(&values, &edge.arguments));
        }
    }

    fn step(
        &mut self,
        function: &Function,
        instruction: &Instruction,
        operands: Vec<u128>,
    ) -> Result<Vec<u128>, End> {
        let ty = instruction.results.first().map(|&it| function.types[it]);
        let axis = || operands[0] as usize;
        let bits = match (instruction.op, ty) {
            (Op::Call(callee), _) => return self.call(callee, operands),
            (_, None) => {
                self.stores.push(operands);
                return Ok(Vec::new());
            }
            (Op::Intrinsic(Intrinsic::ThreadIndex), _) => self.position[axis()],
            (Op::Intrinsic(Intrinsic::BlockIndex), _) => self.position[3 + axis()],
            (Op::Intrinsic(Intrinsic::BlockSize), _) => self.launch.read(Input::Block(axis())),
            (Op::Intrinsic(Intrinsic::GridSize), _) => self.launch.read(Input::Grid(axis())),
            (Op::Load(_), Some(ty)) => match instruction.operands[0] {
                Operand::Address(Symbol::Parameter(id), offset)
                    if (1..=INTEGERS).contains(&id.index()) =>
                {
                    self.launch.read(Input::Integer {
                        parameter: id.index(),
                        offset: offset as usize,
                        bytes: ty.bytes() as usize,
                        signed: false,
                    })
                }
                Operand::Address(Symbol::Parameter(id), _) if id.index() == INTEGERS + 2 => {
                    self.table_len
                }
                _ if is_in_table(function, instruction.operands[0]) => {
                    let offset = (operands[0] as u64).wrapping_sub(TABLE_START);
                    if offset / 4 >= self.table_len {
                        return Err(End::Undefined("a load is beyond the table".into()));
                    }
                    self.table_used = self.table_used.max(offset / 4 + 1);
                    fastrand::Rng::with_seed(offset).u64(..)
                }
                // Other threads race with this one, so each store may change all memory.
                _ => awkward(&mut fastrand::Rng::with_seed(
                    operands[0] as u64 ^ self.stores.len() as u64,
                )),
            },
            (op, Some(ty)) => {
                let typed = Vec::from_iter(
                    function
                        .types_of(&instruction.operands)
                        .into_iter()
                        .zip(operands),
                );
                let bits = evaluate(op, &typed, ty).map(|bits| vec![bits]);
                return bits.ok_or_else(|| End::Undefined(format!("{instruction:?} of {typed:?}")));
            }
        };
        Ok(Vec::from_iter(ty.map(|ty| u128::from(bits) & ty.mask())))
    }
}
