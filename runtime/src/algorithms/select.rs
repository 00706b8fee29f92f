//! Keeps some items, in their order.
//!
//! The user's closure is asked once about each item, and its answers are kept as bits. The host waits
//! for their number anyway, so it knows that none panicked before any item moves.

use super::relay::{Relay, Series};
use super::scan::scan;
use super::spread::{RUN, Spread, run};
use super::{all_alive, is_serial};
use crate::prelude::*;
use crate::{BufferSlice, BufferSliceMut, Result};
use std::mem::MaybeUninit;

const THREADS: usize = 256;
const BITS: usize = u32::BITS as usize;
/// The words that a warp makes.
const ROWS: usize = 8;

/// A bit for each item, and for each word of those the number that are set up to its end.
struct Chosen {
    bits: Buffer<u32>,
    ends: Buffer<usize>,
    count: usize,
}

/// `is_chosen` gets all the items, and the index of one.
fn choose<T: Storable, F: Fn(&[T], usize) -> bool + Value>(
    items: BufferSlice<'_, T>,
    is_chosen: F,
) -> Result<Chosen> {
    items.check()?;
    let (words, device) = (items.len().div_ceil(BITS), items.device());
    let (mut bits, mut ends) = (
        Buffer::zeroed_on(words, device)?,
        Buffer::zeroed_on(words, device)?,
    );
    let Some(last) = words.checked_sub(1) else {
        return Ok(Chosen {
            bits,
            ends,
            count: 0,
        });
    };
    let mut series = Series::new(1, device)?;
    if is_serial(device) {
        let (bits, ends) = (bits.chunks_mut(RUN / BITS), ends.chunks_mut(RUN / BITS));
        launch!(choose_in_runs::<T, F><<<over(items.len().div_ceil(RUN))>>>(items, is_chosen, bits, ends, series.next()))?;
    } else {
        let blocks = items.len().div_ceil(THREADS * ROWS);
        launch!(choose_in_tiles::<T, F><<<blocks, THREADS>>>(items, is_chosen, &mut bits, &mut ends, series.next()))?;
    }
    scan(ends.slice_mut(..), None, usize::wrapping_add)?;
    series.wait()?;
    let count = ends.read(last)?;
    Ok(Chosen { bits, ends, count })
}

#[kernel]
fn choose_in_runs<T: Storable, F: Fn(&[T], usize) -> bool>(
    items: &[T],
    is_chosen: F,
    bits: &mut [u32],
    counts: &mut [usize],
    relay: Relay,
) {
    for (first, (word, count)) in run(items.len(), RUN)
        .step_by(BITS)
        .zip(bits.iter_mut().zip(counts))
    {
        let own = 0..BITS.min(items.len() - first);
        *word = own.fold(0, |word, bit| {
            word | u32::from(is_chosen(items, first + bit)) << bit
        });
        *count = word.count_ones() as usize;
    }
    relay.finish(global_dim().x, 0);
}

#[kernel(max_threads = THREADS)]
fn choose_in_tiles<T: Storable, F: Fn(&[T], usize) -> bool>(
    items: &[T],
    is_chosen: F,
    bits: SliceMut<u32>,
    counts: SliceMut<usize>,
    relay: Relay,
) {
    let (first, lane) = (
        global_idx().x / WARP_SIZE * ROWS,
        thread_idx().x % WARP_SIZE,
    );
    let mut own = 0;
    #[unroll]
    for row in 0..ROWS {
        let index = (first + row) * BITS + lane;
        let word = warp::ballot(index < items.len() && is_chosen(items, index));
        own = if lane == row { word } else { own };
    }
    if lane < ROWS && first + lane < bits.len() {
        (bits[first + lane], counts[first + lane]) = (own, own.count_ones() as usize);
    }
    if all_alive(THREADS) && thread_idx().x == 0 {
        relay.finish(grid_dim().x, 0);
    }
}

