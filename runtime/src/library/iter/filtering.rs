//! The stand-ins that choose items by their value.

use chevrons_macros::library;

#[library(extend)]
#[stand_in { source: I, keep: P }]
impl<I: Iterator, P: FnMut(&I::Item) -> bool> Filter<I, P> {
    fn next(&mut self, folding: bool) -> Option<I::Item> {
        loop {
            let item = dispatch!(self.source.next(folding)?);
            if (self.keep)(&item) {
                return Some(item);
            }
        }
    }

    fn next_back(&mut self) -> Option<I::Item> {
        loop {
            let item = dispatch!(self.source.next_back()?);
            if (self.keep)(&item) {
                return Some(item);
            }
        }
    }
}

#[library(extend)]
#[stand_in { source: I, f: F }]
impl<I: Iterator, B, F: FnMut(I::Item) -> Option<B>> FilterMap<I, F> {
    fn next(&mut self, folding: bool) -> Option<B> {
        loop {
            if let Some(kept) = (self.f)(dispatch!(self.source.next(folding)?)) {
                return Some(kept);
            }
        }
    }

    fn next_back(&mut self) -> Option<B> {
        loop {
            if let Some(kept) = (self.f)(dispatch!(self.source.next_back()?)) {
                return Some(kept);
            }
        }
    }
}

#[library(extend)]
#[stand_in { source: I, keep: P, done: bool }]
impl<I: Iterator, P: FnMut(&I::Item) -> bool> TakeWhile<I, P> {
    fn next(&mut self) -> Option<I::Item> {
        if !self.done {
            let item = dispatch!(self.source.next(false)?);
            if (self.keep)(&item) {
                return Some(item);
            }
        }
        self.done = true;
        None
    }
}

#[library(extend)]
#[stand_in { source: I, f: F }]
impl<I: Iterator, B, F: FnMut(I::Item) -> Option<B>> MapWhile<I, F> {
    fn next(&mut self) -> Option<B> {
        (self.f)(dispatch!(self.source.next(false)?))
    }
}
