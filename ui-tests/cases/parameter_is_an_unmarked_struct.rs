use chevrons::prelude::*;

#[derive(Clone, Copy)]
struct Settings;

#[kernel]
fn k(_settings: Settings) {}

fn main() {}
