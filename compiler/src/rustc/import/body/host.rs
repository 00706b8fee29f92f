//! The few pieces of the host's assembly that crates use with no test for them, and no other way.

use super::{Body, Step, refuse};
use crate::ir::*;
use crate::rustc::llvm::Lane;

impl Body<'_, '_> {
    /// The assembly of `black_box`, and the single instructions that `libm` has.
    pub(super) fn host_assembly(
        &mut self,
        template: &str,
        operands: &[Operand],
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        let words = template.split([' ', ',']).filter(|word| !word.is_empty());
        let register = |word: &'_ str| match word.trim_start_matches(['$', '{']).starts_with('0') {
            true => "r".to_owned(),
            false => word.to_owned(),
        };
        let shape = Vec::from_iter(words.map(register)).join(" ");
        let op = match (&*shape, operands, results) {
            ("", _, []) => return Ok(Vec::new()),
            ("sqrtss r r" | "sqrtsd r r" | "fsqrt r r", [_], [_]) => Intrinsic::Sqrt,
            ("frintn r r", [_], [_]) => Intrinsic::RoundTiesEven,
            _ => return refuse("use the host's assembly; `ptx!` has a GPU's"),
        };
        Ok(vec![self.intrinsic(op, operands, results[0].ty)?])
    }
}
