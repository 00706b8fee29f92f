//! `Peekable`.

use chevrons_macros::library;
use std::iter;

#[library(extend)]
#[stand_in { source: I, peeked: Option<Option<T>> }]
impl<I: Iterator<Item = T>, T> Peekable<I, T> {
    fn next(&mut self, folding: bool) -> Option<T> {
        if let Some(item) = self.peeked.take() {
            return item;
        }
        Some(dispatch!(self.source.next(folding)?))
    }

    fn next_back(&mut self) -> Option<T> {
        if let Some(None) = self.peeked {
            return None;
        }
        match (dispatch!(self.source.next_back()), &mut self.peeked) {
            (None, Some(first)) => first.take(),
            (item, _) => item,
        }
    }

    fn len(&self) -> usize {
        match self.peeked {
            Some(None) => 0,
            _ => dispatch!(self.source.len()).saturating_add(self.peeked.is_some() as usize),
        }
    }
}

#[library(extend)]
impl<I: Iterator> Peekables for iter::Peekable<I> {
    fn peek_mut(&mut self) -> Option<&mut I::Item> {
        let this = intrinsic!(same(self) -> &mut Peekable<I, I::Item>);
        let item = dispatch!((*self).next(false));
        this.peeked.insert(item).as_mut()
    }

    fn peek(&mut self) -> Option<&I::Item> {
        self.peek_mut().map(|item| &*item)
    }

    fn next_if(&mut self, wanted: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if self.peek().is_some_and(wanted) {
            dispatch!((*self).next(false))
        } else {
            None
        }
    }

    fn next_if_eq<T: ?Sized>(&mut self, expected: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(|item| *item == *expected)
    }
}
