//! The stand-ins that hold two iterators.

use super::trust::{is_counted, is_indexed};
use chevrons_macros::library;

// `left` counts the pairs if both iterators are indexed, so that a loop has one test.
#[library(extend)]
#[stand_in { a: A, b: B, left: usize }]
impl<A: Iterator, B: Iterator> Zip<A, B> {
    fn next(&mut self, folding: bool) -> Option<(A::Item, B::Item)> {
        if host!(is_indexed::<A>() && is_indexed::<B>()) {
            if self.left == 0 {
                return None;
            }
            self.left = intrinsic!(predecessor(self.left));
            let a = dispatch!(self.a.next(false)).unwrap_unchecked();
            return Some((a, dispatch!(self.b.next(false)).unwrap_unchecked()));
        } else if host!(is_counted::<A>() && is_counted::<B>()) {
            if folding && self.len() == 0 {
                return None;
            }
        }
        let Some(a) = dispatch!(self.a.next(false)) else {
            return None;
        };
        let Some(b) = dispatch!(self.b.next(false)) else {
            return None;
        };
        Some((a, b))
    }

    fn next_back(&mut self) -> Option<(A::Item, B::Item)> {
        if host!(is_indexed::<A>() && is_indexed::<B>()) {
            if self.left == 0 {
                return None;
            }
            self.left = intrinsic!(predecessor(self.left));
        }
        let (a, b) = (dispatch!(self.a.len()), dispatch!(self.b.len()));
        if a > b {
            dispatch!(self.a.nth_back(a - b - 1));
        } else if b > a {
            dispatch!(self.b.nth_back(b - a - 1));
        }
        dispatch!(self.a.next_back()).zip(dispatch!(self.b.next_back()))
    }

    fn len(&self) -> usize {
        dispatch!(self.a.len()).min(dispatch!(self.b.len()))
    }
}

// Only the iterator that is tried first is given up once it ends.
#[library(extend)]
#[stand_in { a: A, b: B, a_done: bool, b_done: bool }]
impl<A: Iterator, B: Iterator<Item = A::Item>> Chain<A, B> {
    fn next(&mut self, folding: bool) -> Option<A::Item> {
        if !self.a_done
            && let item @ Some(_) = dispatch!(self.a.next(folding))
        {
            return item;
        }
        self.a_done = true;
        if self.b_done {
            None
        } else {
            dispatch!(self.b.next(folding))
        }
    }

    fn next_back(&mut self) -> Option<A::Item> {
        if !self.b_done
            && let item @ Some(_) = dispatch!(self.b.next_back())
        {
            return item;
        }
        self.b_done = true;
        if self.a_done {
            None
        } else {
            dispatch!(self.a.next_back())
        }
    }

    fn len(&self) -> usize {
        dispatch!(self.a.len()).saturating_add(dispatch!(self.b.len()))
    }
}
