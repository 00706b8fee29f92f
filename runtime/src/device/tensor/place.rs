//! Where a tile's bytes are.
//!
//! A tile is cut into *panels* of at most 128 bytes across, each of which has all its rows together. In
//! a panel, the 16-byte chunks of a row are permuted by the row's number, so that eight rows of one column
//! cover every bank. That is the layout that bulk copies write and `wgmma` reads, under the names of the
//! 32, 64 and 128-byte swizzles. It repeats every eight rows.

use crate::backend::cpu::check::{self, Unit};
use crate::device::marker::{intrinsic, on_device};

/// What a tile that is not part of another is aligned to.
pub(crate) const ALIGNMENT: usize = 1024;

/// A `u32` with 8 bytes to itself. Rust copies a struct by words, so a constant that shared one with a
/// number that changes in a loop would no longer be known there.
type Word = u64;

/// All but `start` and `column` are constants by the time that a GPU's code is made.
#[derive(Clone, Copy)]
pub struct Place {
    /// The start of the memory of a site.
    base: *mut u8,
    /// How far from there its first row is, in its first panel.
    start: Word,
    /// The byte of that row at which it begins.
    column: Word,
    /// The bytes across a panel.
    pub width: u32,
    /// The bytes from one panel to the next.
    pub panel: u32,
}

/// The bytes across a panel of a tile whose rows have so many.
pub(crate) const fn width_of(row_bytes: usize) -> usize {
    if row_bytes < 128 { row_bytes } else { 128 }
}

/// Fails to compile, in a constant, unless a tile can have this shape.
pub(crate) const fn check_shape(rows: usize, row_bytes: usize) {
    assert!(
        rows > 0 && rows.is_multiple_of(8),
        "a tile's rows have to be a multiple of 8"
    );
    assert!(
        matches!(row_bytes, 32 | 64) || row_bytes > 0 && row_bytes.is_multiple_of(128),
        "a tile's rows have to have 32 or 64 bytes, or a multiple of 128"
    );
}

/// The address in a GPU's shared memory.
#[inline(always)]
pub(super) fn shared_address(pointer: *mut u8) -> u32 {
    intrinsic!(pure "shared_address"(pointer) -> u32)
}

/// Tells chunks of 16 bytes in shared memory apart, in 22 bits.
#[inline(always)]
pub(super) fn key_of(base: *mut u8, offset: u32) -> u64 {
    let start = match on_device() {
        true => shared_address(base),
        false => base.addr() as u32,
    };
    u64::from(start.wrapping_add(offset) >> 4 & 0x3f_ffff)
}

// Nothing here overflows, but a check that stayed would be a way for one lane to leave.
impl Place {
    #[inline(always)]
    pub fn new(base: *mut u8, start: u32, rows: usize, row_bytes: usize) -> Place {
        let width = width_of(row_bytes) as u32;
        let panel = width.wrapping_mul(rows as u32);
        Place {
            base,
            start: start.into(),
            column: 0,
            width,
            panel,
        }
    }

    /// The part that begins at a multiple of eight rows, and at a byte that its width divides.
    #[inline(always)]
    pub fn part(self, row: u32, byte: u32) -> Place {
        let (start, column) = self.origin(row, byte);
        Place {
            start: start.into(),
            column: column.into(),
            ..self
        }
    }

    #[inline(always)]
    fn origin(self, row: u32, byte: u32) -> (u32, u32) {
        let panels = (byte >> self.width.trailing_zeros().min(7)).wrapping_mul(self.panel);
        let start =
            (self.start as u32).wrapping_add(panels.wrapping_add(row.wrapping_mul(self.width)));
        (
            start,
            self.column as u32 | byte & self.width.wrapping_sub(1),
        )
    }

    /// The offset of a byte that is given as a sum: of what differs between lanes, and of a multiple of
    /// eight rows and a byte that do not. The bytes have no bit in common, and the lane's is in one panel.
    #[inline(always)]
    pub fn offset(self, [lane_row, lane_byte]: [u32; 2], [row, byte]: [u32; 2]) -> u32 {
        let (start, column) = self.origin(row, byte);
        let own = lane_row.wrapping_mul(self.width);
        let swizzle = own >> 3 & self.width.wrapping_sub(16);
        start.wrapping_add((own | lane_byte ^ swizzle) ^ column)
    }

    /// The offset of any byte.
    #[inline(always)]
    pub fn offset_of(self, row: u32, byte: u32) -> u32 {
        self.offset([row, 0], [0, byte])
    }

    /// The offset that an instruction takes if it applies the swizzle itself.
    #[inline(always)]
    pub fn corner(self, row: u32, byte: u32) -> u32 {
        let (start, column) = self.origin(row, byte);
        start.wrapping_add(column)
    }

    /// Only for an offset within the tile may it be used.
    #[inline(always)]
    pub fn pointer(self, offset: u32) -> *mut u8 {
        self.base.wrapping_add(offset as usize)
    }

    /// The same on a GPU, as its instructions take it.
    #[inline(always)]
    pub fn address(self, offset: u32) -> u32 {
        shared_address(self.base).wrapping_add(offset)
    }

    /// On the CPU, its counterpart in a block of the cluster.
    #[track_caller]
    pub(super) fn in_block(self, block: usize) -> Place {
        let base = crate::backend::cpu::common::map_shared(self.base, block);
        Place {
            base: base.expect("a tile is in shared memory"),
            ..self
        }
    }

    /// Differs between two parts of the same shape, in 22 bits.
    #[inline(always)]
    pub fn key(self) -> u64 {
        key_of(self.base, self.corner(0, 0))
    }

    /// Tells the checked device that a unit uses so many rows and bytes of it.
    #[track_caller]
    pub(in crate::device) fn note(self, unit: Unit, rows: usize, row_bytes: usize) {
        if !check::is_active() {
            return;
        }
        for byte in (0..row_bytes as u32).step_by(self.width as usize) {
            if row_bytes >= self.width as usize {
                check::in_background(
                    unit,
                    self.pointer(self.corner(0, byte)),
                    rows * self.width as usize,
                );
                continue;
            }
            for (row, chunk) in
                (0..rows as u32).flat_map(|row| (0..row_bytes as u32 / 16).map(move |it| (row, it)))
            {
                check::in_background(unit, self.pointer(self.offset_of(row, 16 * chunk)), 16);
            }
        }
    }
}

/// Follows ordinary writes to a tile, so that `wgmma` and bulk copies see them.
#[inline(always)]
pub(super) fn proxy_fence() {
    if on_device() {
        intrinsic!("proxy_fence"());
    }
}