impl Chosen {
    /// The chosen items, and then the others if `with_others`.
    fn gather<T: Storable>(
        &self,
        items: BufferSlice<'_, T>,
        with_others: bool,
    ) -> Result<Buffer<T>> {
        let (len, spread) = (
            if with_others { items.len() } else { self.count },
            Spread::new(items.len(), 4, items.device()),
        );
        let mut out = Buffer::uninit(len, items.device())?;
        launch!(gather::<T><<<over(spread.threads)>>>(items, spread, &self.bits, &self.ends, self.count, &mut out))?;
        // SAFETY: the counts are those of the bits, so each element is written once.
        Ok(unsafe { out.assume_init() })
    }
}

#[kernel]
fn gather<T: Storable>(
    items: &[T],
    spread: Spread,
    bits: &[u32],
    ends: &[usize],
    chosen: usize,
    out: SliceMut<MaybeUninit<T>>,
) {
    for index in spread.indices() {
        let later = bits[index / BITS] >> (index % BITS);
        let earlier = ends[index / BITS] - later.count_ones() as usize;
        let at = if later & 1 == 1 {
            earlier
        } else {
            chosen + index - earlier
        };
        if at < out.len() {
            out[at] = MaybeUninit::new(items[index]);
        }
    }
}

/// Moves the items that `keeps` to the front, and gives their number. The others follow them if
/// `with_others`, and are otherwise lost.
pub fn partition<T: Storable, F: Fn(&T) -> bool + Value>(
    mut items: BufferSliceMut<'_, T>,
    keeps: F,
    with_others: bool,
) -> Result<usize> {
    let chosen = choose(items.slice(..), move |items: &[T], index| {
        keeps(&items[index])
    })?;
    if 0 < chosen.count && chosen.count < items.len() {
        let moved = chosen.gather(items.slice(..), with_others)?;
        items.slice_mut(..moved.len()).copy_from(&moved)?;
    }
    Ok(chosen.count)
}

/// Each run of equal keys' first key, and the total of its values. The lengths are the same.
pub fn reduce_by_key<K: Storable + PartialEq, V: Storable, C: Fn(V, V) -> V + Value>(
    keys: BufferSlice<'_, K>,
    values: BufferSlice<'_, V>,
    combine: C,
) -> Result<(Buffer<K>, Buffer<V>)> {
    let starts = choose(keys, |keys: &[K], index| {
        index == 0 || keys[index - 1] != keys[index]
    })?;
    let (spread, device) = (Spread::new(values.len(), 4, keys.device()), keys.device());
    let mut marked = Buffer::uninit(values.len(), device)?;
    launch!(mark_starts::<V><<<over(spread.threads)>>>(values, spread, &starts.bits, &mut marked))?;
    // SAFETY: that writes each element, and cannot panic.
    let mut marked = unsafe { marked.assume_init() };
    // A total starts again at each mark, which is associative too.
    scan(
        marked.slice_mut(..),
        None,
        move |a: (bool, V), b: (bool, V)| match b.0 {
            true => b,
            false => (a.0, combine(a.1, b.1)),
        },
    )?;
    let mut totals = Buffer::uninit(starts.count, device)?;
    launch!(keep_ends::<V><<<over(spread.threads)>>>(&marked, spread, &starts.bits, &starts.ends, &mut totals))?;
    // SAFETY: each run has one end.
    Ok((starts.gather(keys, false)?, unsafe { totals.assume_init() }))
}

#[kernel]
fn mark_starts<V: Storable>(
    values: &[V],
    spread: Spread,
    bits: &[u32],
    out: SliceMut<MaybeUninit<(bool, V)>>,
) {
    for index in spread.indices() {
        out[index] =
            MaybeUninit::new((bits[index / BITS] >> (index % BITS) & 1 == 1, values[index]));
    }
}

#[kernel]
fn keep_ends<V: Storable>(
    marked: &[(bool, V)],
    spread: Spread,
    bits: &[u32],
    ends: &[usize],
    out: SliceMut<MaybeUninit<V>>,
) {
    for index in spread.indices() {
        let next = index + 1;
        if next == marked.len() || bits[next / BITS] >> (next % BITS) & 1 == 1 {
            let later = bits[index / BITS] >> (index % BITS) >> 1;
            out[ends[index / BITS] - later.count_ones() as usize - 1] =
                MaybeUninit::new(marked[index].1);
        }
    }
}
