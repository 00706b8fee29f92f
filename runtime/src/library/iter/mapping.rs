//! The stand-ins that take items one at a time. With a closure of the library's, some serve for
//! several of `core`'s adapters.

use chevrons_macros::library;

#[library(extend)]
#[stand_in { source: I, f: F }]
impl<I: Iterator, B, F: FnMut(I::Item) -> B> Map<I, F> {
    fn next(&mut self, folding: bool) -> Option<B> {
        match dispatch!(self.source.next(folding)) {
            Some(item) => Some((self.f)(item)),
            None => None,
        }
    }

    fn next_back(&mut self) -> Option<B> {
        match dispatch!(self.source.next_back()) {
            Some(item) => Some((self.f)(item)),
            None => None,
        }
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I, f: F }]
impl<I: Iterator, B, F: FnMut(I::Item) -> Option<B>> FilterMap<I, F> {
    fn next(&mut self, folding: bool) -> Option<B> {
        while let Some(item) = dispatch!(self.source.next(folding)) {
            if let kept @ Some(_) = (self.f)(item) {
                return kept;
            }
        }
        None
    }

    fn next_back(&mut self) -> Option<B> {
        while let Some(item) = dispatch!(self.source.next_back()) {
            if let kept @ Some(_) = (self.f)(item) {
                return kept;
            }
        }
        None
    }
}

#[library(extend)]
#[stand_in { source: I }]
impl<'a, T: 'a, I: Iterator<Item = &'a T>> Copied<I> {
    fn nth(&mut self, n: usize, folding: bool) -> Option<T> {
        dispatch!(self.source.nth(n, folding)).copied()
    }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        dispatch!(self.source.nth_back(n)).copied()
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I, count: usize }]
impl<I: Iterator> Enumerate<I> {
    fn nth(&mut self, n: usize, folding: bool) -> Option<(usize, I::Item)> {
        let Some(item) = dispatch!(self.source.nth(n, folding)) else {
            return None;
        };
        let index = intrinsic!(raw_add(self.count, n));
        self.count = intrinsic!(successor(index));
        Some((index, item))
    }

    fn nth_back(&mut self, n: usize) -> Option<(usize, I::Item)> {
        let Some(item) = dispatch!(self.source.nth_back(n)) else {
            return None;
        };
        Some((
            intrinsic!(raw_add(self.count, dispatch!(self.source.len()))),
            item,
        ))
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I }]
impl<I: Iterator> Rev<I> {
    fn nth(&mut self, n: usize) -> Option<I::Item> {
        dispatch!(self.source.nth_back(n))
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        dispatch!(self.source.nth(n, false))
    }

    fn len(&self) -> usize {
        dispatch!(self.source.len())
    }
}

#[library(extend)]
#[stand_in { source: I, done: bool }]
impl<I: Iterator> Fuse<I> {
    fn nth(&mut self, n: usize, folding: bool) -> Option<I::Item> {
        let item = if self.done {
            None
        } else {
            dispatch!(self.source.nth(n, folding))
        };
        self.done = item.is_none();
        item
    }

    fn nth_back(&mut self, n: usize) -> Option<I::Item> {
        let item = if self.done {
            None
        } else {
            dispatch!(self.source.nth_back(n))
        };
        self.done = item.is_none();
        item
    }

    fn len(&self) -> usize {
        if self.done {
            0
        } else {
            dispatch!(self.source.len())
        }
    }
}
