//! How a tile learns where its items of each bin go: a decoupled look-back for each bin.
//!
//! A tile has a word for each bin, whose low two bits are a tag. The rest are first the tile's own count,
//! and then the end of its items' place. The tags go round by two in each pass, so what the last pass
//! left reads as nothing yet, and the words need no clearing.

use super::BINS;
use crate::Result;
use crate::prelude::*;

/// Even a key that changes makes no place end beyond twice the length.
const NARROW_ITEMS: usize = 1 << 29;

const COUNT: usize = 1;
const END: usize = 2;

/// It has one or the other.
#[derive(Clone, Copy, Arguments)]
pub struct Status<'a> {
    narrow: SliceMut<'a, u32>,
    wide: Option<SliceMut<'a, usize>>,
}

pub struct Memory(Buffer<u32>, Option<Buffer<usize>>);

impl Memory {
    pub fn new(items: usize, tiles: usize, is_wide: bool, device: Device) -> Result<Memory> {
        let is_wide = is_wide || items >= NARROW_ITEMS;
        let narrow = Buffer::zeroed_on(if is_wide { 0 } else { tiles * BINS }, device)?;
        let wide = is_wide.then(|| Buffer::zeroed_on(tiles * BINS, device));
        Ok(Memory(narrow, wide.transpose()?))
    }

    pub fn status(&mut self) -> StatusArgs<'_, &mut Buffer<u32>, usize> {
        StatusArgs {
            narrow: &mut self.0,
            wide: self.1.as_mut(),
        }
    }
}

/// One bin's words in one pass, before which the items have moved so often.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub status: Status<'a>,
    pub bin: usize,
    pub moves: usize,
}

#[device]
impl Column<'_> {
    fn post(self, tile: usize, tag: usize, value: usize) {
        let (at, word) = (tile * BINS + self.bin, value << 2 | self.tag(tag));
        match self.status.wide {
            Some(wide) => wide.atomic(at).store(word, Relaxed),
            None => self.status.narrow.atomic(at).store(word as u32, Relaxed),
        }
    }

    fn tag(self, kind: usize) -> usize {
        (self.moves % 2 * 2 + kind) % 4
    }

    pub fn post_count(self, tile: usize, count: usize) {
        self.post(tile, COUNT, count);
    }

    pub fn post_end(self, tile: usize, end: usize) {
        self.post(tile, END, end);
    }

    /// Waits for the end of the place of the tile before this one. The first tile posts only its end.
    /// If a tile has panicked, the runtime ends this wait.
    pub fn start_of(self, tile: usize) -> usize {
        let (mut at, mut total) = ((tile - 1) * BINS + self.bin, 0usize);
        loop {
            let word = match self.status.wide {
                Some(wide) => wide.atomic(at).load(Relaxed),
                None => self.status.narrow.atomic(at).load(Relaxed) as usize,
            };
            if word % 4 == self.tag(END) {
                return total.wrapping_add(word >> 2);
            }
            if word % 4 == self.tag(COUNT) {
                (at, total) = (at.wrapping_sub(BINS), total.wrapping_add(word >> 2));
            }
        }
    }
}
