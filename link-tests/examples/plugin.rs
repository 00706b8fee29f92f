//! A `cdylib` with kernels of its own and from a library crate, for the `loader` program.

use std::cell::RefCell;

use chevrons::prelude::*;
use chevrons_link_tests::{fill, print_kernels, print_loaded, saxpy, sevens};

#[kernel]
fn count(totals: SliceMut<u32>) {
    totals[global_idx().x] += 1;
    sync_threads();
}

thread_local! {
    static KEPT: RefCell<Vec<Buffer<u32>>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
extern "C" fn list() {
    print_kernels();
    print_loaded("registered");
}

#[unsafe(no_mangle)]
extern "C" fn compute() {
    let x = Buffer::from_slice(&[1.0, 2.0]).unwrap();
    let mut y = Buffer::zeroed(2).unwrap();
    launch!(fill::<f32><<<1, 2>>>(0.5, &mut y)).unwrap();
    launch!(saxpy<<<1, 2>>>(2.0, &x, &mut y)).unwrap();
    assert_eq!(y.to_vec().unwrap(), [2.5, 4.5]);
    assert_eq!(sevens().unwrap(), [7, 7]);
    print_loaded("launched");
}

/// Returns with launches queued, and their buffer in a thread-local.
#[unsafe(no_mangle)]
extern "C" fn queue() {
    let mut totals = Buffer::zeroed(16 * 64).unwrap();
    for _ in 0..50 {
        launch!(count<<<16, 64>>>(&mut totals)).unwrap();
    }
    KEPT.with_borrow_mut(|kept| kept.push(totals));
}
