use chevrons::{prelude::*, tensor::*};

#[kernel]
fn k(rounds: usize) {
    for round in 0..rounds {
        tile![f32; 8, 8].set([0, 0], round as f32);
    }
}

fn main() {}
