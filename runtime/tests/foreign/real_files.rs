//! Files as they are written for nvcc: with host code, and with the toolkit's libraries.

use crate::support::*;
use chevrons::prelude::*;
use chevrons::{ErrorKind, Result};

#[derive(Clone, Copy)]
#[repr(C)]
struct Factor {
    by: i32,
    over: i16,
}

#[kernel(source = "tests/foreign/files/program.cu")]
unsafe fn scale<T>(values: *mut T, factor: Factor);

#[device(source = "tests/foreign/files/program.cu", path = "offset")]
unsafe static OFFSET: ForeignVariable<i32>;

#[test]
#[ignore]
fn host_code_is_left_to_nvcc_needs_nvcc_needs_driver() -> Result<()> {
    Device::cuda(0)?.make_current();
    let mut values = Buffer::from_slice(&[2, 4])?;
    OFFSET.write(100)?;
    // SAFETY: each thread has an element.
    unsafe { launch!(scale::<i32><<<1, 2>>>(&mut values, Factor { by: 3, over: 2 })) }?;
    assert_eq!(values.to_vec()?, [103, 106]);
    assert!(
        !kernel_of!(scale::<i32>)
            .compile("sm_90")?
            .cubin()
            .is_empty()
    );
    Ok(())
}

#[test]
#[ignore]
fn a_declaration_is_checked_by_nvcc_too_needs_nvcc() {
    #[derive(Clone, Copy)]
    #[repr(C)]
    struct Factor {
        by: i32,
        over: i32,
    }

    #[kernel(source = "tests/foreign/files/program.cu", path = "scale<float>", defines = ["APART"])]
    unsafe fn unfit_field(values: *mut f32, factor: Factor);
    #[kernel(source = "tests/foreign/files/program.cu", options = ["--device-int128"])]
    unsafe fn unfit_name();
    #[kernel(source = "tests/foreign/files/program.cu", path = "helper", defines = ["APART"])]
    unsafe fn unfit_role();
    assert_error(
        kernel_of!(unfit_role).compile("sm_90"),
        ErrorKind::Mismatch,
        &["not a `__global__` function"],
    );
    assert_error(
        kernel_of!(unfit_field).compile("sm_90"),
        ErrorKind::Mismatch,
        &["over"],
    );
    assert_error(
        kernel_of!(unfit_name).compile("sm_90"),
        ErrorKind::Mismatch,
        &["no such kernel"],
    );
}

#[test]
#[ignore]
fn without_nvcc_three_lines_say_what_to_do_needs_nvrtc() {
    in_child(|case| {
        let compiled = kernel_of!(scale::<i32>).compile("sm_90");
        let (words, lines): (&[_], _) = match case {
            "off" => (&["program.cu(2)", "host code", "nvcc -ptx"], 3),
            _ => (&["with no/such/nvcc"], 1),
        };
        let text = assert_error(compiled, ErrorKind::Unavailable, words);
        assert_eq!(text.lines().count(), lines, "{text}");
        Ok(())
    });
    for nvcc in ["off", "no/such/nvcc"] {
        Child::new(nvcc).env("CHEVRONS_NVCC", nvcc).run();
    }
}

/// It needs only the headers that come with nvcc.
#[test]
#[ignore]
fn nvrtc_takes_the_usual_libraries_needs_nvcc_needs_driver() -> Result<()> {
    #[kernel(source = "tests/foreign/files/libraries.cu")]
    unsafe fn lengths(out: *mut f32);
    Device::cuda(0)?.make_current();
    let mut out = Buffer::zeroed(3)?;
    // SAFETY: it writes three elements.
    unsafe { launch!(lengths<<<1, 32>>>(&mut out)) }?;
    assert_eq!(out.to_vec()?, [5.0 * 496.0, 32767.0, 1.0]);
    let by_nvcc = "chevrons_foreign_symbol_";
    assert!(
        !kernel_of!(lengths)
            .compile("compute_75")?
            .ptx()
            .contains(by_nvcc)
    );
    Ok(())
}

