use chevrons::prelude::*;

#[derive(Arguments)]
struct Scene<'a> {
    nodes: SliceMut<'a, Option<f32>>,
}

fn main() {}
