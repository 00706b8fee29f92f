use chevrons::prelude::*;

trait Boxes {
    fn boxed(&self, n: u32) -> u32 {
        *std::hint::black_box(Box::new(n))
    }
}

impl Boxes for SliceMut<'_, u32> {}

#[kernel]
fn k(out: SliceMut<u32>) {
    out[0] = out.boxed(out[1]);
}

fn main() {}
