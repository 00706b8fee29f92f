//! Replaces the loads and stores of [cells](super::cells) with values and blocks' parameters.

use super::cells::{Access, Cells, Place, integer};
use crate::ir::*;
use std::collections::HashMap;

type Cell = (Place, u64);

struct Promoter<'a> {
    function: &'a mut Function,
    cells: Cells,
    /// What each cell holds at the end of each block, or at this point of the present one.
    contents: HashMap<(BlockId, Place), Operand>,
    /// The cell behind each new parameter, in the order of their making.
    parameters: Vec<(BlockId, Cell)>,
    loaded: Table<Value, Option<Operand>>,
    block: BlockId,
    at: Option<LocationId>,
    code: Vec<Instruction>,
}

/// Promotes the slots that it can, and says whether there were any. All blocks are reached.
pub(super) fn run(function: &mut Function, with_copies: bool) -> bool {
    let Some(cells) = Cells::of(function, with_copies) else {
        return false;
    };
    let mut it = Promoter {
        loaded: function.types.alongside(None),
        function,
        cells,
        contents: HashMap::new(),
        parameters: Vec::new(),
        block: Function::ENTRY,
        at: None,
        code: Vec::new(),
    };
    for id in it.function.blocks.ids() {
        for instruction in std::mem::take(&mut it.function.blocks[id].instructions) {
            (it.block, it.at) = (id, instruction.at);
            if it.replace(&instruction).is_none() {
                it.code.push(instruction);
            }
        }
        it.function.blocks[id].instructions = std::mem::take(&mut it.code);
    }
    it.pass_arguments();
    let Promoter {
        function, loaded, ..
    } = it;
    let next = |it: &Operand| *loaded.get(it.value()?)?;
    function.substitute(|value| std::iter::successors(next(&value.into()), next).last());
    true
}

