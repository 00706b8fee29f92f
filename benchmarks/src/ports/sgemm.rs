use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random};
use chevrons::prelude::*;

/// A block computes `TILE` by `TILE` outputs, from `DEPTH` products for each at a time.
const TILE: usize = 128;
const DEPTH: usize = 8;

type Float4 = Vector<f32, 4>;

versions! {
    /// `c = a * b`, where `a` is `m` by `k` and `b` is `k` by `n`, and the tiles fit exactly.
    /// They are double-buffered. That of `a` is transposed, and padded against bank conflicts.
    #[kernel(max_threads = 256, min_blocks = 2, fmad)]
    fn sgemm(_m: Dim, n: Dim, k: Dim, a: &[f32], b: &[f32], c: SliceMut<f32>) {
        #[written_first]
        let a_tiles = shared![[[Float4; TILE / 4 + 1]; DEPTH]; 2];
        #[written_first]
        let b_tiles = shared![[[Float4; TILE / 4]; DEPTH]; 2];
        // From here on, the matrices' columns are counted in vectors.
        let ((a, _), (b, _), (c, _)) = (a.as_vectors::<4>(), b.as_vectors::<4>(), c.as_vectors::<4>());
        let (n, k) = (n / 4, k / 4);
        let t = thread_idx().x;
        let (row0, col0) = (block_idx().y * TILE, block_idx().x * TILE / 4);
        let (a_row, a_col, b_row, b_col) = (t / 2, t % 2, t / 32, t % 32);
        // A thread owns four squares of 4 by 4, 64 apart, so a warp's shared loads are contiguous.
        let (ty, tx) = (t / 16, t % 16);

        let mut a_next = (row0 + a_row) as Dim * k + a_col as Dim;
        let mut b_next = b_row as Dim * n + (col0 + b_col) as Dim;
        let (mut a_in, mut b_in) = (a[a_next as usize], b[b_next as usize]);
        let mut sums = [[Float4::splat(0.0); 2]; 8];

        let steps = k / (DEPTH / 4) as Dim;
        for step in 0..steps {
            let side = step as usize % 2;
            #[unroll]
            for i in 0..4 {
                a_tiles[side][a_col * 4 + i][a_row / 4][a_row % 4] = a_in[i];
            }
            b_tiles[side][b_row][b_col] = b_in;
            sync_threads();
            // The next tiles are fetched while these are multiplied.
            if step + 1 < steps {
                a_next += (DEPTH / 4) as Dim;
                b_next += DEPTH as Dim * n;
                (a_in, b_in) = (a[a_next as usize], b[b_next as usize]);
            }
            #[unroll]
            for p in 0..DEPTH {
                let left = [a_tiles[side][p][ty], a_tiles[side][p][ty + 16]];
                let right = [b_tiles[side][p][tx], b_tiles[side][p][tx + 16]];
                #[unroll]
                for i in 0..8 {
                    sums[i][0] += right[0] * left[i / 4][i % 4];
                    sums[i][1] += right[1] * left[i / 4][i % 4];
                }
            }
        }

        #[unroll]
        for i in 0..8 {
            let row = row0 + ty * 4 + i / 4 * 64 + i % 4;
            let at = (row as Dim * n + (col0 + tx) as Dim) as usize;
            c[at] = sums[i][0];
            c[at + 16] = sums[i][1];
        }
    }
}

benchmark!(
    Regular,
    "reference/sgemm.cu",
    "sgemm",
    fn sgemm(m: i32, n: i32, k: i32, a: *const f32, b: *const f32, c: *mut f32)
);

const N: usize = 4096;
const FULL: Launch = Launch::new(
    [N / TILE; 2],
    [256, 1],
    &[
        Integer(N),
        Integer(N),
        Integer(N),
        Slice(N * N),
        Slice(N * N),
        Slice(N * N),
    ],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (m, n, k) = size.pick(
        (TILE, TILE, DEPTH),
        (TILE, 2 * TILE, 3 * DEPTH),
        (TILE, TILE, 256),
        (N, N, N),
    );
    let (a, b) = (random(m * k, 1), random(k * n, 2));
    let product = Output::sampled(m * n, size.pick(1, 1, 7, 4099), |i| {
        let term = |p| f64::from(a[i / n * k + p]) * f64::from(b[p * n + i % n]);
        (0..k).map(term).sum()
    });
    let (a, b, grid) = (
        Buffer::from_slice(&a)?,
        Buffer::from_slice(&b)?,
        (n / TILE, m / TILE),
    );
    product.of(Work::Flops(2 * m * n * k), move |version, c| {
        launch_version!(version, sgemm<<<grid, 256>>>(m as _, n as _, k as _, &a, &b, c))
    })
}
