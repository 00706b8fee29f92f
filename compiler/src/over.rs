//! The blocks and the grid that a GPU gets for a launch `over` an extent.
//!
//! A kernel reads two things from its block's shape:
//!
//! - Along an axis on which the block has one thread, the extent is 1.
//! - CUDA's grids are long only along `x`. So `x` changes places with the axis along which the
//!   block is longest, or the first of those. Threads keep their own axes.

use crate::guard::{BLOCK, GRID};

/// The most threads in a block. Any kernel has the registers for them.
pub const THREADS: u32 = 256;

/// Turns the indices or sizes of a grid from a GPU's order to the extent's, or back.
#[inline]
pub fn swap<T>(block: [u32; 3], mut grid: [T; 3]) -> [T; 3] {
    let [width, height, depth] = block;
    if depth > width.max(height) {
        grid.swap(0, 2);
    } else if height > width {
        grid.swap(0, 1);
    }
    grid
}

/// The grid and the block for an extent that has no zero. Any of up to 2^36 positions has them.
#[inline]
pub fn shape(extent: [u64; 3]) -> Option<([u32; 3], [u32; 3])> {
    let block = match extent {
        [_, 1, 1] => [THREADS, 1, 1],
        _ => compact(extent),
    };
    with_grid(extent, block).or_else(|| any_that_fits(extent))
}

/// A block with rows that make good requests to memory, and little that lies outside the extent.
fn compact(extent: [u64; 3]) -> [u32; 3] {
    let mut block = extent.map(|length| 1 + u32::from(length > 1));
    let mut grow = |axis: usize, most: u32| {
        let room = THREADS / block.iter().product::<u32>() * block[axis];
        let wanted = extent[axis].min(most.into()).next_power_of_two();
        block[axis] = block[axis].max(room.min(wanted as u32));
    };
    grow(0, if extent[2] > 1 { 32 } else { 64 });
    grow(1, THREADS);
    grow(2, BLOCK[2]);
    grow(0, THREADS);
    block
}

#[inline]
fn with_grid(extent: [u64; 3], block: [u32; 3]) -> Option<([u32; 3], [u32; 3])> {
    let blocks = |axis: usize| ((extent[axis] - 1) >> block[axis].ilog2()) + 1;
    let grid = swap(block, [blocks(0), blocks(1), blocks(2)]);
    let fits = (0..3).all(|axis| grid[axis] <= GRID[axis].into());
    fits.then(|| (grid.map(|it| it as u32), block))
}

/// The widest block whose grid is within CUDA's limits.
#[cold]
fn any_that_fits(extent: [u64; 3]) -> Option<([u32; 3], [u32; 3])> {
    let sizes = |axis: usize| {
        let powers = (0..=THREADS.min(BLOCK[axis]).ilog2()).rev();
        (powers.map(|power| 1 << power)).filter(move |&size| (size > 1) == (extent[axis] > 1))
    };
    let all = sizes(0).flat_map(|x| sizes(1).flat_map(move |y| sizes(2).map(move |z| [x, y, z])));
    all.filter(|block| block.iter().product::<u32>() <= THREADS)
        .find_map(|block| with_grid(extent, block))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_extent_of_up_to_2_to_the_36_is_covered() {
        let lengths =
            (0..=36).flat_map(|power| [(1u64 << power) - 1, 1 << power, (1 << power) + 1]);
        let lengths = Vec::from_iter(lengths.filter(|&length| length > 0));
        let pairs = lengths
            .iter()
            .flat_map(|&x| lengths.iter().map(move |&y| (x, y)));
        for extent in pairs.flat_map(|(x, y)| lengths.iter().map(move |&z| [x, y, z])) {
            if extent.map(u128::from).iter().product::<u128>() > 1 << 36 {
                continue;
            }
            let (grid, block) = shape(extent).unwrap_or_else(|| panic!("{extent:?}"));
            assert!(block.iter().product::<u32>() <= THREADS);
            for axis in 0..3 {
                assert!(grid[axis] <= GRID[axis] && block[axis] <= BLOCK[axis]);
                assert!(block[axis] > 1 || extent[axis] == 1, "{extent:?}");
                let blocks = extent[axis].div_ceil(block[axis].into());
                assert_eq!(u64::from(swap(block, grid)[axis]), blocks, "{extent:?}");
            }
        }
    }

    #[test]
    fn usual_extents_get_usual_blocks() {
        let block = |extent| shape(extent).map(|shape| shape.1);
        assert_eq!(block([5, 1, 1]), Some([256, 1, 1]));
        assert_eq!(block([1920, 1080, 1]), Some([64, 4, 1]));
        assert_eq!(block([100_000, 2, 1]), Some([128, 2, 1]));
        assert_eq!(block([100, 100, 100]), Some([32, 4, 2]));
        assert_eq!(block([u64::MAX; 3]), None);
    }
}
