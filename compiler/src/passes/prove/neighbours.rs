//! Finds the buffers whose alignment would let NVRTC join a thread's accesses to neighbouring elements.
//!
//! It is told of no others. That would tie a variant to where a launch's slices start, and it takes
//! such loads off the read-only path.

use super::prover::{Prover, Sign, Stake, window};
use super::solver::Sum;
use crate::guard::Input;
use crate::ir::*;

const WIDEST: i128 = 16;
/// The most bytes that a loop may cover, for NVRTC to unroll all of it.
const SHORT_LOOP: i128 = 128;

impl Prover<'_> {
    /// The buffer that an address is in, and how far into it.
    fn place(&mut self, address: Operand, depth: u32) -> Option<(ParameterId, Sum)> {
        match (address, self.survey.definition(address)) {
            (Operand::Address(Symbol::Parameter(id), start), _) => {
                let is_buffer =
                    !matches!(self.module.parameters[id].passing, Passing::Bytes { .. });
                is_buffer.then_some((id, i128::from(start).into()))
            }
            (_, Some((Op::Offset(scale), &[start, index]))) => {
                let (id, before) = self.place(start, depth.checked_sub(1)?)?;
                Some((id, before + self.distance(index, scale)))
            }
            _ => None,
        }
    }

    pub fn plan_access(&mut self, access: &Instruction) {
        let (Op::Load(align) | Op::Store(align)) = access.op else {
            return;
        };
        let (place, _) = self.apart(|this| this.place(access.operands[0], 4));
        let Some((id, offset)) = place.filter(|it| self.plan.aligned[it.0].is_none()) else {
            return;
        };
        let (align, pair) = (i128::from(align), 2 * i128::from(align));
        let uneven = offset.only(|_, times| times % pair != 0);
        let has_neighbour = match uneven.parts() {
            _ if pair > WIDEST || offset.is_lost() => false,
            [] => {
                self.accessed.insert((id, offset, access.op));
                let other = offset
                    + if offset.constant % pair == 0 {
                        align
                    } else {
                        -align
                    };
                self.accessed.contains(&(id, other, access.op))
            }
            // Only the number of a loop's rounds has no limit of its own.
            &[(_, times)] if times == align && self.solver.atoms.most(uneven).is_none() => {
                let least = self
                    .solver
                    .lower_bound(-uneven)
                    .and_then(|it| it.sum.as_constant());
                least.is_some_and(|it| (align..SHORT_LOOP).contains(&-it))
            }
            _ => false,
        };
        if has_neighbour && let Some(element) = self.module.parameters[id].element {
            self.stake = Stake::Index;
            let len = Input::Integer {
                parameter: id.index() + 1,
                offset: 0,
                bytes: 8,
                signed: false,
            };
            let bytes = self.input(len, window(Type::I64, Sign::Unsigned)) * element.into();
            // NVRTC also makes three loads one of four, so the slice has to end at a boundary too.
            let end = self.solver.atoms.remainder(bytes, WIDEST.into());
            let start = self.input(Input::Misalignment(id.index()), [0, WIDEST - 1]);
            let (is_aligned, given) = self.apart(|this| this.holds(-start) && this.holds(-end));
            self.plan.aligned[id] = is_aligned.then_some(given);
        }
    }
}
