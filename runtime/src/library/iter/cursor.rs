//! `IntoIterator`, and the one stand-in for the iterators of slices, arrays, views and options.
//!
//! In generic code any of them may be meant. With a stand-in for each, every `for` would
//! instantiate them all.

use super::trust;
use crate::SliceMut;
use crate::describe::{Outline, Probe, Recorder, type_ref};
use chevrons_codegen::facts::{Shape, TypeRef};
use chevrons_macros::library;
use std::iter;
use std::marker::PhantomData;
use std::ops::Range;

pub struct Cursor<Real, T> {
    /// An array, a view or the first item, as [`describe`] decides.
    source: PhantomData<(Real, T)>,
    positions: Range<usize>,
}

/// Gives the iterator of `C` a cursor, if it is of a kind that has one.
pub fn describe<C: iter::IntoIterator>(cx: &mut Recorder) {
    let (real, container) = (type_ref::<C::IntoIter>().name, type_ref::<C>());
    let source = if trust::is_array(real) && container.name.starts_with('[') {
        container
    } else if trust::is_view(real) {
        type_ref::<SliceMut<'_, C::Item>>()
    } else if trust::starts_at_item(real) {
        type_ref::<C::Item>()
    } else {
        return;
    };
    let fields = [
        ("source", source),
        ("positions", type_ref::<Range<usize>>()),
    ];
    register::<C::IntoIter, C::Item>(cx, &fields);
}

fn register<Real, T>(cx: &mut Recorder, fields: &[(&'static str, TypeRef)]) {
    if cx.stand_in::<Cursor<Real, T>>(fields) {
        let cursor = Probe::<Cursor<Real, T>>::NEW;
        Range::<usize>::outline(cx);
        cx.define::<Real>(None, || Shape::Alias(type_ref::<Cursor<Real, T>>()));
        cx.implement("nth", cursor, nth::__device::<Real, T>);
        cx.implement("nth_back", cursor, nth_back::__device::<Real, T>);
        cx.implement("len", cursor, len::__device::<Real, T>);
    }
}

#[library(twin)]
fn nth<Real, T>(cursor: &mut Cursor<Real, T>, n: usize) -> Option<T> {
    let index = dispatch!(cursor.positions.nth(n, false)?);
    Some(intrinsic!(item(cursor.source, index)))
}

#[library(twin)]
fn nth_back<Real, T>(cursor: &mut Cursor<Real, T>, n: usize) -> Option<T> {
    let index = dispatch!(cursor.positions.nth_back(n)?);
    Some(intrinsic!(item(cursor.source, index)))
}

#[library(twin)]
fn len<Real, T>(cursor: &Cursor<Real, T>) -> usize {
    intrinsic!(distance(cursor.positions.start, cursor.positions.end))
}

#[library(extend)]
impl<C: iter::IntoIterator> IntoIterator for C {
    fn into_iter(self) -> C::IntoIter {
        for_start(self)
    }
}

#[library(twin)]
pub fn for_start<C: iter::IntoIterator>(items: C) -> C::IntoIter {
    describe!(|cx| describe::<C>(cx));
    dispatch!(<C as iter::IntoIterator>::into_iter(items) -> C::IntoIter)
}

/// The iterator `Real`, which gives what the option holds.
#[library(twin)]
pub fn at_most_one<Real: Iterator>(item: Option<Real::Item>) -> Real {
    describe!(|cx| describe::<Real>(cx));
    dispatch!(<Option<Real::Item>>::into_iter(item) -> Real)
}
