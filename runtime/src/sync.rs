//! Sharing between threads.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Ignores poisoning: no lock here guards a state that a panic can leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A short list that only grows, is read without a lock, and holds its first items inline.
pub(crate) struct GrowingList<T> {
    items: [OnceLock<T>; 3],
    rest: OnceLock<Box<GrowingList<T>>>,
}

impl<T> GrowingList<T> {
    pub const fn new() -> Self {
        GrowingList {
            items: [const { OnceLock::new() }; 3],
            rest: OnceLock::new(),
        }
    }

    #[inline]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter { list: self, at: 0 }
    }

    /// The item that `matches`, added first if there is none. What `make` returns must match.
    #[inline]
    pub fn find_or_push(&self, matches: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> &T {
        let (mut list, mut make) = (self, Some(make));
        loop {
            for slot in &list.items {
                let item = slot.get_or_init(|| make.take().expect("a new item matches")());
                if matches(item) {
                    return item;
                }
            }
            list = list.rest.get_or_init(|| Box::new(GrowingList::new()));
        }
    }
}

pub(crate) struct Iter<'a, T> {
    list: &'a GrowingList<T>,
    at: usize,
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        if self.at >= self.list.items.len() {
            (self.list, self.at) = (self.list.rest.get()?, 0);
        }
        let item = self.list.items[self.at].get()?;
        self.at += 1;
        Some(item)
    }
}
