use chevrons::{prelude::*, tensor::*};
use half::bf16;

#[kernel]
fn after_the_next(x: View<bf16, 2>, out: SliceMut<bf16>) {
    let mut ring = ring![Tile<bf16, 16, 32>; 2, threads = 32];
    let mut tiles = ring.prefetch(|step| x.at([16 * step, 0]));
    let first = tiles.advance();
    tiles.advance();
    out[0] = first.get([0, 0]);
}

#[kernel]
fn while_it_is_multiplied(out: ViewMut<f32, 2>) {
    let (_, consumer) = pipeline![Tile<bf16, 64, 64>; 2, producer = 128, consumers = 0..128];
    let Some(mut consumer) = consumer else { return };
    let stage = consumer.wait();
    let pending = warpgroup::product(stage.tiles(), stage.tiles());
    drop(stage);
    pending.wait().store(out, [0, 0]);
}

fn main() {}
