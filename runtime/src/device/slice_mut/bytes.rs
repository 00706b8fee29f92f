//! Typed views of bytes.

use super::SliceMut;
use crate::Element;
use crate::backend::cpu::check;
use crate::device::layout;
use crate::device::marker::on_device;
use chevrons_compiler::SHARED_ALIGNMENT;

impl<'a> SliceMut<'a, u8> {
    /// Views the first bytes as `len` elements, and returns that with the bytes from the next
    /// multiple of 16 on. It splits the shared memory that a launch sizes into arrays.
    ///
    /// Take first any type that needs more alignment than that. The same bytes can be split again as
    /// other types, so the kernel is refused unless `T` consists of numbers, with no padding.
    ///
    /// ```
    /// use chevrons::prelude::*;
    ///
    /// #[kernel]
    /// fn reverse_pairs(pairs: SliceMut<(u16, f64)>) {
    ///     let (t, n) = (thread_idx().x, block_dim().x);
    ///     let (keys, rest) = shared![u8].split_as::<u16>(n);
    ///     let (weights, _) = rest.split_as::<f64>(n);
    ///     (keys[t], weights[t]) = pairs[t];
    ///     sync_threads();
    ///     pairs[t] = (keys[n - 1 - t], weights[n - 1 - t]);
    /// }
    ///
    /// let mut pairs = Buffer::from_slice(&[(1, 0.5), (2, 1.5), (3, 2.5)])?;
    /// let bytes = size_of::<[u16; 3]>().next_multiple_of(16) + size_of::<[f64; 3]>();
    /// launch!(reverse_pairs<<<1, 3, bytes>>>(&mut pairs))?;
    /// assert_eq!(pairs.to_vec()?, [(3, 2.5), (2, 1.5), (1, 0.5)]);
    /// # Ok::<(), chevrons::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If there are too few bytes, or the first is not aligned for `T`.
    #[inline]
    #[track_caller]
    pub fn split_as<T: Element>(self, len: usize) -> (SliceMut<'a, T>, Self) {
        let (size, align, bytes) = (size_of::<T>(), align_of::<T>(), self.len());
        assert!(
            size == 0 || len <= bytes / size,
            "{} elements of {} bytes do not fit in {} bytes",
            len,
            size,
            bytes
        );
        assert!(
            len == 0 || (self.as_ptr() as usize).is_multiple_of(align),
            "the bytes do not start at a multiple of {}, the alignment of the elements",
            align
        );
        let end = (len * size).next_multiple_of(SHARED_ALIGNMENT);
        (self.viewed_as(len), self.slice(end.min(bytes)..))
    }

    /// The first `len` elements, which fit and are aligned.
    #[inline]
    #[track_caller]
    fn viewed_as<T: Element>(self, len: usize) -> SliceMut<'a, T> {
        match on_device() {
            true => layout::from_bytes::<T>(),
            false => check::retyped(self.as_ptr().cast::<T>(), len),
        }
        // SAFETY: views exist only in kernels, and the compiler has checked that any bytes are a
        // `T` and that a `T` leaves none unset.
        unsafe { SliceMut::from_raw(self.start.cast(), len) }
    }
}
