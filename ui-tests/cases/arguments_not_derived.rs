use chevrons::prelude::*;

#[derive(Clone, Copy)]
struct Scene<'a> {
    nodes: SliceMut<'a, f32>,
}

#[kernel]
fn k(_scene: Scene) {}

fn main() {}
