//! Decides what of a later round can run before this one has.
//!
//! A load may be in bounds only because an earlier round panics. So one that moves goes early only
//! behind a test of its own, against the length of the slice that the launch passed.
//!
//! The slice must be a `&[T]`, unless the loop writes nothing.

use crate::ir::*;
use crate::passes::counting::{Rounds, Side, Test};
use crate::passes::origins::Origins;

/// What keeps a load within a slice.
pub struct Reach {
    /// That of the load's index or pointer, whose limit is still to be worked out.
    pub test: Test,
    pub slice: ParameterId,
    /// The numbers of elements that come before the index.
    pub skipped: Vec<Operand>,
    /// The offset of the last byte that is read, from the element or the pointer.
    pub last_byte: u64,
}

pub struct Judge<'a> {
    pub rounds: &'a Rounds<'a>,
    pub origins: &'a Origins,
    /// Whether the loop writes to memory, or orders other threads' writes.
    pub writes: bool,
}

impl Judge<'_> {
    /// What it takes to work out an operand early, if that can be done.
    pub fn needs(&self, operand: Operand) -> Option<Vec<Reach>> {
        let (mut pending, mut seen, mut needs) = (vec![operand], Vec::new(), Vec::new());
        while let Some(operand) = pending.pop() {
            let is_new = |it: &Value| self.rounds.defines(*it) && !seen.contains(it);
            let Some(value) = operand.value().filter(is_new) else {
                continue;
            };
            seen.push(value);
            let Some(it) = self.rounds.loops.definitions[value] else {
                self.rounds.step_of(value)?;
                continue;
            };
            if let Op::Load(_) = it.op {
                let origin = self.origins.get(Module::KERNEL, it.operands[0]);
                (!self.writes || origin.is_constant()).then_some(())?;
                if !self.rounds.is_invariant(it.operands[0]) {
                    needs.push(self.reach(it, origin.object?.1)?);
                }
            } else if it.op.effects().reads || it.op.effects().pinned {
                return None;
            }
            pending.extend(&it.operands);
        }
        Some(needs)
    }

    /// The first round's load is real, so one that moves up needs only an upper limit.
    fn reach(&self, load: &Instruction, object: Symbol) -> Option<Reach> {
        let (loops, below) = (self.rounds.loops, Side::Below { signed: false });
        let Symbol::Parameter(slice) = object else {
            return None;
        };
        let element = loops.parameters[slice].element.filter(|&it| it > 0)?;
        let bytes = load
            .results
            .iter()
            .map(|&it| loops.function.types[it].bytes());
        let mut last_byte = i128::from(bytes.sum::<u64>()) - 1;
        let (mut address, mut moving, mut skipped) = (load.operands[0], Vec::new(), Vec::new());
        while let Some((Op::Offset(scale), &[start, index])) = loops.definition(address) {
            match index {
                Operand::Constant(ty, bits) => last_byte += ty.signed(bits) * i128::from(scale),
                _ if scale != element => return None,
                _ if self.rounds.is_invariant(index) => skipped.push(index),
                _ => moving.push(index),
            }
            address = start;
        }
        let moving = match (address, &moving[..], &skipped[..]) {
            (Operand::Address(_, start), &[index], _) => {
                last_byte += i128::from(start);
                index
            }
            (pointer, [], []) => pointer,
            _ => return None,
        };
        let mut test = self.rounds.test(moving, below, false.into())?;
        if loops.function.type_of(moving) == Type::I32 {
            test.extension
                .replace(Cast::SignExtend)
                .is_none()
                .then_some(())?;
        }
        Some(Reach {
            test: Some(test).filter(|it| it.step > 0)?,
            slice,
            skipped,
            last_byte: u32::try_from(last_byte).ok()?.into(),
        })
    }
}
