//! The runs between the items that a closure picks.

use chevrons_macros::library;
use std::slice;

#[library(extend)]
#[stand_in { rest: Option<&'a [T]>, is_separator: P }]
impl<'a, T, P: FnMut(&T) -> bool> Split<'a, T, P> {
    fn next(&mut self) -> Option<&'a [T]> {
        let Some(rest) = self.rest.take() else {
            return None;
        };
        for i in 0..rest.len() {
            if (self.is_separator)(&intrinsic!(rest[i])) {
                self.rest = Some(&intrinsic!(rest[i + 1..]));
                return Some(&intrinsic!(rest[..i]));
            }
        }
        Some(rest)
    }

    fn next_back(&mut self) -> Option<&'a [T]> {
        let Some(rest) = self.rest.take() else {
            return None;
        };
        for behind in 0..rest.len() {
            let i = rest.len() - 1 - behind;
            if (self.is_separator)(&intrinsic!(rest[i])) {
                self.rest = Some(&intrinsic!(rest[..i]));
                return Some(&intrinsic!(rest[i + 1..]));
            }
        }
        Some(rest)
    }
}

#[library(extend)]
impl<T> SliceSplits for [T] {
    fn split<P: FnMut(&T) -> bool>(&self, is_separator: P) -> slice::Split<'_, T, P> {
        let rest = Some(self);
        intrinsic!(stand_in(Split { rest, is_separator }))
    }
}
