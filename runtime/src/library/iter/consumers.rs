//! The methods of the iterator traits that take items.

use super::cursor::for_start;
use super::trust::{is_counted, is_plain};
use crate::library::control::Try;
use chevrons_macros::library;
use std::cmp::Ordering;
use std::iter;

#[library(extend)]
impl<I: iter::Iterator> Iterator for I {
    fn next(&mut self) -> Option<I::Item> {
        dispatch!((*self).next(false))
    }

    fn nth(&mut self, n: usize) -> Option<I::Item> {
        dispatch!((*self).nth(n, false))
    }

    fn fold<B, F: FnMut(B, I::Item) -> B>(mut self, mut total: B, mut f: F) -> B {
        loop {
            let item = dispatch!(self.next(true) else break);
            total = f(total, item);
        }
        total
    }

    fn for_each<F: FnMut(I::Item)>(mut self, mut f: F) {
        loop {
            let item = dispatch!(self.next(true) else break);
            f(item);
        }
    }

    fn count(mut self) -> usize {
        if host!(is_plain::<I>()) {
            let count = dispatch!(self.len());
            let more = dispatch!(self.nth(usize::MAX, false));
            assert!(more.is_none(), "count overflowed usize");
            count
        } else {
            self.fold(0, |count, _| intrinsic!(successor(count)))
        }
    }

    fn last(mut self) -> Option<I::Item> {
        if host!(is_plain::<I>()) {
            dispatch!(self.next_back())
        } else {
            self.fold(None, |_, item| Some(item))
        }
    }

    fn reduce<F: FnMut(I::Item, I::Item) -> I::Item>(mut self, f: F) -> Option<I::Item> {
        let first = dispatch!(self.next(false)?);
        Some(self.fold(first, f))
    }

    fn try_fold<B, F, R>(&mut self, mut total: B, mut f: F) -> R
    where
        F: FnMut(B, I::Item) -> R,
        R: Try<Output = B>,
    {
        loop {
            let item = dispatch!((*self).next(false) else break);
            let outcome = f(total, item);
            let Ok(more) = outcome.branch() else {
                return outcome;
            };
            total = more;
        }
        R::succeed(total)
    }

    fn try_for_each<F: FnMut(I::Item) -> R, R: Try<Output = ()>>(&mut self, mut f: F) -> R {
        self.try_fold((), |(), item| f(item))
    }

    fn sum<S: iter::Sum<I::Item>>(self) -> S {
        S::sum(self)
    }

    fn product<P: iter::Product<I::Item>>(self) -> P {
        P::product(self)
    }

    fn find_map<B, F: FnMut(I::Item) -> Option<B>>(&mut self, mut f: F) -> Option<B> {
        loop {
            let item = dispatch!((*self).next(false) else break);
            if let found @ Some(_) = f(item) {
                return found;
            }
        }
        None
    }

    fn find<P: FnMut(&I::Item) -> bool>(&mut self, mut wanted: P) -> Option<I::Item> {
        loop {
            let item = dispatch!((*self).next(false)?);
            if wanted(&item) {
                return Some(item);
            }
        }
    }

    fn position<P: FnMut(I::Item) -> bool>(&mut self, mut wanted: P) -> Option<usize> {
        let mut index = 0;
        loop {
            let item = dispatch!((*self).next(false) else break);
            if wanted(item) {
                return Some(index);
            }
            index = intrinsic!(successor(index));
        }
        None
    }

    fn rposition<P: FnMut(I::Item) -> bool>(&mut self, wanted: P) -> Option<usize>
    where
        I: iter::ExactSizeIterator + iter::DoubleEndedIterator,
    {
        let len = (*self).len();
        self.rev().position(wanted).map(|behind| len - 1 - behind)
    }

    fn any<F: FnMut(I::Item) -> bool>(&mut self, f: F) -> bool {
        self.position(f).is_some()
    }

    fn all<F: FnMut(I::Item) -> bool>(&mut self, mut f: F) -> bool {
        self.position(|item| !f(item)).is_none()
    }

    fn max_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(self, mut compare: F) -> Option<I::Item> {
        self.reduce(|best, item| {
            if compare(&best, &item).is_gt() {
                best
            } else {
                item
            }
        })
    }

    fn min_by<F: FnMut(&I::Item, &I::Item) -> Ordering>(self, mut compare: F) -> Option<I::Item> {
        self.reduce(|best, item| {
            if compare(&best, &item).is_gt() {
                item
            } else {
                best
            }
        })
    }

    fn max(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.max_by(|a, b| Ord::cmp(a, b))
    }

