//! The factors of a warp's product, spread over its lanes' registers.
//!
//! Whatever the type, an instruction takes 32 bytes along K. Sixteen rows of A or columns of B then make
//! four pieces of 8 by 16 bytes, and of each piece a lane has one word: the `lane % 4`th of line `lane / 4`.

use super::number::Scalar;
use super::place::Place;
use super::size::{Blocks, FragmentSize, Size};
use super::tile::{Left, Right};
use super::window::Window;
use crate::backend::cpu::check;
use crate::device::groups::{lane, whole_warp};
use crate::device::marker::{arrays, on_device};
use crate::device::unrolled::each;
use std::mem::MaybeUninit;
use std::{ptr, slice};

/// The `M` by `K` matrix on the left of a warp's product. [`Accumulator::mma`](super::Accumulator::mma) takes it.
#[derive(Clone, Copy)]
pub struct MatrixA<T: Scalar, const M: usize, const K: usize>(Blocks<T::Words, M, K>)
where
    Size<M>: FragmentSize,
    Size<K>: FragmentSize;

/// The `K` by `N` matrix on the right of a warp's product.
#[derive(Clone, Copy)]
pub struct MatrixB<T: Scalar, const K: usize, const N: usize>(Blocks<T::Words, N, K>)
where
    Size<N>: FragmentSize,
    Size<K>: FragmentSize;

/// How a fragment's words are arranged: four for each 32 bytes along K, for each 16 lines.
#[derive(Clone, Copy)]
pub(in crate::device) struct Arrangement {
    /// The rows of A, or the columns of B.
    pub lines: usize,
    /// The bytes in each.
    pub bytes: usize,
    pub is_b: bool,
}

impl Arrangement {
    pub const fn new<T>(lines: usize, depth: usize, is_b: bool) -> Arrangement {
        let bytes = depth * size_of::<T>();
        assert!(
            bytes.is_multiple_of(32),
            "for 8-bit numbers, K has to be a multiple of 32"
        );
        Arrangement { lines, bytes, is_b }
    }

    /// The groups of four words.
    #[inline(always)]
    pub fn groups(self) -> usize {
        self.lines / 16 * (self.bytes / 32)
    }

    /// The line and the byte at which a group starts.
    #[inline(always)]
    fn group(self, group: usize) -> [u32; 2] {
        [
            (group / (self.bytes / 32) * 16) as u32,
            (group % (self.bytes / 32) * 32) as u32,
        ]
    }

    /// The same for a piece within its group. An instruction takes two words of B that are neighbours.
    #[inline(always)]
    fn piece(self, piece: u32) -> [u32; 2] {
        let (low, high) = (piece & 1, piece >> 1 & 1);
        if self.is_b {
            [high << 3, low << 4]
        } else {
            [low << 3, high << 4]
        }
    }

    /// The same for a lane's word.
    #[inline(always)]
    pub fn word(self, word: usize, lane: u32) -> [usize; 2] {
        let (group, piece) = (self.group(word / 4), self.piece(word as u32));
        [
            (group[0] | piece[0] | lane >> 2) as usize,
            (group[1] | piece[1] | (lane & 3) << 2) as usize,
        ]
    }

    /// Fills the words from a tile whose rows are lines, or else run `across` them.
    #[inline(always)]
    #[track_caller]
    fn load(self, words: &mut [u32], place: Place, across: bool) {
        whole_warp(((self.lines << 10 | self.bytes >> 1) as u64) << 22 | place.key());
        let ([line, byte], row) = (self.piece(lane() >> 3), lane() & 7);
        for group in each(self.groups()) {
            let [first_line, first_byte] = self.group(group);
            let offset = match across {
                true => place.offset(
                    [byte >> 1 | row, line << 1],
                    [first_byte >> 1, first_line << 1],
                ),
                false => place.offset([line | row, byte], [first_line, first_byte]),
            };
            let four = &mut words[4 * group..][..4];
            if on_device() {
                arrays!("load_matrices"(across as u32, place.address(offset)), out[u32; 4] four.as_mut_ptr());
            } else {
                check::tile_read(place.pointer(offset), 16);
                self.load_natively(four, group, place, across);
            }
        }
    }

