//! The stand-ins that hold two iterators.

use super::trust::{is_counted, is_measured, is_pure};
use chevrons_macros::library;
use std::iter;

// `left` counts the pairs if they can be measured, so that a loop has one test.
#[library(extend)]
#[stand_in { a: A, b: B, left: usize }]
impl<A: Iterator, B: Iterator> Zip<A, B> {
    fn nth(&mut self, mut n: usize, folding: bool) -> Option<(A::Item, B::Item)> {
        if host!(is_measured::<A, B>() && is_pure::<iter::Zip<A, B>>()) {
            if n >= self.left {
                self.left = 0;
                return None;
            }
            self.left = self.left - 1 - n;
            let a = dispatch!(self.a.nth(n, false).unwrap_unchecked());
            return Some((a, dispatch!(self.b.nth(n, false).unwrap_unchecked())));
        }
        loop {
            let pair = if host!(is_measured::<A, B>()) {
                if self.left == 0 {
                    return None;
                }
                self.left -= 1;
                let a = dispatch!(self.a.next(false).unwrap_unchecked());
                (a, dispatch!(self.b.next(false).unwrap_unchecked()))
            } else {
                if host!(is_counted::<iter::Zip<A, B>>()) {
                    if folding && n == 0 && self.len() == 0 {
                        return None;
                    }
                }
                (
                    dispatch!(self.a.next(false)?),
                    dispatch!(self.b.next(false)?),
                )
            };
            if n == 0 {
                return Some(pair);
            }
            n -= 1;
        }
    }

    fn next_back(&mut self) -> Option<(A::Item, B::Item)> {
        if host!(is_measured::<A, B>()) {
            if self.left == 0 {
                return None;
            }
            self.left -= 1;
        }
        let (a, b) = (dispatch!(self.a.len()), dispatch!(self.b.len()));
        if a > b {
            dispatch!(self.a.nth_back(a - b - 1));
        } else if b > a {
            dispatch!(self.b.nth_back(b - a - 1));
        }
        Some((
            dispatch!(self.a.next_back()?),
            dispatch!(self.b.next_back()?),
        ))
    }

    fn len(&self) -> usize {
        if host!(is_measured::<A, B>()) {
            self.left
        } else {
            dispatch!(self.a.len()).min(dispatch!(self.b.len()))
        }
    }
}

// Only the iterator that is tried first is given up once it ends.
#[library(extend)]
#[stand_in { a: A, b: B, a_done: bool, b_done: bool }]
impl<A: Iterator, B: Iterator<Item = A::Item>> Chain<A, B> {
    fn next(&mut self, folding: bool) -> Option<A::Item> {
        while !self.a_done {
            return Some(dispatch!(self.a.next(folding) else break));
        }
        self.a_done = true;
        if self.b_done {
            return None;
        }
        Some(dispatch!(self.b.next(folding)?))
    }

    fn next_back(&mut self) -> Option<A::Item> {
        while !self.b_done {
            return Some(dispatch!(self.b.next_back() else break));
        }
        self.b_done = true;
        if self.a_done {
            return None;
        }
        Some(dispatch!(self.a.next_back()?))
    }

    fn len(&self) -> usize {
        dispatch!(self.a.len()).saturating_add(dispatch!(self.b.len()))
    }
}
