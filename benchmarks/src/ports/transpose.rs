use crate::Result;
use crate::launch::{Argument::*, Launch};
use crate::problem::{Output, Problem, Size, Work, random, unwritten};
use chevrons::prelude::*;

const TILE: usize = 32;
const STEP: usize = 8;

versions! {
    /// Transposes through a shared tile, so that both the reads and the writes are coalesced.
    /// The tile's padding spreads a column over all the banks.
    #[kernel(max_threads = TILE * STEP)]
    fn transpose(rows: Dim, cols: Dim, input: &[f32], output: SliceMut<f32>) {
        #[written_first]
        let tile = shared![[f32; TILE + 1]; TILE];
        let t = thread_idx();
        let (col0, row0) = (block_idx().x * TILE, block_idx().y * TILE);

        for j in (0..TILE).step_by(STEP) {
            let (r, c) = ((row0 + t.y + j) as Dim, (col0 + t.x) as Dim);
            if r < rows && c < cols {
                tile[t.y + j][t.x] = input[(r * cols + c) as usize];
            }
        }
        sync_threads();
        for j in (0..TILE).step_by(STEP) {
            let (r, c) = ((row0 + t.x) as Dim, (col0 + t.y + j) as Dim);
            if r < rows && c < cols {
                output[(c * rows + r) as usize] = tile[t.x][t.y + j];
            }
        }
    }
}

benchmark!(
    Regular,
    "reference/transpose.cu",
    "transpose",
    fn transpose(rows: i32, cols: i32, input: *const f32, output: *mut f32)
);

const N: usize = 8192;
const FULL: Launch = Launch::new(
    [N / TILE; 2],
    [TILE, STEP],
    &[Integer(N), Integer(N), Slice(N * N), Slice(N * N)],
);

fn problem(size: Size) -> Result<Box<dyn Problem>> {
    let (rows, cols): (usize, usize) = size.pick((1, 1), (37, 70), (128, 128), (N, N));
    let (len, grid) = (rows * cols, (cols.div_ceil(TILE), rows.div_ceil(TILE)));
    let input = random(len, 1);
    let after = (0..len).map(|i| input[i % rows * cols + i / rows]);
    let (output, input) = (
        Output::exact(unwritten(len), after),
        Buffer::from_slice(&input)?,
    );
    output.of(Work::Bytes(8 * len), move |version, output| {
        launch_version!(version, transpose<<<grid, (TILE, STEP)>>>(rows as _, cols as _, &input, output))
    })
}