    fn load_natively(self, four: &mut [u32], group: usize, place: Place, across: bool) {
        for (word, index) in four.iter_mut().zip(4 * group..) {
            let [line, byte] = self.word(index, lane());
            *word = super::native::word_of(place, across, line, byte);
        }
    }

    /// Fills the words from a window whose rows are lines.
    #[inline(always)]
    #[track_caller]
    fn read<T: Scalar>(self, words: &mut [u32], window: Window<'_, T>) {
        let (lane, size) = (lane(), size_of::<T>());
        if window.holds([self.lines, self.bytes / size]) & window.is_aligned(4) {
            for index in each(words.len()) {
                let [line, byte] = self.word(index, lane);
                // SAFETY: it is an aligned word of the matrix.
                words[index] =
                    unsafe { window.in_dense_row(line, byte / size).cast::<u32>().read() };
            }
            return;
        }
        for index in each(words.len()) {
            let [line, byte] = self.word(index, lane);
            for part in each(4 / size) {
                let value = window.get(line, (byte / size) | part);
                // SAFETY: the word has room for so many.
                unsafe {
                    ptr::from_mut(&mut words[index])
                        .cast::<T>()
                        .add(part)
                        .write(value)
                };
            }
        }
    }
}

macro_rules! fragments {
    ($($name:ident<$rows:ident, $columns:ident>, $lines:ident, $is_b:literal, $side:ident, |$window:ident| $lined:expr;)*) => {$(
        impl<T: Scalar, const $rows: usize, const $columns: usize> $name<T, $rows, $columns>
        where
            Size<$rows>: FragmentSize,
            Size<$columns>: FragmentSize,
        {
            pub(in crate::device) const ARRANGEMENT: Arrangement = Arrangement::new::<T>($lines, K, $is_b);

            /// All zeros.
            #[inline(always)]
            pub fn zero() -> Self {
                // SAFETY: it is only words.
                unsafe { MaybeUninit::zeroed().assume_init() }
            }

            /// Loads it from shared memory, with `ldmatrix`.
            ///
            /// # Panics
            ///
            /// Unless all 32 lanes of the warp make this call, with the same tile.
            #[inline(always)]
            #[track_caller]
            pub fn load<S: $side<T, $rows, $columns>>(tile: S) -> Self {
                let mut loaded = Self::zero();
                Self::ARRANGEMENT.load(loaded.words_mut(), tile.place(), S::IS_TRANSPOSED != $is_b);
                loaded
            }

            /// Reads it straight from global memory. That is slower than by way of a tile, unless it is
            /// needed only once. Each lane reads its own share, so all should give the same window.
            #[inline(always)]
            #[track_caller]
            pub fn read($window: Window<'_, T>) -> Self {
                let mut read = Self::zero();
                Self::ARRANGEMENT.read(read.words_mut(), $lined);
                read
            }

            /// A function of each number, of a type of the same size: `a.map(Tf32::from_f32)`.
            #[inline(always)]
            pub fn map<U: Scalar>(&self, mut f: impl FnMut(T) -> U) -> $name<U, $rows, $columns> {
                const { assert!(size_of::<T>() == size_of::<U>(), "a fragment's layout depends on the size of its numbers") };
                let mut mapped = $name::<U, $rows, $columns>::zero();
                let (from, to) = (self.words().as_ptr().cast::<T>(), mapped.words_mut().as_mut_ptr().cast::<U>());
                for index in each(size_of::<Self>() / size_of::<T>()) {
                    // SAFETY: both have so many, and any bits are a number.
                    unsafe { to.add(index).write(f(from.add(index).read())) };
                }
                mapped
            }

            #[inline(always)]
            pub(in crate::device) fn words(&self) -> &[u32] {
                // SAFETY: it is only words.
                unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), size_of::<Self>() / 4) }
            }

            #[inline(always)]
            pub(in crate::device) fn words_mut(&mut self) -> &mut [u32] {
                // SAFETY: as above.
                unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), size_of::<Self>() / 4) }
            }
        }
    )*};
}
fragments! {
    MatrixA<M, K>, M, false, Left, |window| window;
    MatrixB<K, N>, N, true, Right, |window| window.transpose();
}