impl Promoter<'_> {
    /// `None` if the instruction touches no cell.
    fn replace(&mut self, it: &Instruction) -> Option<()> {
        let access = Access::of(self.function, it)?;
        let first = self.cells.place(it.operands[0]);
        match access {
            Access::Numbers(ty, count) => {
                let (slot, start) = first?;
                for index in 0..count as usize {
                    let at = (slot, start + index as u64 * ty.bytes());
                    match it.results.get(index) {
                        Some(&result) => self.loaded[result] = Some(self.read(at, ty)),
                        None => self.write(at, it.operands[1 + index]),
                    }
                }
            }
            Access::Fill(bytes, byte) => {
                for (at, size) in self.cells.within(first?, bytes) {
                    let ty = integer(size);
                    self.write(
                        at,
                        Operand::Constant(ty, u128::from_le_bytes([byte; 16]) & ty.mask()),
                    );
                }
            }
            Access::Copy(bytes) => {
                let source = self.cells.place(it.operands[1]);
                let (cut, align) = (first.or(source)?, it.operands[3].constant()? as u64);
                let cells = self.cells.within(cut, bytes);
                let mut values = Vec::new();
                for &cell in &cells {
                    let (offset, ty) = (cell.0.1 - cut.1, self.cells.type_of(cell));
                    values.push(match source {
                        Some((slot, start)) => self.read((slot, start + offset), ty),
                        None => self.load(it.operands[1], offset, align, ty),
                    });
                }
                for ((at, _), value) in cells.into_iter().zip(values) {
                    match first {
                        Some(_) => self.write(at, value),
                        None => self.store(it.operands[0], at.1 - cut.1, align, value),
                    }
                }
            }
        }
        Some(())
    }

    fn emit(&mut self, op: Op, operands: &[Operand], types: &[Type]) -> Option<Operand> {
        let it = self.function.instruction(op, operands, types);
        let result = it.results.first().map(|&it| it.into());
        self.code.push(Instruction { at: self.at, ..it });
        result
    }

    fn add(&mut self, op: Op, operands: &[Operand], ty: Type) -> Operand {
        self.emit(op, operands, &[ty]).expect("it has a result")
    }

    /// The same bits, or as many of the low ones as fit.
    fn convert(&mut self, value: Operand, to: Type) -> Operand {
        let bits = |ty: Type| {
            if ty.is_integer() {
                ty
            } else {
                integer(ty.bytes())
            }
        };
        let from = self.function.type_of(value);
        let resize = if from.bits() < to.bits() {
            Cast::ZeroExtend
        } else {
            Cast::Truncate
        };
        let steps = [
            (Cast::Bits, bits(from)),
            (resize, bits(to)),
            (Cast::Bits, to),
        ];
        steps.into_iter().fold(value, |value, (cast, ty)| {
            match from == to || self.function.type_of(value) == ty {
                true => value,
                false => self.add(Op::Cast(cast), &[value], ty),
            }
        })
    }

    /// A number of which `part` is the bytes from `offset` on, with the earlier ones from `low`.
    fn join(&mut self, low: Option<Operand>, part: Operand, offset: u64, ty: Type) -> Operand {
        let Some(low) = low else { return part };
        let wide = integer(ty.bytes());
        let [low, part] = [low, part].map(|it| self.convert(it, wide));
        let high = self.add(
            Op::Binary(Binary::Shl),
            &[part, Operand::integer(wide, 8 * offset)],
            wide,
        );
        self.add(Op::Binary(Binary::Or), &[low, high], wide)
    }

    /// The bytes of a number from `offset` on, as a `ty`.
    fn part(&mut self, mut value: Operand, offset: u64, ty: Type) -> Operand {
        if offset > 0 {
            let wide = integer(self.function.type_of(value).bytes());
            let operands = [
                self.convert(value, wide),
                Operand::integer(wide, 8 * offset),
            ];
            value = self.add(Op::Binary(Binary::LShr), &operands, wide);
        }
        self.convert(value, ty)
    }

    fn read(&mut self, start: Place, ty: Type) -> Operand {
        let mut whole = None;
        for cell in self.cells.within(start, ty.bytes()) {
            let part = self.contents_of(self.block, cell);
            whole = Some(self.join(whole, part, cell.0.1 - start.1, ty));
        }
        self.convert(whole.expect("a number has bytes"), ty)
    }

    fn write(&mut self, start: Place, value: Operand) {
        for cell in self
            .cells
            .within(start, self.function.type_of(value).bytes())
        {
            let part = self.part(value, cell.0.1 - start.1, self.cells.type_of(cell));
            self.contents.insert((self.block, cell.0), part);
        }
    }

    /// The aligned pieces in which a number at an offset in other memory is reached, with their addresses and alignments.
    fn pieces(
        &mut self,
        base: Operand,
        offset: u64,
        align: u64,
        ty: Type,
    ) -> Vec<(u64, Operand, u64, Type)> {
        let size = 1u64 << (offset | align | ty.bytes()).trailing_zeros();
        let piece = if size == ty.bytes() && ty != Type::Bool {
            ty
        } else {
            integer(size)
        };
        Vec::from_iter((0..ty.bytes()).step_by(size as usize).map(|within| {
            let index = Operand::integer(Type::I64, offset + within);
            let align = 1 << ((offset + within) | align).trailing_zeros();
            (
                within,
                self.add(Op::Offset(1), &[base, index], Type::Ptr),
                align,
                piece,
            )
        }))
    }

    fn load(&mut self, base: Operand, offset: u64, align: u64, ty: Type) -> Operand {
        let mut whole = None;
        for (within, address, align, piece) in self.pieces(base, offset, align, ty) {
            let part = self.add(Op::Load(align), &[address], piece);
            whole = Some(self.join(whole, part, within, ty));
        }
        self.convert(whole.expect("a number has bytes"), ty)
    }

    fn store(&mut self, base: Operand, offset: u64, align: u64, value: Operand) {
        for (within, address, align, piece) in
            self.pieces(base, offset, align, self.function.type_of(value))
        {
            let part = self.part(value, within, piece);
            self.emit(Op::Store(align), &[address, part], &[]);
        }
    }

    /// A cell that the block has not written becomes its parameter.
    fn contents_of(&mut self, block: BlockId, cell: Cell) -> Operand {
        let ty = self.cells.type_of(cell);
        *self.contents.entry((block, cell.0)).or_insert_with(|| {
            if block == Function::ENTRY {
                return Operand::Constant(ty, 0);
            }
            let parameter = self.function.types.push(ty);
            self.function.blocks[block].parameters.push(parameter);
            self.parameters.push((block, cell));
            parameter.into()
        })
    }

    fn pass_arguments(&mut self) {
        let mut incoming = self.function.blocks.alongside(Vec::new());
        for (id, block) in self.function.blocks.iter() {
            (block.successors().enumerate()).for_each(|(edge, to)| incoming[to].push((id, edge)));
        }
        let mut done = 0;
        while let Some(&(block, cell)) = self.parameters.get(done) {
            for &(from, edge) in &incoming[block] {
                let argument = self.contents_of(from, cell);
                self.function.blocks[from].terminator.edges[edge]
                    .arguments
                    .push(argument);
            }
            done += 1;
        }
    }
}
