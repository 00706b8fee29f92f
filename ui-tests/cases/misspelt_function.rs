use chevrons::prelude::*;

#[kernel]
fn k() {
    sync_thread();
}

fn main() {}
