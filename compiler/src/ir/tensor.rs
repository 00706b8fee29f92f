//! What the IR knows of tensor cores, and of the memory that feeds them.

use super::words;
use std::fmt;

/// Something that only some GPUs have. The CPU devices have all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Feature {
    /// A warp's products on tensor cores, from compute capability 8.0 on.
    Mma,
    /// Copies to shared memory that go on in the background, from 8.0 on.
    AsyncCopy,
    /// A warp's products of 8-bit floats, from 8.9 on.
    Fp8Mma,
    /// Tensor maps, bulk copies and their barriers, from 9.0 on.
    Tma,
    /// Clusters of blocks, from 9.0 on.
    Clusters,
    /// A warpgroup's products, on 9.0 alone.
    Wgmma,
}

impl Feature {
    /// The earliest compute capability that has it, as it is written in `sm_90`.
    fn since(self) -> u32 {
        match self {
            Feature::Mma | Feature::AsyncCopy => 80,
            Feature::Fp8Mma => 89,
            Feature::Tma | Feature::Clusters | Feature::Wgmma => 90,
        }
    }

    /// Whether a GPU of this compute capability has it.
    pub fn is_in(self, (major, minor): (u32, u32)) -> bool {
        match self {
            Feature::Wgmma => 10 * major + minor == self.since(),
            _ => 10 * major + minor >= self.since(),
        }
    }
}

/// Its name, and which GPUs have it.
impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, which) = match self {
            Feature::Mma => ("`mma`", "and later"),
            Feature::AsyncCopy => ("`cp.async`", "and later"),
            Feature::Fp8Mma => ("`mma` of 8-bit floats", "and later"),
            Feature::Tma => ("TMA", "and later"),
            Feature::Clusters => ("clusters", "and later"),
            Feature::Wgmma => ("`wgmma`", "alone"),
        };
        let (major, minor) = (self.since() / 10, self.since() % 10);
        write!(f, "{name} (compute capability {major}.{minor} {which})")
    }
}

words! {
    /// A type that tensor cores multiply, by its name in PTX.
    Factor { F16 "f16" Bf16 "bf16" Tf32 "tf32" S8 "s8" U8 "u8" E4m3 "e4m3" E5m2 "e5m2" }
}

impl Factor {
    /// How many of them one instruction takes along K, which is always 32 bytes.
    pub fn depth(self) -> u32 {
        match self {
            Factor::Tf32 => 8,
            Factor::F16 | Factor::Bf16 => 16,
            Factor::S8 | Factor::U8 | Factor::E4m3 | Factor::E5m2 => 32,
        }
    }
}

/// The form of an `mma` or a `wgmma`. An operand holds it as a constant.
#[derive(Clone, Copy)]
pub struct Product {
    /// The types of A and B.
    pub factors: [Factor; 2],
    /// Whether each lies in shared memory with its rows along K, and not its columns.
    pub transposed: [bool; 2],
    /// Whether the product is added to the sums, or replaces them.
    pub accumulates: bool,
}

impl Product {
    /// The constant.
    pub const fn bits(self) -> u32 {
        let ([a, b], [first, second]) = (self.factors, self.transposed);
        let flags = first as u32 | (second as u32) << 1 | (self.accumulates as u32) << 2;
        a as u32 | (b as u32) << 4 | flags << 8
    }

    /// The inverse of [`bits`](Self::bits).
    pub fn from_bits(bits: u128) -> Option<Product> {
        let factor = |shift: u32| Factor::ALL.get((bits >> shift & 15) as usize).copied();
        let flag = |shift: u32| bits >> (8 + shift) & 1 == 1;
        Some(Product {
            factors: [factor(0)?, factor(4)?],
            transposed: [flag(0), flag(1)],
            accumulates: flag(2),
        })
    }
}

/// What an array in shared memory is for. All but the plain ones lie at the start of dynamic shared
/// memory, where they are not held to 48 KiB, and each launch asks for that much more.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Role {
    /// A `shared!`.
    Plain,
    /// Tiles.
    Tiles,
    /// Barriers, each of which waits for this many arrivals.
    Barriers(u64),
    /// The header of a pipeline.
    Pipeline(Pipeline),
}

/// Who takes part in a pipeline, and what they move.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Pipeline {
    /// The number of stages.
    pub stages: u64,
    /// The thread that fills them.
    pub producer: u64,
    /// The first warp that reads them, and the one after the last.
    pub consumers: [u64; 2],
    /// The bytes of a stage that come from all the cluster's producers in equal shares.
    pub multicast_bytes: u64,
}

impl Role {
    /// Reads what [`Display`](fmt::Display) writes.
    pub(crate) fn parse(words: &mut crate::scan::Scanner<'_>) -> Result<Role, String> {
        Ok(if words.eat("tiles") {
            Role::Tiles
        } else if words.eat("barriers") {
            Role::Barriers(words.number()?)
        } else if words.eat("pipeline") {
            Role::Pipeline(Pipeline {
                stages: words.number()?,
                producer: words.number()?,
                consumers: [words.number()?, words.number()?],
                multicast_bytes: words.number()?,
            })
        } else {
            Role::Plain
        })
    }
}

/// Each word comes after a space.
impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Role::Plain => Ok(()),
            Role::Tiles => write!(f, " tiles"),
            Role::Barriers(count) => write!(f, " barriers {count}"),
            Role::Pipeline(it) => {
                let ([first, end], bytes) = (it.consumers, it.multicast_bytes);
                write!(
                    f,
                    " pipeline {} {} {first} {end} {bytes}",
                    it.stages, it.producer
                )
            }
        }
    }
}
