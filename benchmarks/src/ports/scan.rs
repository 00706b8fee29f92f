use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

const BLOCK: usize = 256;
const WARPS: usize = BLOCK / WARP_SIZE;
const TILE: usize = 4 * BLOCK;

/// The inclusive scan over the first `WIDTH` lanes.
#[device]
fn warp_scan<const WIDTH: usize>(mut v: u32, lane: usize) -> u32 {
    let mut distance = 1;
    #[unroll]
    while distance < WIDTH {
        let below = warp::shuffle_up(v, distance);
        if lane >= distance {
            v += below;
        }
        distance *= 2;
    }
    v
}

versions! {
    /// Inclusive prefix sums within each tile, and each tile's total. Four divides `n`, and the
    /// sums wrap, as this crate has no overflow checks.
    #[kernel(max_threads = BLOCK)]
    fn scan(n: Dim, input: &[u32], output: SliceMut<u32>, totals: SliceMut<u32>) {
        #[written_first]
        let warp_totals = shared![u32; WARPS];
        let ((input, _), (output, _)) = (input.as_vectors::<4>(), output.as_vectors::<4>());
        let t = thread_idx().x;
        let (lane, warp_index) = (t % WARP_SIZE, t / WARP_SIZE);
        let i = (block_idx().x * BLOCK + t) as Dim;

        let mut v = if i < n / 4 { input[i as usize] } else { Vector::splat(0) };
        v[1] += v[0];
        v[2] += v[1];
        v[3] += v[2];
        let inclusive = warp_scan::<WARP_SIZE>(v[3], lane);
        if lane == WARP_SIZE - 1 {
            warp_totals[warp_index] = inclusive;
        }
        sync_threads();

        // Every warp scans the warps' totals itself, which saves a second barrier.
        let own = warp_totals[lane % WARPS];
        let before = warp::shuffle(warp_scan::<WARPS>(own, lane) - own, warp_index);
        v += before + inclusive - v[3];
        if i < n / 4 {
            output[i as usize] = v;
        }
        if t == BLOCK - 1 {
            totals[block_idx().x] = v[3];
        }
    }
}

benchmark!(
    Regular,
    "reference/scan.cu",
    "scan",
    fn scan(n: u32, input: *const u32, output: *mut u32, totals: *mut u32)
);

const N: usize = 1 << 26;
const FULL: Launch = Launch::new(
    [N / TILE, 1],
    [BLOCK, 1],
    &[Integer(N), Slice(N), Slice(N), Slice(N / TILE)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let n: usize = size.pick(4, 2 * TILE + 148, 16 * TILE, N);
    let tiles = n.div_ceil(TILE);
    let input = Vec::from_iter(random(n, 1).into_iter().map(f32::to_bits));
    // One buffer holds the sums and then the totals.
    let mut after = input.clone();
    let totals = Vec::from_iter(after.chunks_mut(TILE).map(|tile| {
        tile.iter_mut().fold(0, |sum, element| {
            *element = element.wrapping_add(sum);
            *element
        })
    }));
    after.extend(totals);
    let input = Buffer::from_slice(&input)?;
    Output::exact(vec![0; n + tiles], after).of(Work::Bytes(8 * n), move |version, both| {
        let (sums, totals) = both.split_at_mut(n);
        launch_version!(version, scan<<<tiles, BLOCK>>>(n as _, &input, sums, totals))
    })
}
