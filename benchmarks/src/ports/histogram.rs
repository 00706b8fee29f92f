use crate::Result;
use crate::launch::{Argument::*, Launch, MULTIPROCESSORS};
use crate::problem::{Output, Problem, Size, Work};
use chevrons::prelude::*;

/// Also the block size.
const BINS: usize = 256;

versions! {
    /// Adds to `bins[b]` the number of bytes that equal `b`, for any grid.
    #[kernel(max_threads = BINS)]
    fn histogram(n: Dim, data: &[u8], bins: SliceMut<u32>) {
        let local = shared![u32; BINS];
        let (vectors, _) = data.as_vectors::<16>();
        let t = thread_idx().x;
        let first = (block_idx().x * BINS + t) as Dim;

        let mut i = first;
        while i < n / 16 {
            #[unroll]
            for byte in vectors[i as usize].to_array() {
                local.atomic(byte as usize).fetch_add(1, Relaxed);
            }
            i += (grid_dim().x * BINS) as Dim;
        }
        if first < n % 16 {
            let byte = data[(n - 1 - first) as usize];
            local.atomic(byte as usize).fetch_add(1, Relaxed);
        }
        sync_threads();

        if local[t] != 0 {
            bins.atomic(t).fetch_add(local[t], Relaxed);
        }
    }
}

benchmark!(
    Regular,
    "reference/histogram.cu",
    "histogram",
    fn histogram(n: u32, data: *const u8, bins: *mut u32)
);

const N: usize = 1 << 28;
const FULL: Launch = Launch::new(
    [8 * MULTIPROCESSORS, 1],
    [BINS, 1],
    &[Integer(N), Slice(N), Slice(BINS)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (n, blocks) = (size.pick(1, 13_007, 1 << 19, N), size.blocks(8)?);
    let (mut data, mut bins) = (vec![0; n], [0u32; BINS]);
    fastrand::Rng::with_seed(1).fill(&mut data);
    data.iter().for_each(|&byte| bins[usize::from(byte)] += 1);
    let data = Buffer::from_slice(&data)?;
    Output::exact(vec![0; BINS], bins).of(Work::Bytes(n), move |version, bins| {
        launch_version!(version, histogram<<<blocks, BINS>>>(n as _, &data, bins))
    })
}
