//! A stable radix sort, a byte at a time from the least significant.
//!
//! Each pass moves the items between the buffer and a spare, unless all have the same digit. A pass that
//! fails leaves its source whole, and that is what the buffer then gets.

mod key;
mod runs;
mod status;
mod sweep;

pub use key::SortKey;

use super::is_serial;
use super::relay::Series;
use crate::prelude::*;
use crate::{BufferSliceMut, Result};
use std::mem::MaybeUninit;

const BINS: usize = 256;

/// What is said where two calls of the closure disagree.
macro_rules! unsteady {
    () => {
        "the key of an item has changed during the sort"
    };
}
use unsteady;

/// With `is_wide`, the cooperative form counts in 64 bits even if 30 would do.
pub fn sort<T: Storable, K: SortKey, F: Fn(&T) -> K + Value>(
    items: BufferSliceMut<'_, T>,
    key: F,
    is_wide: bool,
) -> Result<()> {
    items.slice(..).check()?;
    let (len, device) = (items.len(), items.device());
    if len < 2 || size_of::<T>() == 0 {
        return Ok(());
    }
    let (mut spare, mut series) = (
        Buffer::uninit(len, device)?,
        Series::new(2 * K::DIGITS + 1, device)?,
    );
    // SAFETY: a pass that ends has permuted the items, and what another wrote is overwritten.
    let mut items = unsafe { items.as_maybe_uninit() };
    let key = move |item: &MaybeUninit<T>| {
        // SAFETY: the passes read only the buffer's items, and where a pass that ended has put them.
        key(unsafe { item.assume_init_ref() })
    };
    let passes = match is_serial(device) {
        true => runs::sort(&mut items, &mut spare, key, &mut series),
        false => sweep::sort(&mut items, &mut spare, key, &mut series, is_wide),
    };
    series.restore(items, &spare).and(passes)
}
