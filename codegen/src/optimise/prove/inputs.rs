//! The values that come from the launch: positions, sizes and arguments.

use super::Prover;
use super::range::Range;
use super::terms::{Term, Terms};
use super::values::Value;
use crate::guard::{BLOCK, GRID, Input};
use crate::ir::{Expr, ExprKind};
use crate::types::{Int, Ty, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Launch(Input),
    /// A thread's or a block's index, which is below this size.
    Index(Input),
    /// The integer at this offset in a local that never changes.
    Part(usize, usize),
}

impl Prover<'_> {
    fn term(&mut self, input: Input) -> Term {
        let limits = match input {
            Input::Grid(axis) => (1, GRID[axis].into()),
            Input::Block(axis) => match self.block {
                Some(block) => return self.values.premises.terms.constant(block[axis].into()),
                None => (1, BLOCK[axis].into()),
            },
            Input::SharedBytes => (0, i32::MAX.into()),
            Input::Integer { bytes, signed, .. } => Int::new(bytes as u32 * 8, signed).limits(),
            Input::Misalignment(_) => (0, 15),
        };
        let value = self.launch.map(|read| input.value(read(input)));
        self.values.premises.terms.input(input, limits, value)
    }

    fn source(&mut self, source: Source, int: Int) -> Value {
        if let Some(&value) = self.sources.get(&source) {
            return value;
        }
        let range = match source {
            Source::Launch(input @ Input::Misalignment(_)) => {
                let misalignment = self.term(input);
                let premises = &mut self.values.premises;
                match (premises.terms.value(misalignment), premises.any(int)) {
                    (Some(0), any) => {
                        let given = premises.at_most(misalignment, Terms::ZERO);
                        given.map_or(any, |given| Range {
                            zeros: 4,
                            given,
                            ..any
                        })
                    }
                    (_, any) => any,
                }
            }
            Source::Launch(input) => {
                let term = self.term(input);
                match self.values.premises.terms.as_constant(term) {
                    Some(number) => return self.values.constant(number),
                    None => Range::exactly(term),
                }
            }
            Source::Index(size) => {
                let size = self.term(size);
                Range::between(Terms::ZERO, self.values.premises.terms.offset(size, -1))
            }
            Source::Part(..) => self.values.premises.any(int),
        };
        let value = self.values.fresh(range);
        self.sources.insert(source, value);
        value
    }

    /// The value of one of CUDA's special registers.
    pub(super) fn register(&mut self, name: &str, arguments: &[Expr]) -> Option<Value> {
        let axis = || Some(arguments.first()?.scalar()?.min(2) as usize);
        let source = match name {
            "thread_index" => Source::Index(Input::Block(axis()?)),
            "block_index" => Source::Index(Input::Grid(axis()?)),
            "block_size" => Source::Launch(Input::Block(axis()?)),
            "grid_size" => Source::Launch(Input::Grid(axis()?)),
            "dynamic_shared_bytes" => Source::Launch(Input::SharedBytes),
            _ => return None,
        };
        Some(self.source(source, Int::U32))
    }

    /// The value of a parameter, or of a field of a parameter or of a local that never changes.
    pub(super) fn part(&mut self, place: &Expr, int: Int) -> Option<Value> {
        let (local, offset) = locate(self.types, place)?;
        if !self.usages[local].fixed {
            return None;
        }
        let Some(&(parameter, ty)) = self.parameters.get(local) else {
            return Some(self.source(Source::Part(local, offset), int));
        };
        Some(self.argument(parameter, ty, offset, place.ty, int))
    }

    /// The value at `offset` in a Rust parameter of type `whole`, as the launch passed it.
    pub(super) fn argument(
        &mut self,
        parameter: usize,
        whole: Ty,
        offset: usize,
        ty: Ty,
        int: Int,
    ) -> Value {
        // A slice is two C++ parameters.
        let (parameter, offset) = match self.types.span_element(whole) {
            Some(_) => (parameter + offset / 8, 0),
            None => (parameter, offset),
        };
        let input = match self.types.pointee(ty) {
            Some(_) if offset == 0 && self.types.image_parameter(whole).is_none() => {
                Input::Misalignment(parameter)
            }
            Some(_) => return self.values.unknown(int),
            None => Input::Integer {
                parameter,
                offset,
                bytes: int.bytes().max(1),
                signed: int.signed,
            },
        };
        self.source(Source::Launch(input), int)
    }
}

/// The local that `place` is a part of, and the part's offset. Not every variant of an enum is there.
fn locate(types: &Types, place: &Expr) -> Option<(usize, usize)> {
    let ExprKind::Field(base, _, index) = &place.kind else {
        return Some((place.local()?, 0));
    };
    let (local, start) = locate(types, base)?;
    let offset = match types.record(base.ty) {
        Some(record) if record.is_enum() => return None,
        Some(_) => types.layout(base.ty).offsets[0][*index],
        None => 8 * index,
    };
    Some((local, start + offset))
}
