//! Decides which launches are worth compiling a variant for.
//!
//! A kernel's first few variants are free. Later ones are earned by the launches that had to do
//! without, at a price that keeps doubling. So a launch that goes on being made gets its variant in
//! the end, whatever came before it, and the number of variants grows only as the logarithm of the
//! number of launches.

use crate::WARP_SIZE;
use crate::backend::Shape;
use chevrons_compiler::guard::{Guard, Input};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The free variants. Twice as many guards are free, since several can lead to one variant's code.
const FREE: u64 = 6;
/// The same, where each launch that differs in one number is known to need a variant of its own,
/// and programs use only so many: blocks of whole warps, and arguments that are compiled in.
const FREE_IF_EXACT: u64 = 48;
/// The launches that earn the first variant, and then the variants that double this.
const FIRST_PRICE: u64 = 64;
const DOUBLING: u64 = 2;
/// A launch counts once for this many threads, since a large one loses more, up to `MOST_WEIGHT`.
const THREADS_PER_WEIGHT: u64 = 1 << 16;
const MOST_WEIGHT: u64 = 256;

/// That of one kernel on one device. Only [`Self::miss`] is called without that pair's lock.
#[derive(Default)]
pub(super) struct Budget {
    free_guards: AtomicU64,
    free_sources: AtomicU64,
    earned: AtomicU64,
    /// The weight of the launches that have done without since the last variant was earned.
    missed: AtomicU64,
    fixes_block: AtomicBool,
    fixes_argument: AtomicBool,
}

fn product(sizes: [u32; 3]) -> u64 {
    (sizes.into_iter().map(u64::from)).fold(1, u64::saturating_mul)
}

impl Budget {
    fn is_free(&self, shape: &Shape) -> bool {
        let whole_warps = product(shape.block).is_multiple_of(WARP_SIZE as u64);
        let is_exact =
            self.fixes_argument.load(Relaxed) || self.fixes_block.load(Relaxed) && whole_warps;
        let free = if is_exact { FREE_IF_EXACT } else { FREE };
        self.free_sources.load(Relaxed) < free && self.free_guards.load(Relaxed) < 2 * free
    }

    /// Notes a launch that no variant suits.
    pub fn miss(&self, shape: &Shape) {
        if !self.is_free(shape) {
            let threads = product(shape.grid).saturating_mul(product(shape.block));
            let weight = (threads / THREADS_PER_WEIGHT).clamp(1, MOST_WEIGHT);
            self.missed.fetch_add(weight, Relaxed);
        }
    }

    pub fn allows(&self, shape: &Shape) -> bool {
        let doublings = (self.earned.load(Relaxed) / DOUBLING) as u32;
        let price = FIRST_PRICE.saturating_mul(2u64.saturating_pow(doublings));
        self.is_free(shape) || self.missed.load(Relaxed) >= price
    }

    /// Pays for a variant that it [allowed](Self::allows).
    pub fn spend(&self, shape: &Shape, guard: &Guard, is_new_source: bool) {
        if self.is_free(shape) {
            self.free_guards.fetch_add(1, Relaxed);
            self.free_sources.fetch_add(is_new_source.into(), Relaxed);
        } else {
            self.earned.fetch_add(1, Relaxed);
            self.missed.store(0, Relaxed);
        }
        for (input, _) in &guard.exact {
            match input {
                Input::Block(_) => self.fixes_block.store(true, Relaxed),
                _ => self.fixes_argument.store(true, Relaxed),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RADIUS: Input = Input::Integer {
        parameter: 0,
        offset: 0,
        bytes: 8,
        signed: false,
    };

    /// How many of these launches get a variant, if each needs its own.
    fn granted(budget: &Budget, exact: Input, launches: usize, grid: u32, block: u32) -> usize {
        let shape = Shape {
            grid: [grid, 1, 1],
            block: [block, 1, 1],
            shared_bytes: 0,
        };
        let mut guard = Guard::default();
        guard.require(exact, 0);
        let mut count = 0;
        for _ in 0..launches {
            budget.miss(&shape);
            if budget.allows(&shape) {
                budget.spend(&shape, &guard, true);
                count += 1;
            }
        }
        count
    }

    #[test]
    fn an_argument_that_is_compiled_in_gets_dozens_of_variants_at_once() {
        assert_eq!(granted(&Budget::default(), RADIUS, 60, 1, 10), 48);
    }

    #[test]
    fn ten_times_the_launches_that_all_differ_earn_only_a_few_more_variants() {
        let count = |launches| granted(&Budget::default(), Input::Block(0), launches, 1, 10);
        assert_eq!([60, 1_000, 10_000, 100_000].map(count), [6, 12, 18, 25]);
    }

    #[test]
    fn a_large_launch_earns_a_variant_at_once_after_many_small_ones() {
        let budget = Budget::default();
        granted(&budget, Input::Block(0), 500, 1, 10);
        assert_eq!(granted(&budget, Input::Block(0), 1, 1 << 20, 100), 1);
    }
}