#[test]
#[ignore]
fn the_built_in_headers_agree_with_the_hosts_needs_nvcc_needs_driver() -> Result<()> {
    #[kernel(source = "tests/foreign/files/standard.cu")]
    unsafe fn facts(x: f32, out: *mut f64);
    #[kernel(source = "tests/foreign/files/standard.cu", path = "facts", defines = ["WITH_HOST_CODE"], options = ["--expt-relaxed-constexpr", "-Xcompiler", "-fPIC", "-Xcompiler", "-Wall"])]
    unsafe fn hosts_facts(x: f32, out: *mut f64);
    Device::cuda(0)?.make_current();
    let (mut ours, mut hosts) = (Buffer::zeroed(64)?, Buffer::zeroed(64)?);
    // SAFETY: each writes fewer elements.
    unsafe {
        launch!(facts<<<1, 1>>>(2.0, &mut ours))?;
        launch!(hosts_facts<<<1, 1>>>(2.0, &mut hosts))?;
    }
    assert_eq!(ours.to_vec()?[..4], [1.0, 1.0, 8.0, 4.0]);
    assert_eq!(ours.to_vec()?, hosts.to_vec()?);
    Ok(())
}

#[test]
#[ignore]
fn a_wrong_declaration_spoils_no_other_whichever_header_is_the_hosts_needs_nvcc() -> Result<()> {
    #[kernel(source = "tests/foreign/files/standard.cu", defines = ["WITH_HOST_CODE", "APART"])]
    unsafe fn facts(x: f32, out: *mut f64);
    #[kernel(source = "tests/foreign/files/standard.cu", defines = ["WITH_HOST_CODE", "APART"])]
    unsafe fn unfit_spelling();
    kernel_of!(facts).compile("compute_90")?;
    assert_error(
        kernel_of!(unfit_spelling).compile("compute_90"),
        ErrorKind::Mismatch,
        &["no such kernel"],
    );
    Ok(())
}

#[test]
#[ignore]
fn a_question_about_a_header_that_a_macro_names_is_refused_needs_nvrtc() {
    #[kernel(source = "tests/foreign/files/standard.cu", path = "facts", defines = ["NAMED_BY_A_MACRO=\"many.cu\""])]
    unsafe fn unfit_question(x: f32, out: *mut f64);
    assert_error(
        kernel_of!(unfit_question).compile("compute_90"),
        ErrorKind::Compile,
        &["standard.cu(20)", "NEEDS_THE_HEADERS_NAME_WRITTEN_OUT"],
    );
}

#[test]
#[ignore]
fn an_option_reaches_no_shell_needs_nvcc() {
    #[kernel(source = "tests/foreign/files/program.cu", path = "scale<float>", options = ["-DPRICE=\"$5\""])]
    unsafe fn unfit_option(values: *mut f32, factor: Factor);
    assert_error(
        kernel_of!(unfit_option).compile("compute_90"),
        ErrorKind::Refused,
        &["-DPRICE=\"$5\"", "`defines`"],
    );
}

#[test]
#[ignore]
fn a_stray_character_is_not_called_host_code_needs_nvrtc() {
    #[kernel(source = "tests/foreign/files/saved/pasted.cu")]
    unsafe fn unfit_space(y: *mut i32);
    assert_error(
        kernel_of!(unfit_space).compile("compute_90"),
        ErrorKind::Compile,
        &["pasted.cu(2)", "unrecognized token"],
    );
}

#[test]
#[ignore]
fn a_table_of_operations_in_cpp_14_binds_as_it_is_needs_nvrtc() -> Result<()> {
    #[kernel(source = "tests/foreign/files/operations.cu", options = ["--std=c++14"])]
    unsafe fn pow_f32(x: *mut f32);
    let compiled = kernel_of!(pow_f32).compile("sm_90")?;
    assert!(compiled.ptx().contains(".entry pow_f32"));
    assert!(!compiled.ptx().contains("elsewhere"));
    Ok(())
}

#[test]
#[ignore]
fn enumerators_are_checked_in_cpps_usual_spellings_needs_nvrtc() -> Result<()> {
    macro_rules! case {
        ($name:ident, [$($op:ident)*], [$($order:ident)*]) => {{
            #[derive(Clone, Copy)]
            #[repr(u32)]
            #[allow(dead_code)]
            enum Op { $($op),* }
            #[derive(Clone, Copy)]
            #[repr(i32)]
            #[allow(dead_code)]
            enum Order { $($order),* }
            #[kernel(source = "tests/foreign/files/operations.cu", path = "choose")]
            unsafe fn $name(op: Op, order: Order);
            kernel_of!($name)
        }};
    }
    case!(choose, [Add MaxOf], [Ascending Descending]).compile("sm_90")?;
    let swapped = case!(wrong_op, [MaxOf Add], [Ascending Descending]);
    crate::assert_mismatch(swapped, &["MaxOf` is 0 in Rust, but 1"]);
    let swapped = case!(wrong_order, [Add MaxOf], [Descending Ascending]);
    crate::assert_mismatch(swapped, &["Descending` is 0 in Rust, but 1"]);
    Ok(())
}
