use chevrons::prelude::*;

#[derive(Clone, Copy, Arguments)]
struct Scene<'a> {
    nodes: &'a [f32],
}

#[kernel]
fn k(_scene: Scene) {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<over(1)>>>(Scene { nodes: &[1.0] }))
}
