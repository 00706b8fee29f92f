use chevrons::prelude::*;

#[derive(Arguments)]
enum Scene<'a> {
    Nodes(&'a [f32]),
}

fn main() {}
