//! The steps that `dispatch!(iterator.step(..))` can take, and how a stand-in is described.
//!
//! A step gives an `Option`, or else the item in one of three forms: `dispatch!(step?)`,
//! `dispatch!(step else break)`, which leaves the innermost loop or labelled block, and
//! `dispatch!(step.unwrap_unchecked())`. A stand-in's steps are lowered in place, and make plain
//! loops if they use these forms and return a literal `Some` or `None`.
//!
//! A stand-in needs only one of `next` and `nth`, and likewise at the back: the translator makes
//! either from the other. A step that a type lacks is an error only if a kernel takes it, so the
//! stand-ins need no bound but `Iterator`.
//!
//! `folding` is set where `core` would be inside `fold`, in which `zip` advances its first iterator
//! once less. A stand-in that has no use for it leaves the parameter out.

use crate::describe::{Outline, Probe, Recorder, any};
use chevrons_codegen::facts::{Record, RecordKind, Shape, TypeRef, Variant};

#[allow(clippy::len_without_is_empty, reason = "it is only a signature")]
impl<I: Iterator> Probe<I> {
    pub fn next(self, _: &I, _folding: bool) -> Option<I::Item> {
        any()
    }

    pub fn nth(self, _: &I, _skipped: usize, _folding: bool) -> Option<I::Item> {
        any()
    }

    pub fn next_back(self, _: &I) -> Option<I::Item> {
        any()
    }

    pub fn nth_back(self, _: &I, _skipped: usize) -> Option<I::Item> {
        any()
    }

    /// The number of items left, or `usize::MAX` if there are more.
    pub fn len(self, _: &I) -> usize {
        any()
    }
}

impl<Real, StandIn> Probe<(Real, StandIn)> {
    pub fn stand_in(self, _: StandIn) -> Real {
        any()
    }
}

impl Recorder {
    pub fn iterator<I: Iterator>(&mut self, slot: usize, probe: Probe<I>) {
        self.ask(I::next);
        self.ty(slot, probe);
    }

    pub fn stands_for<Real, StandIn: Outline>(&mut self, slot: usize, _: Probe<(Real, StandIn)>) {
        self.alias::<Real, StandIn>();
        self.ty(slot, Probe::<Real>::NEW);
    }

    /// Records the fields of a stand-in, and says whether that is news.
    pub fn stand_in<T>(&mut self, fields: &[(&'static str, TypeRef)]) -> bool {
        self.define::<T>(None, || shape(fields))
    }
}

/// Nothing fits an alignment of zero, so the device picks its own layout, for this and for any
/// type that holds it. The host's has room only for the real type.
fn shape(fields: &[(&'static str, TypeRef)]) -> Shape {
    let fields = fields.iter().map(|&(name, ty)| (name, ty, 0)).collect();
    Shape::Record(Record {
        kind: RecordKind::Struct,
        size: 0,
        align: 0,
        needs_drop: false,
        derives: &["Clone", "PartialEq"],
        variants: vec![Variant {
            name: "",
            discriminant: 0,
            fields,
        }],
    })
}
