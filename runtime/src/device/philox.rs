//! Random numbers that need no state in memory.

use std::convert::Infallible;

/// The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw. Its output is a function of a seed, a
/// stream and a position, so each thread can make its own for nothing, and gets the same numbers on
/// every device. It is not for cryptography.
///
/// It implements the traits of `rand_core` 0.9 and 0.10, so `rand` and `rand_distr` work on it.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn throw(seed: u64, hit: &mut u32) {
///     let mut random = Philox::new(seed, global_idx().x as u64);
///     *hit = u32::from(random.next_f32().hypot(random.next_f32()) < 1.0);
/// }
///
/// let mut hits = Buffer::zeroed(10_000)?;
/// launch!(throw<<<over(10_000)>>>(7, hits.each_mut()))?;
/// assert!((7700..8000).contains(&hits.sum()?));
/// # Ok::<(), chevrons::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Philox {
    seed: u64,
    stream: u64,
    /// The number of the next block of four words.
    counter: u64,
    /// The first `left` are still to be given.
    words: [u32; 4],
    left: u32,
}

impl Philox {
    /// The start of one of a seed's 2^64 streams, each of which has 2^66 words.
    #[inline]
    pub const fn new(seed: u64, stream: u64) -> Philox {
        Philox {
            seed,
            stream,
            counter: 0,
            words: [0; 4],
            left: 0,
        }
    }

    /// Goes to the word at `position` in the stream, as at the start of a simulation's later step.
    #[inline]
    pub fn seek(&mut self, position: u128) {
        *self = Philox::new(self.seed, self.stream);
        self.counter = (position / 4) as u64;
        for _ in 0..position as u32 % 4 {
            self.next_u32();
        }
    }

    /// The next word.
    #[inline]
    pub fn next_u32(&mut self) -> u32 {
        if self.left == 0 {
            (self.words, self.left) = (self.block(), 4);
            self.counter = self.counter.wrapping_add(1);
        }
        // Moving them keeps the words in registers, as an index would not.
        let [first, second, third, fourth] = self.words;
        (self.words, self.left) = ([second, third, fourth, 0], self.left.wrapping_sub(1));
        first
    }

    /// The next two words, with the first as the low half.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        u64::from(self.next_u32()) | u64::from(self.next_u32()) << 32
    }

    /// One of the multiples of 2^-24 that are at least 0 and less than 1, from the next word.
    #[inline]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 * (f32::EPSILON / 2.0)
    }

    #[inline]
    fn fill(&mut self, bytes: &mut [u8]) {
        for part in bytes.chunks_mut(4) {
            part.copy_from_slice(&self.next_u32().to_le_bytes()[..part.len()]);
        }
    }

    #[inline]
    fn block(&self) -> [u32; 4] {
        let halves = |both: u64| (both as u32, (both >> 32) as u32);
        let times = |word: u32, factor: u32| halves(u64::from(word).wrapping_mul(factor.into()));
        let ((mut a, mut b), (mut c, mut d)) = (halves(self.counter), halves(self.stream));
        let (mut first_key, mut second_key) = halves(self.seed);
        for _ in 0..10 {
            super::marker::unroll(0);
            let ((a_low, a_high), (c_low, c_high)) = (times(a, 0xd251_1f53), times(c, 0xcd9e_8d57));
            (a, b, c, d) = (
                c_high ^ b ^ first_key,
                c_low,
                a_high ^ d ^ second_key,
                a_low,
            );
            first_key = first_key.wrapping_add(0x9e37_79b9);
            second_key = second_key.wrapping_add(0xbb67_ae85);
        }
        [a, b, c, d]
    }
}

impl rand_core::TryRng for Philox {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.next_u32())
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.next_u64())
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.fill(bytes);
        Ok(())
    }
}

impl rand_core_09::RngCore for Philox {
    #[inline]
    fn next_u32(&mut self) -> u32 {
        Philox::next_u32(self)
    }

    #[inline]
    fn next_u64(&mut self) -> u64 {
        Philox::next_u64(self)
    }

    #[inline]
    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.fill(bytes);
    }
}

macro_rules! seedable {
    ($($core:ident)*) => {$(
        /// The bytes are the seed and then the stream, each little-endian. A `u64` is the seed of stream 0.
        impl $core::SeedableRng for Philox {
            type Seed = [u8; 16];

            #[inline]
            fn from_seed(bytes: [u8; 16]) -> Philox {
                let both = u128::from_le_bytes(bytes);
                Philox::new(both as u64, (both >> 64) as u64)
            }

            #[inline]
            fn seed_from_u64(seed: u64) -> Philox {
                Philox::new(seed, 0)
            }
        }
    )*};
}
seedable!(rand_core rand_core_09);
