//! A Rust kernel that calls into several source files gets each one's own meaning, or is refused.

use crate::on_gpus;
use crate::support::assert_error;
use chevrons::ErrorKind;
use chevrons::prelude::*;

macro_rules! pairs {
    ($($kernel:ident = $narrow:ident, $wide:ident;)*) => {$(
        #[device(source = "tests/foreign/files/together/narrow.cu")]
        unsafe fn $narrow(x: i32) -> i32;
        #[device(source = "tests/foreign/files/together/wide.cu")]
        unsafe fn $wide(x: i32) -> i32;

        #[kernel]
        fn $kernel(x: i32, y: &mut [i32; 2]) {
            // SAFETY: it is launched with one thread.
            *y = unsafe { [$narrow(x), $wide(x)] };
        }
    )*};
}

pairs! {
    squares = narrow_square, wide_square;
    unfit_tiles = narrow_tile, wide_tile;
    unfit_gains = narrow_gained, wide_gained;
    unfit_cells = narrow_cell, wide_cell;
    ids = narrow_id, wide_id;
}

#[test]
#[ignore]
fn files_can_share_a_header_needs_driver() {
    on_gpus(|| {
        let mut y = Buffer::zeroed(1)?;
        launch!(squares<<<over(1)>>>(3, y.each_mut()))?;
        assert_eq!(y.read(0)?, [25, 41]);
        Ok(())
    });
}

#[test]
#[ignore]
fn but_not_one_that_means_something_else_in_each_needs_nvrtc() {
    let compiled = kernel_of!(unfit_tiles).compile("sm_90");
    let words = [
        "compiled together",
        "code from tests/foreign/files/together/wide.cu",
    ];
    assert_error(compiled, ErrorKind::Refused, &words);
    let compiled = kernel_of!(unfit_gains).compile("sm_90");
    assert_error(compiled, ErrorKind::Refused, &words);
    let compiled = kernel_of!(unfit_cells).compile("sm_90");
    assert_error(compiled, ErrorKind::Refused, &["`__shared__`", "own_cell"]);
}

#[test]
#[ignore]
fn nor_a_variable_that_changes_needs_driver() {
    on_gpus(|| {
        let mut y = Buffer::zeroed(1)?;
        let launched = launch!(ids<<<over(1)>>>(0, y.each_mut()));
        assert_error(
            launched,
            ErrorKind::Refused,
            &["last", "has that variable too"],
        );
        Ok(())
    });
}
