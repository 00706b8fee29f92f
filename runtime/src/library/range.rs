//! Ranges, which are their own iterators.

use crate::describe::{Outline, Probe, Recorder};
use chevrons_macros::library;
use std::ops::{Range, RangeFrom, RangeFull, RangeTo, RangeToInclusive};

#[library(remote(|cx| cx.implement("next", Probe::<Self>::NEW, next::__device::<T>)))]
#[derive(Clone, Default, PartialEq)]
struct Range<T> {
    start: T,
    end: T,
}

#[library(remote)]
#[derive(Clone, PartialEq)]
struct RangeFrom<T> {
    start: T,
}

#[library(remote)]
#[derive(Clone, Copy, PartialEq)]
struct RangeTo<T> {
    end: T,
}

#[library(remote)]
#[derive(Clone, Copy, PartialEq)]
struct RangeToInclusive<T> {
    end: T,
}

#[library(remote)]
#[derive(Clone, Copy, Default, PartialEq)]
struct RangeFull;

/// Stands in for `core`'s, whose fields are private.
#[library]
#[derive(Clone, PartialEq)]
struct RangeInclusive<T> {
    start: T,
    end: T,
    exhausted: bool,
}

impl<T> Outline for std::ops::RangeInclusive<T> {
    fn outline(cx: &mut Recorder) {
        cx.alias::<Self, RangeInclusive<T>>();
    }
}

#[library(twin)]
fn next<T>(range: &mut Range<T>) -> Option<T> {
    if dispatch!(<T>::lt(&range.start, &range.end) -> bool) {
        let item = intrinsic!(read(&range.start) -> T);
        range.start = intrinsic!(successor(range.start) -> T);
        Some(item)
    } else {
        None
    }
}
