//! The stand-in for `Flatten` and `FlatMap`.

use super::cursor::for_start;
use chevrons_macros::library;

// `source` is fused.
#[library(extend)]
#[stand_in { source: I, front: Option<U>, back: Option<U> }]
impl<I: Iterator<Item: IntoIterator<IntoIter = U>>, U: Iterator> Flatten<I, U> {
    fn next(&mut self, folding: bool) -> Option<U::Item> {
        loop {
            if let Some(inner) = &mut self.front
                && let item @ Some(_) = dispatch!((*inner).next(folding))
            {
                return item;
            }
            let Some(items) = dispatch!(self.source.next(folding)) else {
                break;
            };
            self.front = Some(for_start(items));
        }
        self.front = None;
        if let Some(inner) = &mut self.back
            && let item @ Some(_) = dispatch!((*inner).next(folding))
        {
            return item;
        }
        self.back = None;
        None
    }

    fn next_back(&mut self) -> Option<U::Item> {
        loop {
            if let Some(inner) = &mut self.back
                && let item @ Some(_) = dispatch!((*inner).next_back())
            {
                return item;
            }
            let Some(items) = dispatch!(self.source.next_back()) else {
                break;
            };
            self.back = Some(for_start(items));
        }
        self.back = None;
        if let Some(inner) = &mut self.front
            && let item @ Some(_) = dispatch!((*inner).next_back())
        {
            return item;
        }
        self.front = None;
        None
    }
}
