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

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let lists = std::iter::successors(Some(self), |list| list.rest.get().map(Box::as_ref));
        lists.flat_map(|list| &list.items).map_while(OnceLock::get)
    }

    /// Like `iter().find(..)`, in a form that finds the first item in a few instructions.
    #[inline]
    pub fn find(&self, matches: impl Fn(&T) -> bool) -> Option<&T> {
        let mut list = self;
        loop {
            for slot in &list.items {
                let item = slot.get()?;
                if matches(item) {
                    return Some(item);
                }
                std::hint::cold_path();
            }
            list = list.rest.get()?;
        }
    }

    pub fn push(&self, item: T) -> &T {
        let (mut list, mut item) = (self, item);
        loop {
            for slot in &list.items {
                match slot.set(item) {
                    Ok(()) => return slot.wait(),
                    Err(back) => item = back,
                }
            }
            list = list.rest.get_or_init(|| Box::new(GrowingList::new()));
        }
    }

    /// The item that `matches`, added first if there is none. What `make` returns must match.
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

/// A map from small numbers that only grows, is read without a lock, and holds its first items
/// inline. It is a trie, so a look-up takes logarithmic time.
pub(crate) struct GrowingMap<T> {
    items: [OnceLock<(usize, T)>; 3],
    children: OnceLock<Box<[GrowingMap<T>; 4]>>,
}

impl<T> GrowingMap<T> {
    pub const fn new() -> Self {
        GrowingMap {
            items: [const { OnceLock::new() }; 3],
            children: OnceLock::new(),
        }
    }

    #[inline]
    pub fn get(&self, key: usize) -> Option<&T> {
        let (mut node, mut bits) = (self, key);
        loop {
            for slot in &node.items {
                let (found, item) = slot.get()?;
                if *found == key {
                    return Some(item);
                }
                std::hint::cold_path();
            }
            (node, bits) = (&node.children.get()?[bits % 4], bits / 4);
        }
    }

    pub fn get_or_insert(&self, key: usize, make: impl Fn() -> T) -> &T {
        let (mut node, mut bits) = (self, key);
        loop {
            for slot in &node.items {
                let (found, item) = slot.get_or_init(|| (key, make()));
                if *found == key {
                    return item;
                }
            }
            let children = (node.children).get_or_init(|| Box::new([const { Self::new() }; 4]));
            (node, bits) = (&children[bits % 4], bits / 4);
        }
    }
}
