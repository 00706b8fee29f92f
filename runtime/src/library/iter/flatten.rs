//! The stand-in for `Flatten` and `FlatMap`.

use super::cursor::for_start;
use chevrons_macros::library;

// `source` is fused.
#[library(extend)]
#[stand_in { source: I, front: Option<U>, back: Option<U> }]
impl<I: Iterator<Item: IntoIterator<IntoIter = U>>, U: Iterator> Flatten<I, U> {
    fn next(&mut self, folding: bool) -> Option<U::Item> {
        loop {
            while let Some(inner) = &mut self.front {
                return Some(dispatch!((*inner).next(folding) else break));
            }
            self.front = Some(for_start(dispatch!(self.source.next(folding) else break)));
        }
        self.front = None;
        while let Some(inner) = &mut self.back {
            return Some(dispatch!((*inner).next(folding) else break));
        }
        self.back = None;
        None
    }

    fn next_back(&mut self) -> Option<U::Item> {
        loop {
            while let Some(inner) = &mut self.back {
                return Some(dispatch!((*inner).next_back() else break));
            }
            self.back = Some(for_start(dispatch!(self.source.next_back() else break)));
        }
        self.back = None;
        while let Some(inner) = &mut self.front {
            return Some(dispatch!((*inner).next_back() else break));
        }
        self.front = None;
        None
    }
}
