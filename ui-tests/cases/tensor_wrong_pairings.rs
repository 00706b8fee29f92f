use chevrons::{prelude::*, tensor::*};
use half::bf16;

#[kernel]
fn k(bytes: View<i8, 2>, floats: View<f32, 2>) {
    let tile = tile![bf16; 16, 32];
    let a = MatrixA::<bf16, 16, 32>::load(tile.view());
    let _ = MatrixB::<bf16, 32, 16>::load(tile.view());
    let mut sums = Accumulator::<f32, 16, 16>::zero();
    sums.mma(&a, &MatrixB::<i8, 32, 16>::read(bytes.at([0, 0])));
    let _ = Accumulator::<f32, 16, 24>::zero;
    ring![Tile<bf16, 16, 32>; 2, threads = 32].prefetch(|_| floats.at([0, 0]));
}

fn main() {}