    fn min(self) -> Option<I::Item>
    where
        I::Item: Ord,
    {
        self.min_by(|a, b| Ord::cmp(a, b))
    }

    fn max_by_key<K: Ord, F: FnMut(&I::Item) -> K>(self, key: F) -> Option<I::Item> {
        by_key(self, key, false)
    }

    fn min_by_key<K: Ord, F: FnMut(&I::Item) -> K>(self, key: F) -> Option<I::Item> {
        by_key(self, key, true)
    }

    fn is_sorted_by<F: FnMut(&I::Item, &I::Item) -> bool>(mut self, mut ordered: F) -> bool {
        let Some(mut last) = dispatch!(self.next(false)) else {
            return true;
        };
        self.all(|item| {
            let holds = ordered(&last, &item);
            last = item;
            holds
        })
    }

    fn is_sorted(self) -> bool
    where
        I::Item: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn eq<U: IntoIterator>(self, other: U) -> bool
    where
        I::Item: PartialEq<U::Item>,
    {
        let other = for_start(other);
        if host!(is_counted::<I>() && is_counted::<U::IntoIter>()) {
            if dispatch!(self.len()) != dispatch!(other.len()) {
                return false;
            }
        }
        let order = compare(self, other, |a, b| (a == b).then_some(Ordering::Equal));
        matches!(order, Some(Ordering::Equal))
    }

    fn ne<U: IntoIterator>(self, other: U) -> bool
    where
        I::Item: PartialEq<U::Item>,
    {
        !self.eq(other)
    }

    fn cmp<U: IntoIterator<Item = I::Item>>(self, other: U) -> Ordering
    where
        I::Item: Ord,
    {
        compare(self, for_start(other), |a, b| Some(Ord::cmp(&a, &b))).unwrap_unchecked()
    }

    fn partial_cmp<U: IntoIterator>(self, other: U) -> Option<Ordering>
    where
        I::Item: PartialOrd<U::Item>,
    {
        compare(self, for_start(other), |a, b| {
            PartialOrd::partial_cmp(&a, &b)
        })
    }

    fn collect<B: FromIterator<I::Item>>(self) -> B {
        describe!(|cx| cx.refuse(
            "`collect` needs the heap, which device code does not have; \
             fill an array with `array::from_fn` or a loop, or use `fold`"
        ));
        intrinsic!(undefined())
    }
}

/// The first item with the least key, or else the last with the greatest.
#[library(twin)]
fn by_key<I: iter::Iterator, K: Ord>(
    mut items: I,
    mut key: impl FnMut(&I::Item) -> K,
    least: bool,
) -> Option<I::Item> {
    let mut best = dispatch!(items.next(false)?);
    let mut best_key = key(&best);
    loop {
        let item = dispatch!(items.next(true) else break);
        let item_key = key(&item);
        if Ord::cmp(&best_key, &item_key).is_gt() == least {
            best = item;
            best_key = item_key;
        }
    }
    Some(best)
}

#[library(twin)]
fn compare<A: iter::Iterator, B: iter::Iterator>(
    mut a: A,
    mut b: B,
    order: impl Fn(A::Item, B::Item) -> Option<Ordering>,
) -> Option<Ordering> {
    loop {
        match (dispatch!(a.next(false)), dispatch!(b.next(false))) {
            (Some(x), Some(y)) => match order(x, y) {
                Some(Ordering::Equal) => {}
                decided => return decided,
            },
            (x, y) => return Some(x.is_some().cmp(&y.is_some())),
        }
    }
}

#[library(extend)]
impl<I: iter::DoubleEndedIterator> DoubleEndedIterator for I {
    fn next_back(&mut self) -> Option<I::Item> {
        describe!(|cx| cx.ask(I::next_back));
        dispatch!((*self).next_back())
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        self.rev().nth(n)
    }

    fn rfold<B, F: FnMut(B, I::Item) -> B>(self, total: B, f: F) -> B {
        self.rev().fold(total, f)
    }

    fn try_rfold<B, F: FnMut(B, I::Item) -> R, R: Try<Output = B>>(&mut self, total: B, f: F) -> R {
        self.rev().try_fold(total, f)
    }

    fn rfind<P: FnMut(&I::Item) -> bool>(&mut self, wanted: P) -> Option<I::Item> {
        self.rev().find(wanted)
    }
}

#[library(extend)]
impl<I: iter::ExactSizeIterator> ExactSizeIterator for I {
    fn len(&self) -> usize {
        dispatch!(<I as iter::ExactSizeIterator>::len(self) -> usize)
    }
}
