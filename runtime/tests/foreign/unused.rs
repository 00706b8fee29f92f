//! Only the kernels that are declared get code.

use crate::on_gpus;
use crate::support::assert_error;
use chevrons::prelude::*;
use chevrons::{ErrorKind, Result};

#[kernel(source = "tests/foreign/files/many.cu")]
unsafe fn fill_i32(y: *mut i32);

#[kernel(source = "tests/foreign/files/many.cu")]
unsafe fn read_level(y: *mut i32);

#[device(source = "tests/foreign/files/many.cu")]
unsafe fn set_level(to: i32);

#[kernel]
fn sets_level(to: i32) {
    // SAFETY: it is launched with one thread.
    unsafe { set_level(to) }
}

#[test]
#[ignore]
fn a_kernel_that_nothing_names_is_not_compiled_needs_nvrtc() -> Result<()> {
    let of_file = kernel_of!(fill_i32).compile("sm_90")?;
    assert!(of_file.ptx().contains(".entry fill_i32"));
    for compiled in [of_file, kernel_of!(sets_level).compile("sm_90")?] {
        let ptx = compiled.ptx();
        assert!(
            !ptx.contains("fill_f32") && !ptx.contains("raise_level"),
            "{ptx}"
        );
    }
    Ok(())
}

#[test]
#[ignore]
fn a_file_that_names_one_through_a_macro_is_compiled_whole_needs_nvrtc() -> Result<()> {
    #[kernel(source = "tests/foreign/files/many.cu", defines = ["PASTED"])]
    unsafe fn fill_i32(y: *mut i32);
    let compiled = kernel_of!(fill_i32).compile("sm_90")?;
    assert!(compiled.ptx().contains(".entry fill_f32"));
    Ok(())
}

#[test]
#[ignore]
fn a_variable_stays_one_though_no_kernel_writes_it_needs_driver() {
    on_gpus(|| {
        let mut y = Buffer::zeroed(1)?;
        launch!(sets_level<<<1, 1>>>(5))?;
        // SAFETY: it has one thread and one element.
        unsafe { launch!(read_level<<<1, 1>>>(&mut y)) }?;
        assert_eq!(y.read(0)?, 5);
        Ok(())
    });
}

#[test]
#[ignore]
fn variables_that_no_other_file_could_name_are_shared_too_needs_driver() {
    #[kernel(source = "tests/foreign/files/hidden.cu", defines = ["OF_A_DEFINE=static"])]
    unsafe fn set_all(to: i32);
    #[device(source = "tests/foreign/files/hidden.cu", defines = ["OF_A_DEFINE=static"])]
    unsafe fn get_all() -> i32;
    #[device(source = "tests/foreign/files/namesake.cu")]
    unsafe fn namesake(a: i32, b: i32) -> i32;
    #[kernel]
    fn gets_all(y: SliceMut<i32>) {
        // SAFETY: they only read.
        y[0] = unsafe { namesake(1, 1) * get_all() };
    }
    on_gpus(|| {
        let mut y = Buffer::zeroed(1)?;
        // SAFETY: it has one thread.
        unsafe { launch!(set_all<<<1, 1>>>(7)) }?;
        launch!(gets_all<<<1, 1>>>(&mut y))?;
        assert_eq!(y.read(0)?, 777_777_777);
        Ok(())
    });
}

#[test]
#[ignore]
fn a_mistake_in_a_kernel_is_the_files_and_not_its_declarations_needs_nvrtc() {
    #[kernel(source = "tests/foreign/files/hidden.cu", path = "misspelt", defines = ["BROKEN", "OF_A_DEFINE=static"])]
    unsafe fn unfit_body();
    let words = ["cannot compile `tests/foreign/files/hidden.cu`", "anonymus"];
    assert_error(
        kernel_of!(unfit_body).compile("sm_90"),
        ErrorKind::Compile,
        &words,
    );
}

#[test]
#[ignore]
fn statics_of_headers_on_disk_are_shared_too_needs_checkout_needs_driver() {
    #[kernel(source = "tests/foreign/files/vendored.cu", options = ["-Itests/foreign/files/vendor"])]
    unsafe fn set_state(to: i32);
    #[device(source = "tests/foreign/files/vendored.cu", options = ["-Itests/foreign/files/vendor"])]
    unsafe fn get_state() -> i32;
    #[kernel]
    fn gets_state(y: &mut i32) {
        // SAFETY: it only reads.
        *y = unsafe { get_state() };
    }
    on_gpus(|| {
        let mut y = Buffer::zeroed(1)?;
        // SAFETY: it has one thread.
        unsafe { launch!(set_state<<<1, 1>>>(7)) }?;
        launch!(gets_state<<<over(1)>>>(y.each_mut()))?;
        assert_eq!(y.read(0)?, 77);
        Ok(())
    });
}
