//! Cuts the slots that are reached only at constant offsets into cells, each of which can be a value.

use crate::ir::*;
use std::collections::{BTreeMap, BTreeSet};

/// Registers could not hold a larger slot anyway.
const MOST_BYTES: u64 = 4096;

/// A slot, and an offset in it.
pub(super) type Place = (SlotId, u64);

/// What an instruction does with memory, if the size of that is constant.
pub(super) enum Access {
    /// It loads or stores this many numbers of a type.
    Numbers(Type, u64),
    Copy(u64),
    Fill(u64, u8),
}

impl Access {
    pub fn of(function: &Function, it: &Instruction) -> Option<Access> {
        let number = |position: usize| u64::try_from(it.operands[position].constant()?).ok();
        Some(match it.op {
            Op::Load(_) => Access::Numbers(function.types[it.results[0]], it.results.len() as u64),
            Op::Store(_) => Access::Numbers(
                function.type_of(it.operands[1]),
                it.operands.len() as u64 - 1,
            ),
            Op::Intrinsic(Intrinsic::Copy | Intrinsic::Move) => Access::Copy(number(2)?),
            Op::Intrinsic(Intrinsic::Fill) => Access::Fill(number(2)?, number(1)? as u8),
            _ => return None,
        })
    }

    /// How many of the first operands are its addresses, and how many bytes it reaches from each.
    fn extent(&self) -> (usize, u64) {
        match *self {
            Access::Numbers(ty, count) => (1, ty.bytes() * count),
            Access::Copy(bytes) => (2, bytes),
            Access::Fill(bytes, _) => (1, bytes),
        }
    }
}

pub(super) struct Cells {
    is_cut: Table<SlotId, bool>,
    /// Where cells start and end.
    cuts: BTreeSet<Place>,
    /// The type of some access that starts at each place.
    types: BTreeMap<Place, Type>,
}

impl Cells {
    /// `None` if no slot can be cut. Unless `with_copies`, one that is copied or filled is not.
    pub fn of(function: &Function, with_copies: bool) -> Option<Cells> {
        let mut cells = Cells {
            is_cut: constant_slots(function, with_copies),
            cuts: BTreeSet::new(),
            types: BTreeMap::new(),
        };
        cells.is_cut.values().find(|&&it| it)?;
        let (mut spans, mut copies) = (Vec::new(), Vec::new());
        for it in function.instructions() {
            let Some(access) = Access::of(function, it) else {
                continue;
            };
            let (count, bytes) = access.extent();
            let places = Vec::from_iter(
                it.operands[..count]
                    .iter()
                    .filter_map(|&it| cells.place(it)),
            );
            for &(slot, start) in &places {
                cells.cuts.extend([(slot, start), (slot, start + bytes)]);
                spans.push(((slot, start), bytes));
                if let Access::Numbers(ty, count) = access {
                    for at in (0..count).map(|index| (slot, start + index * ty.bytes())) {
                        cells.cuts.insert(at);
                        let known = cells.types.entry(at).or_insert(ty);
                        // The narrowest is the cell's, and integers often only carry floats.
                        if (ty.bytes(), ty.is_integer()) < (known.bytes(), known.is_integer()) {
                            *known = ty;
                        }
                    }
                }
            }
            if let [to, from] = places[..] {
                copies.extend([(to, from, bytes), (from, to, bytes)]);
            }
        }
        while cells.mirror(&copies) || cells.cut_into_words(&spans) {}
        Some(cells)
    }

    /// Cuts both sides of each copy alike, and says whether that has changed anything.
    fn mirror(&mut self, copies: &[(Place, Place, u64)]) -> bool {
        let before = (self.cuts.len(), self.types.len());
        for &(to, from, bytes) in copies {
            for at in Vec::from_iter(self.cuts.range(from..(from.0, from.1 + bytes)).copied()) {
                let there = (to.0, to.1 + at.1 - from.1);
                self.cuts.insert(there);
                if let Some(&ty) = self.types.get(&at) {
                    self.types.entry(there).or_insert(ty);
                }
            }
        }
        before != (self.cuts.len(), self.types.len())
    }

    /// Cuts the cells that are no number's, until an aligned integer of up to four bytes fits each.
    fn cut_into_words(&mut self, spans: &[(Place, u64)]) -> bool {
        let mut more = Vec::new();
        for &(start, bytes) in spans {
            for (at, size) in self.within(start, bytes) {
                let is_number = self.types.get(&at).is_some_and(|ty| ty.bytes() == size);
                let mut next = at.1;
                while !is_number && next < at.1 + size {
                    more.push((at.0, next));
                    next += 1
                        << (next | 4)
                            .trailing_zeros()
                            .min((at.1 + size - next).ilog2());
                }
            }
        }
        let before = self.cuts.len();
        self.cuts.extend(more);
        before != self.cuts.len()
    }

    /// Where an address is, if that is in a slot that has been cut.
    pub fn place(&self, address: Operand) -> Option<Place> {
        match address {
            Operand::Address(Symbol::Slot(slot), at) if self.is_cut[slot] => {
                Some((slot, at.cast_unsigned()))
            }
            _ => None,
        }
    }

    /// The place and size of each cell of an access.
    pub fn within(&self, start: Place, bytes: u64) -> Vec<(Place, u64)> {
        let cuts = self.cuts.range(start..=(start.0, start.1 + bytes));
        Vec::from_iter(
            cuts.clone()
                .zip(cuts.skip(1))
                .map(|(&at, end)| (at, end.1 - at.1)),
        )
    }

    pub fn type_of(&self, (at, size): (Place, u64)) -> Type {
        let own = self.types.get(&at).filter(|ty| ty.bytes() == size);
        own.copied().unwrap_or(integer(size))
    }
}

pub(super) fn integer(bytes: u64) -> Type {
    Type::integer(8 * bytes as u32).expect("no number is wider")
}

fn constant_slots(function: &Function, with_copies: bool) -> Table<SlotId, bool> {
    let mut fits: Table<_, _> = function
        .slots
        .values()
        .map(|it| it.size <= MOST_BYTES)
        .collect();
    let mut note = |operand: &Operand, bytes: Option<u64>| {
        if let Operand::Address(Symbol::Slot(slot), at) = *operand {
            let end = bytes.and_then(|bytes| u64::try_from(at).ok()?.checked_add(bytes));
            fits[slot] &= end.is_some_and(|end| end <= function.slots[slot].size);
        }
    };
    for block in function.blocks.values() {
        for it in &block.instructions {
            let access = Access::of(function, it);
            let access = access.filter(|it| with_copies || matches!(it, Access::Numbers(..)));
            let (count, bytes) = access.map_or((0, 0), |it| it.extent());
            for (position, operand) in it.operands.iter().enumerate() {
                note(operand, (position < count).then_some(bytes));
            }
        }
        block.terminator.uses().for_each(|it| note(it, None));
    }
    fits
}
