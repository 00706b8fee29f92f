use chevrons::prelude::*;

#[kernel]
fn k<T>(_value: T) {}

fn main() -> chevrons::Result<()> {
    launch!(k<<<1, 1>>>(String::new()))
}
