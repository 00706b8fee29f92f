//! How a tile learns the total of all before it, without waiting for them to learn theirs.
//!
//! The usual decoupled look-back combines whatever it finds, so its rounding depends on timing. Here tiles
//! are in groups of 32, and a tile combines the totals of the earlier ones of its group by a fixed tree.
//! For the earlier groups it looks back to the nearest whose *prefix*, the total up to its end, is known.
//! It then goes forward again over their own totals, which gives the bits that waiting would have.

use crate::Result;
use crate::prelude::*;
use std::mem::MaybeUninit;

pub const GROUP: usize = WARP_SIZE;

/// A flag says which of its values have been written.
const HAS_TOTAL: u32 = 1;
const HAS_PREFIX: u32 = 2;

/// The tiles come first in each array, and then the groups. Each group has two values.
#[derive(Clone, Copy, Arguments)]
pub struct Board<'a, T: Storable> {
    flags: SliceMut<'a, u32>,
    values: SliceMut<'a, MaybeUninit<T>>,
    tiles: usize,
}

pub struct Memory<T>(Buffer<u32>, Buffer<MaybeUninit<T>>, usize);

impl<T: Storable> Memory<T> {
    pub fn new(tiles: usize, device: Device) -> Result<Self> {
        let groups = tiles / GROUP;
        let flags = Buffer::zeroed_on(tiles + groups, device)?;
        Ok(Memory(
            flags,
            Buffer::uninit(tiles + 2 * groups, device)?,
            tiles,
        ))
    }

    pub fn board(&mut self) -> BoardArgs<&mut Buffer<u32>, &mut Buffer<MaybeUninit<T>>> {
        let Memory(flags, values, tiles) = self;
        BoardArgs {
            flags,
            values,
            tiles: *tiles,
        }
    }
}

#[device]
impl<T: Storable> Board<'_, T> {
    fn post(self, flag: usize, state: u32, at: usize, value: T) {
        self.values[at] = MaybeUninit::new(value);
        self.flags.atomic(flag).store(state, Release);
    }

    /// If its tile has panicked, the runtime ends this wait.
    fn wait(self, flag: usize) -> u32 {
        let flag = self.flags.atomic(flag);
        loop {
            if let state @ 1.. = flag.load(Acquire) {
                return state;
            }
        }
    }

    fn of_group(self, group: usize, state: u32) -> usize {
        self.tiles + 2 * group + usize::from(state == HAS_PREFIX)
    }

    pub fn post_tile(self, tile: usize, total: T) {
        self.post(tile, HAS_TOTAL, tile, total);
    }

    pub fn post_group(self, group: usize, total: T) {
        self.post(
            self.tiles + group,
            HAS_TOTAL,
            self.of_group(group, HAS_TOTAL),
            total,
        );
    }

    pub fn post_prefix(self, group: usize, prefix: T) {
        self.post(
            self.tiles + group,
            HAS_PREFIX,
            self.of_group(group, HAS_PREFIX),
            prefix,
        );
    }

    /// Waits for a tile's total.
    pub fn tile(self, tile: usize) -> T {
        self.wait(tile);
        // SAFETY: its flag is set.
        unsafe { self.values[tile].assume_init() }
    }

    /// Waits for the total of the groups before this one, which is not the first.
    pub fn before(self, group: usize, combine: impl Fn(T, T) -> T) -> T {
        let mut known = group - 1;
        let state = loop {
            match self.wait(self.tiles + known) {
                HAS_TOTAL if known > 0 => known -= 1,
                state => break state,
            }
        };
        // SAFETY: the flag of each has said so, and a total is written before a prefix.
        let value =
            |group, state| unsafe { self.values[self.of_group(group, state)].assume_init() };
        (known + 1..group).fold(value(known, state), |total, group| {
            combine(total, value(group, HAS_TOTAL))
        })
    }
}
