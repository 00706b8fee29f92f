//! The stacks that kernels run on, kept from one launch to the next because mapping them is slow.

use crate::sync::lock;
use crate::{Error, ErrorKind, Result};
use std::cell::Cell;
use std::sync::Mutex;

pub(super) type Stack = corosensei::stack::DefaultStack;

/// Eight times CUDA's limit on a thread's local memory, since a debug build keeps copies. Only the
/// pages that are touched take memory.
const BYTES: usize = 4 << 20;
/// Each stack takes two of the process's mappings, of which Linux allows 65,530 by default.
const PLENTY: usize = 16 * 1024;

struct Store {
    free: Vec<Stack>,
    lent: usize,
}

static STORE: Mutex<Store> = Mutex::new(Store {
    free: Vec::new(),
    lent: 0,
});

fn out_of_memory(error: std::io::Error) -> Error {
    let message = format!("out of memory for the stacks of a block's threads: {error}");
    Error::new(ErrorKind::OutOfMemory, message)
}

/// Runs `code` on a stack of our own, since the launching thread's may be of any size.
pub(super) fn with_room(code: impl FnOnce()) -> Result<()> {
    thread_local!(static KEPT: Cell<Option<Stack>> = const { Cell::new(None) });
    let mut stack = match KEPT.try_with(Cell::take) {
        Ok(Some(stack)) => stack,
        _ => Stack::new(BYTES).map_err(out_of_memory)?,
    };
    corosensei::on_stack(&mut stack, code);
    let _ = KEPT.try_with(|kept| kept.set(Some(stack)));
    Ok(())
}

/// Borrowed stacks, and how many were asked for.
pub(super) struct Stacks(pub Vec<Stack>, usize);

impl Stacks {
    pub fn take(count: usize) -> Result<Stacks> {
        let mut stacks = Stacks::from_store(&mut lock(&STORE), count);
        stacks.fill().map_err(out_of_memory)?;
        Ok(stacks)
    }

    pub fn take_if_plentiful(count: usize) -> Option<Stacks> {
        let mut store = lock(&STORE);
        let mut stacks =
            (store.lent + count <= PLENTY).then(|| Stacks::from_store(&mut store, count))?;
        drop(store);
        stacks.fill().ok().map(|()| stacks)
    }

    fn from_store(store: &mut Store, count: usize) -> Stacks {
        store.lent += count;
        let kept = store.free.len().saturating_sub(count);
        Stacks(store.free.drain(kept..).collect(), count)
    }

    fn fill(&mut self) -> std::io::Result<()> {
        while self.0.len() < self.1 {
            self.0.push(Stack::new(BYTES)?);
        }
        Ok(())
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        let mut store = lock(&STORE);
        store.lent -= self.1;
        store.free.append(&mut self.0);
        store.free.truncate(PLENTY);
    }
}
