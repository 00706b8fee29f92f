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
