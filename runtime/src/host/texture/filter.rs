//! A texture unit, for the CPU. [`Texture`](crate::Texture) says how close it comes to a GPU's.

use super::texel::Channel;
use super::{Handle, Texel};
use crate::backend::{AddressMode, ChannelKind, Sampler};
use std::{array, ptr, slice};

/// The steps from one texel to the next, in a position or a weight.
const STEPS: i64 = 256;

pub(super) struct View<'a, T> {
    texels: &'a [T],
    size: [usize; 3],
    sampler: Sampler,
}

impl<'a, T: Texel> View<'a, T> {
    /// # Safety
    ///
    /// The handle is of an image of `T`s on the CPU, which nothing writes for `'a`.
    #[inline]
    pub unsafe fn new(handle: &'a Handle) -> Self {
        let texels = ptr::with_exposed_provenance(handle.surface as usize);
        // SAFETY: the image owns both, and outlives its handles.
        unsafe {
            View {
                texels: slice::from_raw_parts(texels, handle.size.iter().product()),
                size: handle.size,
                sampler: *ptr::with_exposed_provenance(handle.filtered as usize),
            }
        }
    }

    /// A coordinate in texels, moved near the image if that changes no result.
    #[inline]
    fn position(&self, axis: usize, x: f32) -> f64 {
        let (x, size) = (f64::from(x), self.size[axis] as f64);
        let scale = if self.sampler.normalized { size } else { 1.0 };
        match self.sampler.modes[axis] {
            AddressMode::Wrap | AddressMode::Mirror if x.is_finite() => x % 2.0 * scale,
            AddressMode::Clamp | AddressMode::Border if !x.is_nan() => {
                (x * scale).clamp(-1.0, size + 1.0)
            }
            _ => 0.0,
        }
    }

    /// The texel with an index that may be outside the image.
    #[inline]
    fn texel<const D: usize>(&self, at: [i64; D]) -> T {
        let mut index = 0;
        for axis in (0..D).rev() {
            let (i, size) = (at[axis], self.size[axis] as i64);
            let inside = match self.sampler.modes[axis] {
                _ if (0..size).contains(&i) => i,
                AddressMode::Clamp => i.clamp(0, size - 1),
                // SAFETY: zero is a valid texel.
                AddressMode::Border => return unsafe { std::mem::zeroed() },
                AddressMode::Wrap => i.rem_euclid(size),
                AddressMode::Mirror => i.rem_euclid(2 * size).min((!i).rem_euclid(2 * size)),
            };
            index = index * size + inside;
        }
        self.texels[index as usize]
    }

    #[inline]
    pub fn fetch<const D: usize>(&self, at: [f32; D]) -> T {
        let index = |axis| self.position(axis, at[axis]).floor() as i64;
        self.texel::<D>(array::from_fn(index))
    }

    #[inline]
    pub fn sample<const D: usize>(&self, at: [f32; D]) -> [f32; 4] {
        if !self.sampler.linear {
            return numbers(self.fetch(at)).map(normalise::<T::Channel>);
        }
        // From the centre of the first texel.
        let steps: [i64; D] = array::from_fn(|axis| {
            (self.position(axis, at[axis]) * STEPS as f64 + 0.5).floor() as i64 - STEPS / 2
        });
        let mut sums = [-0.0; 4];
        for corner in 0..1 << D {
            let upper = |axis: usize| corner >> axis & 1;
            let share = |axis: usize| match (upper(axis), steps[axis].rem_euclid(STEPS)) {
                (0, fraction) => (STEPS - fraction) as f64 / STEPS as f64,
                (_, fraction) => fraction as f64 / STEPS as f64,
            };
            let weight: f64 = (0..D).map(share).product();
            // An infinite neighbour would otherwise make a NaN.
            if weight != 0.0 {
                let index = array::from_fn(|axis| steps[axis].div_euclid(STEPS) + upper(axis));
                for (sum, number) in sums.iter_mut().zip(numbers(self.texel::<D>(index))) {
                    *sum += weight * number;
                }
            }
        }
        sums.map(normalise::<T::Channel>)
    }
}

/// A texel's channels, and then zeros.
#[inline]
fn numbers<T: Texel>(texel: T) -> [f64; 4] {
    // SAFETY: a texel is that many channels.
    let channels: &[T::Channel] =
        unsafe { slice::from_raw_parts((&raw const texel).cast(), T::COUNT) };
    let least = match T::Channel::KIND {
        ChannelKind::I8 => -127.0,
        ChannelKind::I16 => -32767.0,
        _ => f64::NEG_INFINITY,
    };
    array::from_fn(|i| {
        channels
            .get(i)
            .map_or(0.0, |c| c.number().clamp(least, f64::INFINITY))
    })
}

/// A blend of integers has 16 bits.
#[inline]
fn normalise<C: Channel>(number: f64) -> f32 {
    let whole = |number: f64| (number + 0.5).floor();
    (match C::KIND {
        ChannelKind::U8 => whole(number * 257.0) / 65535.0,
        ChannelKind::U16 => whole(number) / 65535.0,
        ChannelKind::I8 => number / 127.0,
        ChannelKind::I16 => whole(number) / 32767.0,
        _ => number,
    }) as f32
}
