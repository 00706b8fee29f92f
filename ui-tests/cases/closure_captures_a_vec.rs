use chevrons::prelude::*;

fn main() {
    let table = vec![1, 2];
    let _ = device_fn!(move |i: usize| table[i]);
}
