//! Needs NVRTC, but no driver. A kernel that is meant to be refused says so in its path.

use chevrons::{ErrorKind, Kernel};
use std::thread;

fn compile(kernel: &Kernel) {
    match kernel.compile("sm_90") {
        Ok(compiled) => assert!(compiled.cubin().starts_with(b"\x7fELF")),
        Err(error) if kernel.path().contains("::refus") => {
            assert_eq!(error.kind(), ErrorKind::Refused);
        }
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn every_kernel_compiles_to_a_cubin() {
    assert!(chevrons::kernels().count() > 0);
    let cores = thread::available_parallelism().unwrap().get();
    thread::scope(|scope| {
        for first in 0..cores {
            let share = move || chevrons::kernels().skip(first).step_by(cores);
            scope.spawn(move || share().for_each(compile));
        }
    });
}
