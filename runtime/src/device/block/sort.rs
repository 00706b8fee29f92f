//! A stable merge sort, and the merge that it is made of.

use crate::{SliceMut, sync_threads_count};
use std::cmp::Ordering;

/// Sorts `values`, stably, with all the block's threads. Each has to pass the same two views, which
/// must not overlap. What was written to `values` before the call is seen, and all see the result.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn sort_rows(rows: SliceMut<i32>) {
///     let row = rows.slice(block_idx().x * 4..).slice(..4);
///     block::sort(row, shared![i32; 4]);
/// }
///
/// let mut rows = Buffer::from_slice(&[3, -1, 4, 1, 5, 9, 2, 6])?;
/// launch!(sort_rows<<<2, 32>>>(&mut rows))?;
/// assert_eq!(rows.to_vec()?, [-1, 1, 3, 4, 2, 5, 6, 9]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Panics
///
/// If `scratch` is shorter than `values`. It may also panic if the order is not total. After
/// any panic, `values` may lack some of what it had.
#[inline]
#[track_caller]
pub fn sort<T: Copy + Ord>(values: SliceMut<T>, scratch: SliceMut<T>) {
    sort_by(values, scratch, T::cmp);
}

/// [`sort`], by a key.
#[inline]
#[track_caller]
pub fn sort_by_key<T: Copy, K: Ord>(
    values: SliceMut<T>,
    scratch: SliceMut<T>,
    key: impl Fn(&T) -> K,
) {
    sort_by(values, scratch, |a, b| key(a).cmp(&key(b)));
}

/// [`sort`], with a comparison.
#[inline]
#[track_caller]
pub fn sort_by<T: Copy>(
    values: SliceMut<T>,
    scratch: SliceMut<T>,
    compare: impl Fn(&T, &T) -> Ordering,
) {
    let (len, room) = (values.len(), scratch.len());
    assert!(
        room >= len,
        "sorting {len} values takes as much scratch, but there is {room}"
    );
    let rank = super::exclusive_scan(1u32, 0, u32::wrapping_add) as usize;
    let threads = sync_threads_count(true);
    // Threads that start an odd number of words apart use different banks of shared memory.
    let share = len.div_ceil(threads.max(1)) | 1;
    let own = (rank * share).min(len)..((rank + 1) * share).min(len);
    let (mut from, mut to) = (values, scratch.slice(..len));
    // After an even number of rounds the result is in `values`. The last may only copy it.
    let rounds = len.next_power_of_two().ilog2().next_multiple_of(2);
    for round in 0..rounds {
        let run = 1usize << round;
        // The two runs whose merge has this position, and where that merge starts.
        let pair = |at: usize| {
            let start = at & !(2 * run - 1);
            let [middle, end] = [(start + run).min(len), (start + 2 * run).min(len)];
            (from.slice(start..middle), from.slice(middle..end), start)
        };
        // Neighbours share one search, since a second might get other answers.
        let (first, second, start) = pair(own.end);
        let split = merge_split_by(first, second, own.end - start, &compare);
        let (followed, mut a) = super::previous((rank + 1, split)).unwrap_or((0, 0));
        let mut next = if followed == rank { own.start } else { own.end };
        while next < own.end {
            let (first, second, start) = pair(next);
            let (end, a_end) = match start + first.len() + second.len() {
                end if end <= own.end => (end, first.len()),
                _ => (own.end, split),
            };
            let (b, b_end) = (next - start - a, end - start - a_end);
            assert!(
                a <= a_end && b <= b_end,
                "the comparison is not a total order"
            );
            let (first, second) = (first.slice(a..a_end), second.slice(b..b_end));
            merge_by(first, second, to.slice(next..end), &compare);
            (next, a) = (end, 0);
        }
        // A thread that has panicked leaves part of `to` unwritten.
        if sync_threads_count(true) != threads {
            return;
        }
        (from, to) = (to, from);
    }
}

/// How many of the first `count` elements of the stable merge of two sorted views come from the first
/// view. It is the work of the calling thread alone.
///
/// # Panics
///
/// If they have fewer elements than that.
#[inline]
#[track_caller]
pub fn merge_split_by<T: Copy>(
    first: SliceMut<T>,
    second: SliceMut<T>,
    count: usize,
    compare: impl Fn(&T, &T) -> Ordering,
) -> usize {
    let (mut low, mut high) = (count.saturating_sub(second.len()), count.min(first.len()));
    assert!(low <= high, "the merge has fewer than {count} elements");
    while low < high {
        let middle = low + (high - low) / 2;
        match compare(&second.load(count - 1 - middle), &first.load(middle)).is_lt() {
            true => high = middle,
            false => low = middle + 1,
        }
    }
    low
}

/// Writes the stable merge of two sorted views to the start of `out`. It is the work of the calling
/// thread alone. Threads can divide a merge at what [`merge_split_by`] gives.
///
/// # Panics
///
/// If `out` is too short.
#[inline]
#[track_caller]
pub fn merge_by<T: Copy>(
    first: SliceMut<T>,
    second: SliceMut<T>,
    out: SliceMut<T>,
    compare: impl Fn(&T, &T) -> Ordering,
) {
    let (mut a, mut b, a_end, b_end) = (0, 0, first.len(), second.len());
    let out = out.slice(..a_end + b_end);
    let mut at = 0;
    while a < a_end && b < b_end {
        let (left, right) = (first.load(a), second.load(b));
        let is_right = compare(&right, &left).is_lt();
        out.store(at, if is_right { right } else { left });
        (a, b, at) = (
            a + usize::from(!is_right),
            b + usize::from(is_right),
            at + 1,
        );
    }
    let rest = match a < a_end {
        true => first.slice(a..a_end),
        false => second.slice(b..b_end),
    };
    for index in 0..rest.len() {
        out.store(at + index, rest.load(index));
    }
}
