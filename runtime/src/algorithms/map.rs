//! A new buffer from a function of each element.

use super::relay::{Relay, Series};
use super::spread::RUN;
use crate::prelude::*;
use crate::{BufferSlice, Result};
use std::mem::MaybeUninit;

/// It has no panic but those of `f`.
#[kernel]
fn map_items<T: Storable, U: Storable, F: Fn(&T) -> U>(
    items: &[T],
    #[specialise] out: &mut [MaybeUninit<U>],
    #[specialise] size: usize,
    f: F,
    relay: Relay,
    #[specialise] is_watched: bool,
) {
    let own = items
        .get(global_idx().x.wrapping_mul(size)..)
        .unwrap_or_default();
    for (out, item) in out.iter_mut().zip(own) {
        out.write(f(item));
    }
    if is_watched {
        relay.finish(global_dim().x, 0);
    }
}

/// Whether it is made of the language's own types alone, of which zero bytes are always a value.
/// Any other has a path in its name.
fn is_primitive<T>() -> bool {
    !std::any::type_name::<T>().contains([':', '!', '&', '*'])
}

/// The result has to hold valid values even if `f` panics, or has yet to run. Where zeros would not be
/// sure to do, this waits until it has run.
pub fn map<T: Storable, U: Storable, F: Fn(&T) -> U + Value>(
    items: BufferSlice<'_, T>,
    f: F,
) -> Result<Buffer<U>> {
    items.check()?;
    let (len, device) = (items.len(), items.device());
    let size = if super::is_serial(device) {
        RUN
    } else {
        len.div_ceil(1 << 32).max(1)
    };
    let run = |out: &mut Buffer<MaybeUninit<U>>, is_watched: bool| {
        let mut series = Series::new(1, device)?;
        launch!(map_items::<T, U, F><<<over(len.div_ceil(size))>>>(items, out.chunks_mut(size), size, f, series.next(), is_watched))?;
        if is_watched && len > 0 {
            series.wait()
        } else {
            Ok(())
        }
    };
    let is_sure = !Graph::is_capturing() && !kernel_of!(map_items::<T, U, F>).can_panic()?;
    let mut out = Buffer::uninit(len, device)?;
    if is_sure {
        run(&mut out, false)?;
    } else if is_primitive::<U>() {
        Graph::outside_capture(|| out.fill(MaybeUninit::zeroed()))?;
        run(&mut out, false)?;
    } else {
        Graph::outside_capture(|| run(&mut out, true))?;
        if Graph::is_capturing() {
            run(&mut out, false)?;
        }
    }
    // SAFETY: each way has given every element a value, and a later write can only replace that.
    Ok(unsafe { out.assume_init() })
}
