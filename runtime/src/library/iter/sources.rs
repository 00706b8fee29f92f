//! The free functions of `iter`.

use super::cursor::{at_most_one, for_start};
use chevrons_macros::library;
use std::iter;

#[library(extend)]
#[stand_in { f: F }]
impl<T, F: FnMut() -> Option<T>> FromFn<F> {
    fn next(&mut self) -> Option<T> {
        (self.f)()
    }
}

#[library(extend)]
#[stand_in { f: F }]
impl<T, F: FnMut() -> T> RepeatWith<F> {
    fn next(&mut self) -> Option<T> {
        Some((self.f)())
    }

    fn len(&self) -> usize {
        usize::MAX
    }
}

#[library(extend)]
#[stand_in { item: T, left: Option<usize> }]
impl<T: Clone> Repeat<T> {
    fn nth(&mut self, n: usize) -> Option<T> {
        let Some(left) = &mut self.left else {
            return Some(self.item.clone());
        };
        let after = left.saturating_sub(n);
        *left = after.saturating_sub(1);
        match after {
            0 => None,
            1 => Some(self.item),
            _ => Some(self.item.clone()),
        }
    }

    fn nth_back(&mut self, n: usize) -> Option<T> {
        self.nth(n)
    }

    fn len(&self) -> usize {
        self.left.unwrap_or(usize::MAX)
    }
}

#[library(twin)]
pub fn iter_empty<T>() -> iter::Empty<T> {
    at_most_one(None)
}

#[library(twin)]
pub fn iter_once<T>(item: T) -> iter::Once<T> {
    at_most_one(Some(item))
}

#[library(twin)]
pub fn iter_repeat<T: Clone>(item: T) -> iter::Repeat<T> {
    intrinsic!(stand_in(Repeat { item, left: None }))
}

#[library(twin)]
pub fn iter_repeat_n<T: Clone>(item: T, count: usize) -> iter::RepeatN<T> {
    let left = Some(count);
    intrinsic!(stand_in(Repeat { item, left }))
}

#[library(twin)]
pub fn iter_repeat_with<T, F: FnMut() -> T>(f: F) -> iter::RepeatWith<F> {
    intrinsic!(stand_in(RepeatWith { f }))
}

#[library(twin)]
pub fn iter_from_fn<T, F: FnMut() -> Option<T>>(f: F) -> iter::FromFn<F> {
    intrinsic!(stand_in(FromFn { f }))
}

#[library(twin)]
pub fn iter_successors<T, F: FnMut(&T) -> Option<T>>(
    mut next: Option<T>,
    mut after: F,
) -> iter::Successors<T, F> {
    let f = move || {
        let Some(item) = next.take() else { return None };
        next = after(&item);
        Some(item)
    };
    intrinsic!(stand_in(FromFn { f }))
}

#[library(twin)]
pub fn iter_zip<A: IntoIterator, B: IntoIterator>(
    a: A,
    b: B,
) -> iter::Zip<A::IntoIter, B::IntoIter> {
    for_start(a).zip(b)
}

#[library(twin)]
pub fn iter_chain<A: IntoIterator, B: IntoIterator<Item = A::Item>>(
    a: A,
    b: B,
) -> iter::Chain<A::IntoIter, B::IntoIter> {
    for_start(a).chain(b)
}
