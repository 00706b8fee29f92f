//! The stand-ins that give one item for each that they take. With a closure of the library's, `Map`
//! serves for several of `core`'s adapters.

use chevrons_macros::library;

#[library(extend)]
#[stand_in { source: I, f: F }]
impl<I: Iterator, B, F: FnMut(I::Item) -> B> Map<I, F> {
    fn next(&mut self, folding: bool) -> Option<B> {
        Some((self.f)(dispatch!(self.source.next(folding)?)))
    }

    fn next_back(&mut self) -> Option<B> {
        Some((self.f)(dispatch!(self.source.next_back()?)))
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I }]
impl<'a, T: 'a, I: Iterator<Item = &'a T>> Copied<I> {
    fn nth(&mut self, n: usize, folding: bool) -> Option<T> {
        Some(*dispatch!(self.source.nth(n, folding)?))
    }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        Some(*dispatch!(self.source.nth_back(n)?))
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I, count: usize }]
impl<I: Iterator> Enumerate<I> {
    fn nth(&mut self, n: usize, folding: bool) -> Option<(usize, I::Item)> {
        let item = dispatch!(self.source.nth(n, folding)?);
        let index = intrinsic!(raw_add(self.count, n));
        self.count = intrinsic!(successor(index));
        Some((index, item))
    }

    fn nth_back(&mut self, n: usize) -> Option<(usize, I::Item)> {
        let item = dispatch!(self.source.nth_back(n)?);
        let before = dispatch!(self.source.len());
        Some((intrinsic!(raw_add(self.count, before)), item))
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I }]
impl<I: Iterator> Rev<I> {
    fn nth(&mut self, n: usize) -> Option<I::Item> {
        Some(dispatch!(self.source.nth_back(n)?))
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        Some(dispatch!(self.source.nth(n, false)?))
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I, done: bool }]
impl<I: Iterator> Fuse<I> {
    fn nth(&mut self, n: usize, folding: bool) -> Option<I::Item> {
        while !self.done {
            return Some(dispatch!(self.source.nth(n, folding) else break));
        }
        self.done = true;
        None
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        while !self.done {
            return Some(dispatch!(self.source.nth_back(n) else break));
        }
        self.done = true;
        None
    }

    fn len(&self) -> usize {
        if self.done {
            0
        } else {
            dispatch!(self.source.len())
        }
    }
}
