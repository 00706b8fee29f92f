use chevrons::prelude::*;

#[kernel]
fn k<F: Fn(f32) -> f32>(_f: F) {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<1, 1>>>(|x: f32| x))
}
