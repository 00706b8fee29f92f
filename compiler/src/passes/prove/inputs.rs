//! The values that come from the launch: positions, sizes, arguments and addresses.

use super::prover::{Prover, Sign, window};
use super::solver::Sum;
use crate::guard::{BLOCK, GRID, Input};
use crate::ir::*;

/// The axis that is an intrinsic's only operand.
pub fn axis(operands: &[Operand]) -> Option<usize> {
    match *operands {
        [Operand::Constant(_, axis @ 0..3)] => Some(axis as usize),
        _ => None,
    }
}

impl Prover<'_> {
    pub fn input(&mut self, input: Input, limits: [i128; 2]) -> Sum {
        let value = (self.aim.number(input, self.module)).map(|bits| input.value(bits));
        self.solver.atoms.input(input, limits, value)
    }

    /// The size of the block and of the grid.
    fn sizes(&mut self, axis: usize) -> [Sum; 2] {
        let most = BLOCK[axis].min(self.module.max_threads.unwrap_or(u32::MAX));
        let block = match self.module.block {
            Some(shape) => i128::from(shape[axis]).into(),
            None => self.input(Input::Block(axis), [1, most.into()]),
        };
        [block, self.input(Input::Grid(axis), [1, GRID[axis].into()])]
    }

    /// These are the oldest variables, since any other may depend on them.
    pub fn define_positions(&mut self) {
        for axis in 0..3 {
            let [block, grid] = self.sizes(axis);
            let [block, thread] = [grid, block].map(|size| {
                let most = self.solver.atoms.most(size - 1);
                let index = self.solver.atoms.variable([Some(0), most]);
                self.assume(size - 1 - index);
                index
            });
            self.positions.push([thread, block]);
            self.solver.last_position = thread.rank();
        }
    }

    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[Operand],
        ty: Type,
    ) -> Option<Sum> {
        use Intrinsic::*;
        Some(match intrinsic {
            ThreadIndex => self.positions[axis(operands)?][0],
            BlockIndex => self.positions[axis(operands)?][1],
            BlockSize => self.sizes(axis(operands)?)[0],
            GridSize => self.sizes(axis(operands)?)[1],
            DynamicSharedBytes => self.input(Input::SharedBytes, [0, i32::MAX.into()]),
            CountOnes | LeadingZeros | TrailingZeros => self
                .solver
                .atoms
                .variable([Some(0), Some(ty.bits().into())]),
            _ => return None,
        })
    }

    /// The result of a load, if it is part of an argument. Any other may race with a store.
    pub fn argument(&mut self, load: &Instruction, result: Value) -> Option<Sum> {
        let Operand::Address(Symbol::Parameter(id), start) = load.operands[0] else {
            return None;
        };
        let Passing::Bytes { size, .. } = self.module.parameters[id].passing else {
            return None;
        };
        let ty = self.function.types[result];
        let position = load.results.iter().position(|&it| it == result)?;
        let bytes = ty.bytes() as usize;
        let offset = usize::try_from(start).ok()? + position * bytes;
        if !ty.is_integer() || (offset + bytes) as u64 > size {
            return None;
        }
        let parameter = id.index();
        let input = |signed| Input::Integer {
            parameter,
            offset,
            bytes,
            signed,
        };
        // Either reading is right, and the one that is nearer to zero wraps less.
        let signed =
            (self.aim.number(input(true), self.module)).is_some_and(|it| input(true).value(it) < 0);
        let sign = if signed { Sign::Signed } else { Sign::Unsigned };
        Some(self.input(input(signed), window(ty, sign)))
    }

    /// All that is known of a symbol's address is its alignment.
    pub fn address(&mut self, symbol: Symbol) -> Sum {
        if let Some(&address) = self.addresses.get(&symbol) {
            return address;
        }
        let (module, zero) = (self.module, Sum::from(0));
        let (align, rest) = match symbol {
            Symbol::Parameter(id) => match module.parameters[id].passing {
                Passing::Bytes { align, .. } => (align, zero),
                Passing::Reads | Passing::Writes => {
                    (16, self.input(Input::Misalignment(id.index()), [0, 15]))
                }
            },
            Symbol::Slot(id) => (self.function.slots[id].align, zero),
            Symbol::Data(id) => (module.data[id].align, zero),
            Symbol::Shared(id) => (module.shared[id].align, zero),
            Symbol::Variable(id) => (module.variables[id].align, zero),
            Symbol::Function(_) => (1, zero),
        };
        let align = align.max(1);
        let units = self
            .solver
            .atoms
            .variable([Some(0), Some((u64::MAX / align).into())]);
        *self
            .addresses
            .entry(symbol)
            .or_insert(units * align.into() + rest)
    }
}
