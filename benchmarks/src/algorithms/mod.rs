//! Reduce, scan and sort of `u32`s: their traffic and memory on the simulator, and their times against CUB's.

mod cub;
mod traffic;

pub use cub::time;
pub use traffic::count;

use crate::Result;
use chevrons::prelude::*;

/// What picks this benchmark on the command line.
pub const NAME: &str = "algorithms";

#[derive(Clone, Copy)]
enum Algorithm {
    Reduce,
    Scan,
    Sort,
}

/// `reference/cub.cu` has the same.
fn item(index: usize) -> u32 {
    let mixed = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

#[kernel]
fn fill(out: &mut u32) {
    *out = item(global_idx().x);
}

/// It depends on the order of all the items.
fn digest(values: impl IntoIterator<Item = u32>) -> u64 {
    (values.into_iter()).fold(0, |digest: u64, it| {
        digest.wrapping_mul(31).wrapping_add(it.into())
    })
}

impl Algorithm {
    const ALL: [Algorithm; 3] = [Algorithm::Reduce, Algorithm::Scan, Algorithm::Sort];

    fn name(self) -> &'static str {
        ["reduce", "scan", "sort"][self as usize]
    }

    fn reset(items: &mut Buffer<u32>) -> Result {
        Ok(launch!(fill<<<over(items.len())>>>(items.each_mut()))?)
    }

    /// Gives the result, unless that is in `items`.
    fn run(self, items: &mut Buffer<u32>) -> Result<Option<u32>> {
        Ok(match self {
            Algorithm::Reduce => Some(items.reduce(0, u32::wrapping_add)?),
            Algorithm::Scan => items.inclusive_scan(u32::wrapping_add).map(|()| None)?,
            Algorithm::Sort => items.sort().map(|()| None)?,
        })
    }

    /// Fails unless the digest of a result is `wanted`.
    fn check(self, result: Option<u32>, items: &Buffer<u32>, wanted: u64) -> Result {
        let got = result.map_or_else(|| items.to_vec().map(digest), |it| Ok(it.into()))?;
        match got == wanted {
            true => Ok(()),
            false => Err(format!("{}: the result is wrong", self.name()).into()),
        }
    }

    fn digest_on_host(self, len: usize) -> u64 {
        let mut items = Vec::from_iter((0..len).map(item));
        match self {
            Algorithm::Reduce => items = vec![items.into_iter().fold(0, u32::wrapping_add)],
            Algorithm::Scan => {
                (1..len).for_each(|at| items[at] = items[at].wrapping_add(items[at - 1]))
            }
            Algorithm::Sort => items.sort_unstable(),
        }
        digest(items)
    }
}
