use chevrons::prelude::*;

#[kernel]
async fn k() {}

fn main() {}
