use chevrons::prelude::*;

#[derive(Arguments)]
struct Scene<'a> {
    nodes: &'a [f32],
}

#[kernel]
fn k(_scene: Scene) {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<over(1)>>>(SceneArgs { nodes: vec![1.0] }))
}
