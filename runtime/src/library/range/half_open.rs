//! `a..b`, `a..` and `..b`.

use crate::describe::Probe;
use chevrons_macros::library;
use std::ops::{Range, RangeFrom, RangeTo};

#[library(remote(|cx| {
    let this = Probe::<Self>::NEW;
    cx.implement("next", this, next::__device::<T>);
    cx.implement("nth", this, nth::__device::<T>);
    cx.implement("next_back", this, next_back::__device::<T>);
    cx.implement("nth_back", this, nth_back::__device::<T>);
    cx.implement("len", this, len::__device::<T>);
}))]
#[derive(Clone, Default, PartialEq)]
struct Range<T> {
    start: T,
    end: T,
}

#[library(twin)]
fn next<T>(range: &mut Range<T>) -> Option<T> {
    let item = range.start;
    if intrinsic!(raw_ge(item, range.end)) {
        return None;
    }
    range.start = intrinsic!(successor(item));
    Some(item)
}

#[library(twin)]
fn next_back<T>(range: &mut Range<T>) -> Option<T> {
    if intrinsic!(raw_ge(range.start, range.end)) {
        return None;
    }
    range.end = intrinsic!(predecessor(range.end));
    Some(range.end)
}

// The length saturates, so it only shows that stepping by `n` does not wrap.
#[library(twin)]
fn nth<T>(range: &mut Range<T>, n: usize) -> Option<T> {
    let item = intrinsic!(forward(range.start, n) -> T);
    if n > 0 && n > len(range) || intrinsic!(raw_ge(item, range.end)) {
        range.start = range.end;
        return None;
    }
    range.start = intrinsic!(successor(item));
    Some(item)
}

#[library(twin)]
fn nth_back<T>(range: &mut Range<T>, n: usize) -> Option<T> {
    let after = intrinsic!(backward(range.end, n) -> T);
    if n > 0 && n > len(range) || intrinsic!(raw_ge(range.start, after)) {
        range.end = range.start;
        return None;
    }
    range.end = intrinsic!(predecessor(after));
    Some(range.end)
}

#[library(twin)]
fn len<T>(range: &Range<T>) -> usize {
    match intrinsic!(raw_lt(range.start, range.end) -> bool) {
        true => intrinsic!(distance(range.start, range.end)),
        false => 0,
    }
}

#[library(extend)]
impl<T: PartialOrd> Ranges for Range<T> {
    fn contains<U: PartialOrd<T> + ?Sized>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
    {
        self.start <= *item && *item < self.end
    }

    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}

#[library(remote(|cx| {
    cx.implement("nth", Probe::<Self>::NEW, nth_from::__device::<T>);
    cx.implement("len", Probe::<Self>::NEW, endless::__device::<T>);
}))]
#[derive(Clone, PartialEq)]
struct RangeFrom<T> {
    start: T,
}

#[library(twin)]
fn nth_from<T>(range: &mut RangeFrom<T>, n: usize) -> Option<T> {
    let item = intrinsic!(forward_checked(range.start, n) -> T);
    range.start = intrinsic!(forward_checked(item, 1usize));
    Some(item)
}

#[library(twin)]
fn endless<T>(_: &RangeFrom<T>) -> usize {
    usize::MAX
}

#[library(extend)]
impl<T: PartialOrd> RangesFrom for RangeFrom<T> {
    fn contains<U: PartialOrd<T> + ?Sized>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
    {
        self.start <= *item
    }
}

#[library(remote)]
#[derive(Clone, Copy, PartialEq)]
struct RangeTo<T> {
    end: T,
}

#[library(extend)]
impl<T: PartialOrd> RangesTo for RangeTo<T> {
    fn contains<U: PartialOrd<T> + ?Sized>(&self, item: &U) -> bool {
        *item < self.end
    }
}
