//! Loops of a few rounds that the compiler gets as straight code.
//!
//! The nested build unrolls nothing. An array that a loop indexes stays in memory until NVRTC sees
//! it, which is too late for proofs about its elements.

/// Runs the block for each `$index` below the constant `$count`.
macro_rules! unrolled {
    ($index:ident < $count:expr => $body:block) => {
        unrolled!(@ $index, $count, $body, 0 1 2 3 4);
        if const { 5 < $count } {
            #[allow(clippy::needless_range_loop, clippy::reversed_empty_ranges)]
            for $index in 5..$count $body
        }
    };
    (@ $index:ident, $count:expr, $body:block, $($round:literal)*) => {$(
        if const { $round < $count } {
            let $index: usize = const { if $round < $count { $round } else { 0 } };
            $body
        }
    )*};
}
pub(crate) use unrolled;

/// `0..count`, for a loop that has to be unrolled fully because it indexes registers.
#[inline(always)]
pub(crate) fn each(count: usize) -> impl Iterator<Item = usize> {
    struct Each(usize, usize);

    impl Iterator for Each {
        type Item = usize;

        #[inline(always)]
        fn next(&mut self) -> Option<usize> {
            super::marker::unroll(0);
            let index = self.0;
            self.0 = index.wrapping_add(1);
            if index < self.1 { Some(index) } else { None }
        }
    }
    Each(0, count)
}
