//! `a..=b` and `..=b`.

use crate::describe::{Describe, Outline, Parts, Recorder, type_ref};
use chevrons_codegen::facts::Shape;
use chevrons_macros::library;
use std::ops::{self, Bound, RangeBounds, RangeToInclusive};

// Neither end moves past the other, so neither can overflow.
#[library(extend)]
#[stand_in { start: T, end: T, exhausted: bool }]
impl<T> RangeInclusive<T> {
    fn nth(&mut self, n: usize) -> Option<T> {
        if self.exhausted || intrinsic!(raw_gt(self.start, self.end)) {
            return None;
        } else if n > 0 && n > intrinsic!(distance(self.start, self.end) -> usize) {
            (self.start, self.exhausted) = (self.end, true);
            return None;
        }
        let item = intrinsic!(forward(self.start, n) -> T);
        self.exhausted = intrinsic!(raw_ge(item, self.end));
        self.start = if self.exhausted {
            item
        } else {
            intrinsic!(successor(item))
        };
        Some(item)
    }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        if self.exhausted || intrinsic!(raw_gt(self.start, self.end)) {
            return None;
        } else if n > 0 && n > intrinsic!(distance(self.start, self.end) -> usize) {
            (self.end, self.exhausted) = (self.start, true);
            return None;
        }
        let item = intrinsic!(backward(self.end, n) -> T);
        self.exhausted = intrinsic!(raw_le(item, self.start));
        self.end = if self.exhausted {
            item
        } else {
            intrinsic!(predecessor(item))
        };
        Some(item)
    }

    fn len(&self) -> usize {
        if self.exhausted || intrinsic!(raw_gt(self.start, self.end)) {
            return 0;
        }
        intrinsic!(distance(self.start, self.end) -> usize).saturating_add(1)
    }
}

impl<T> Outline for ops::RangeInclusive<T> {
    fn outline(cx: &mut Recorder) {
        RangeInclusive::<T>::outline(cx);
        cx.outline::<Self>(|| Shape::Alias(type_ref::<RangeInclusive<T>>()));
    }

    fn inspect(&self, parts: &mut Parts<'_>) -> usize {
        parts.part(self.start());
        parts.part(self.end());
        parts.part(&matches!(self.end_bound(), Bound::Excluded(_)));
        0
    }
}

#[diagnostic::do_not_recommend]
impl<T: Describe> Describe for ops::RangeInclusive<T> {
    fn describe(cx: &mut Recorder) {
        Self::outline(cx);
        T::describe(cx);
    }
}

#[library(extend)]
impl<T> RangesInclusive for ops::RangeInclusive<T> {
    fn new(start: T, end: T) -> Self {
        start..=end
    }

    fn start(&self) -> &T {
        &intrinsic!(same(self) -> &RangeInclusive<T>).start
    }

    fn end(&self) -> &T {
        &intrinsic!(same(self) -> &RangeInclusive<T>).end
    }

    fn into_inner(self) -> (T, T) {
        (*self.start(), *self.end())
    }

    fn contains<U: PartialOrd<T> + ?Sized>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
    {
        let range = intrinsic!(same(self) -> &RangeInclusive<T>);
        range.start <= *item
            && if range.exhausted {
                *item < range.end
            } else {
                *item <= range.end
            }
    }

    fn is_empty(&self) -> bool
    where
        T: PartialOrd,
    {
        let range = intrinsic!(same(self) -> &RangeInclusive<T>);
        range.exhausted || !(range.start <= range.end)
    }
}

#[library(remote)]
#[derive(Clone, Copy, PartialEq)]
struct RangeToInclusive<T> {
    end: T,
}

#[library(extend)]
impl<T: PartialOrd> RangesToInclusive for RangeToInclusive<T> {
    fn contains<U: PartialOrd<T> + ?Sized>(&self, item: &U) -> bool {
        *item <= self.end
    }
}
