use chevrons::prelude::*;

#[kernel]
fn k() {
    #[cfg(debug_assertions)]
    let _debug = true;
}

fn main() {}
