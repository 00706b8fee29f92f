use crate::Result;
use crate::launch::{Argument::*, Launch, MULTIPROCESSORS};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

const BLOCK: usize = 256;
const WARPS: usize = BLOCK / WARP_SIZE;

/// Lane 0 gets the sum over the first `WIDTH` lanes.
#[device]
pub fn warp_sum<const WIDTH: usize>(mut v: f32) -> f32 {
    let mut distance = WIDTH / 2;
    #[unroll]
    while distance > 0 {
        v += warp::shuffle_down(v, distance);
        distance /= 2;
    }
    v
}

versions! {
    /// Adds all of `x` to `sum[0]`, with one atomic for each block of any grid.
    #[kernel(max_threads = BLOCK)]
    fn reduce(n: Dim, x: &[f32], sum: SliceMut<f32>) {
        #[written_first]
        let partial = shared![f32; WARPS];
        let (x4, _) = x.as_vectors::<4>();
        let t = thread_idx().x;
        let first = (block_idx().x * BLOCK + t) as Dim;

        let mut v = if first < n % 4 { x[(n - 1 - first) as usize] } else { 0.0 };
        let mut i = first;
        while i < n / 4 {
            let u = x4[i as usize];
            v += (u[0] + u[1]) + (u[2] + u[3]);
            i += (grid_dim().x * BLOCK) as Dim;
        }
        v = warp_sum::<WARP_SIZE>(v);
        if t.is_multiple_of(WARP_SIZE) {
            partial[t / WARP_SIZE] = v;
        }
        sync_threads();
        if t < WARP_SIZE {
            v = warp_sum::<WARPS>(if t < WARPS { partial[t] } else { 0.0 });
            if t == 0 {
                sum.atomic(0).fetch_add(v, Relaxed);
            }
        }
    }
}

benchmark!(Regular, "reference/reduce.cu", "reduce", fn reduce(n: u32, x: *const f32, sum: *mut f32));

const N: usize = 1 << 26;
const FULL: Launch = Launch::new(
    [8 * MULTIPROCESSORS, 1],
    [BLOCK, 1],
    &[Integer(N), Slice(N), Slice(1)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (n, blocks) = (size.pick(1, 7003, 1 << 17, N), size.blocks(8)?);
    // Without cancellation, the error is small beside the sum.
    let x = Vec::from_iter(random(n, 1).into_iter().map(f32::abs));
    let sum: f64 = x.iter().copied().map(f64::from).sum();
    let x = Buffer::from_slice(&x)?;
    Output::near(vec![0.0], [sum as f32], 1e-5).of(
        Work::Bytes(4 * n),
        move |version, sum| launch_version!(version, reduce<<<blocks, BLOCK>>>(n as _, &x, sum)),
    )
}
