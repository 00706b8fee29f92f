//! The methods of `Iterator` that make another.

use super::combining::{Chain, Zip};
use super::cursor::for_start;
use super::filtering::{Filter, FilterMap, MapWhile, TakeWhile};
use super::flatten::Flatten;
use super::mapping::{Copied, Enumerate, Fuse, Map, Rev};
use super::peekable::Peekable;
use super::skipping::{Skip, StepBy, Take};
use super::sources::FromFn;
use super::trust::{is_measured, is_pure};
use chevrons_macros::library;
use std::iter;

#[library(extend)]
impl<I: Iterator> Adapters for I {
    fn by_ref(&mut self) -> &mut I {
        self
    }

    fn map<B, F: FnMut(I::Item) -> B>(self, f: F) -> iter::Map<I, F> {
        intrinsic!(stand_in(Map { source: self, f }))
    }

    fn inspect<F: FnMut(&I::Item)>(self, mut look: F) -> iter::Inspect<I, F> {
        let f = move |item: I::Item| {
            look(&item);
            item
        };
        intrinsic!(stand_in(Map { source: self, f }))
    }

    fn cloned<'a, T: Clone + 'a>(self) -> iter::Cloned<I>
    where
        I: Iterator<Item = &'a T>,
    {
        let f = |item: &'a T| item.clone();
        intrinsic!(stand_in(Map { source: self, f }))
    }

    fn copied<'a, T: 'a>(self) -> iter::Copied<I>
    where
        I: Iterator<Item = &'a T>,
    {
        intrinsic!(stand_in(Copied { source: self }))
    }

    fn filter_map<B, F: FnMut(I::Item) -> Option<B>>(self, f: F) -> iter::FilterMap<I, F> {
        intrinsic!(stand_in(FilterMap { source: self, f }))
    }

    fn filter<P: FnMut(&I::Item) -> bool>(self, keep: P) -> iter::Filter<I, P> {
        intrinsic!(stand_in(Filter { source: self, keep }))
    }

    fn skip_while<P: FnMut(&I::Item) -> bool>(self, mut skip: P) -> iter::SkipWhile<I, P> {
        let mut found = false;
        let keep = move |item: &I::Item| {
            found = found || !skip(item);
            found
        };
        intrinsic!(stand_in(Filter { source: self, keep }))
    }

    fn take_while<P: FnMut(&I::Item) -> bool>(self, keep: P) -> iter::TakeWhile<I, P> {
        intrinsic!(stand_in(TakeWhile {
            source: self,
            keep,
            done: false
        }))
    }

    fn map_while<B, F: FnMut(I::Item) -> Option<B>>(self, f: F) -> iter::MapWhile<I, F> {
        intrinsic!(stand_in(MapWhile { source: self, f }))
    }

    fn scan<S, B, F>(self, mut state: S, mut map: F) -> iter::Scan<I, S, F>
    where
        F: FnMut(&mut S, I::Item) -> Option<B>,
    {
        let f = move |item: I::Item| map(&mut state, item);
        intrinsic!(stand_in(MapWhile { source: self, f }))
    }

    fn cycle(mut self) -> iter::Cycle<I>
    where
        I: Clone,
    {
        let start = self.clone();
        let f = move || {
            dispatch!(self.next(false)).or_else(|| {
                self = start.clone();
                dispatch!(self.next(false))
            })
        };
        intrinsic!(stand_in(FromFn { f }))
    }

    fn enumerate(self) -> iter::Enumerate<I> {
        intrinsic!(stand_in(Enumerate {
            source: self,
            count: 0
        }))
    }

    fn rev(self) -> iter::Rev<I>
    where
        I: DoubleEndedIterator,
    {
        describe!(|cx| cx.ask(I::next_back));
        intrinsic!(stand_in(Rev { source: self }))
    }

    fn fuse(self) -> iter::Fuse<I> {
        intrinsic!(stand_in(Fuse {
            source: self,
            done: false
        }))
    }

    fn peekable(self) -> iter::Peekable<I> {
        intrinsic!(stand_in(Peekable {
            source: self,
            peeked: None
        }))
    }

    fn skip(mut self, mut skipped: usize) -> iter::Skip<I> {
        // Where nothing can tell, skipping now keeps a test out of the loop.
        if host!(is_pure::<I>()) {
            if skipped > 0 {
                dispatch!(self.nth(skipped - 1, false));
            }
            skipped = 0;
        }
        intrinsic!(stand_in(Skip {
            source: self,
            skipped
        }))
    }

    fn take(self, left: usize) -> iter::Take<I> {
        intrinsic!(stand_in(Take { source: self, left }))
    }

    fn step_by(self, step: usize) -> iter::StepBy<I> {
        assert!(step != 0);
        intrinsic!(stand_in(StepBy {
            source: self,
            step,
            ahead: 0
        }))
    }

    fn zip<U: IntoIterator>(self, other: U) -> iter::Zip<I, U::IntoIter> {
        let mut zip = Zip {
            a: self,
            b: for_start(other),
            left: 0,
        };
        if host!(is_measured::<I, U::IntoIter>()) {
            zip.left = dispatch!(zip.a.len()).min(dispatch!(zip.b.len()));
        }
        intrinsic!(stand_in(zip))
    }

    fn chain<U: IntoIterator<Item = I::Item>>(self, other: U) -> iter::Chain<I, U::IntoIter> {
        let b = for_start(other);
        intrinsic!(stand_in(Chain {
            a: self,
            b,
            a_done: false,
            b_done: false
        }))
    }

    fn flatten(self) -> iter::Flatten<I>
    where
        I::Item: IntoIterator,
    {
        intrinsic!(stand_in(Flatten {
            source: self.fuse(),
            front: None,
            back: None
        }))
    }

    fn flat_map<U: IntoIterator, F: FnMut(I::Item) -> U>(self, f: F) -> iter::FlatMap<I, U, F> {
        intrinsic!(stand_in(Flatten {
            source: self.map(f).fuse(),
            front: None,
            back: None
        }))
    }
}
