//! The marker of an intrinsic that has more operands or results than the host has registers.
//!
//! After `arrays` comes the intrinsic's word, and then `in`, `out` or `inout` for each array of 32-bit
//! numbers, with whether they are floats and how many there are. The marker's operands are the
//! intrinsic's first few, and then the address of each array.

use super::super::{Body, Step};
use crate::ir::*;
use crate::scan::Scanner;

impl Body<'_, '_> {
    pub(super) fn row_of_arrays(
        &mut self,
        words: &mut Scanner<'_>,
        given: &[Operand],
    ) -> Step<Vec<Operand>> {
        let word = words.token();
        let unknown = || format!("the marker `arrays {word}`");
        let (op, mut arrays) = (Intrinsic::from_word(word).ok_or_else(unknown)?, Vec::new());
        while let way @ ("in" | "out" | "inout") = words.token() {
            let ty = [Type::I32, Type::F32][usize::from(words.number::<u8>()? != 0)];
            arrays.push((way, vec![ty; words.number()?]));
        }
        let first = given.len().checked_sub(arrays.len()).ok_or_else(unknown)?;
        let arrays = || arrays.iter().zip(&given[first..]);
        let outputs = || arrays().filter(|((way, _), _)| *way != "in");
        let mut operands = given[..first].to_vec();
        for ((_, types), &address) in arrays().filter(|((way, _), _)| *way != "out") {
            operands.extend(self.emit(Op::Load(4), &[address], types));
        }
        let wanted = Vec::from_iter(outputs().flat_map(|((_, types), _)| types).copied());
        (op.check(&self.function.types_of(&operands), &wanted)).ok_or_else(unknown)?;
        let mut results = self.emit(Op::Intrinsic(op), &operands, &wanted).into_iter();
        for ((_, types), &address) in outputs() {
            let values = results.by_ref().take(types.len());
            self.emit(
                Op::Store(4),
                &Vec::from_iter([address].into_iter().chain(values)),
                &[],
            );
        }
        Ok(Vec::new())
    }
}
