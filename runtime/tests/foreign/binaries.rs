//! Kernels from PTX, cubins and fatbins.

use crate::support::{Child, assert_error, in_child};
use crate::{assert_mismatch, on_gpus};
use chevrons::ErrorKind;
use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy)]
#[repr(C)]
struct Range {
    low: i32,
    high: i32,
}

/// Declares the same kernels and variables from one file, and runs them.
macro_rules! bind {
    ($module:ident, $format:ident = $file:literal) => {
        mod $module {
            use super::*;

            #[kernel($format = $file)]
            pub unsafe fn scale(by: f32, values: SliceMut<f32>);

            #[kernel($format = $file, path = "audio::clip")]
            pub unsafe fn clip(range: Range, samples: *mut i32);

            #[kernel($format = $file)]
            pub unsafe fn ramp<T, const STEP: i32>(out: *mut T);

            #[device($format = $file, path = "gain")]
            unsafe static GAIN: ForeignVariable<[f32; 2]>;

            #[device($format = $file, path = "stats::total")]
            unsafe static TOTAL: ForeignVariable<u64>;

            pub fn run(executes: bool) -> chevrons::Result<()> {
                let mut values = Buffer::from_slice(&[1.0, 2.0])?;
                let (mut samples, mut longs) = (Buffer::from_slice(&[-9, 1, 9])?, Buffer::zeroed(2)?);
                assert_eq!(GAIN.read()?, [1.0, 0.0]);
                GAIN.write([2.0, 0.5])?;
                // SAFETY: no thread goes beyond a buffer.
                unsafe {
                    launch!(scale<<<1, 32>>>(3.0, &mut values))?;
                    launch!(clip<<<1, 3>>>(Range { low: -2, high: 5 }, &mut samples))?;
                    launch!(ramp::<i64, -3><<<1, 2>>>(&mut longs))?;
                }
                if executes {
                    assert_eq!(TOTAL.read()?, 3);
                    assert_eq!(values.to_vec()?, [6.5, 12.5]);
                    assert_eq!(samples.to_vec()?, [-2, 1, 5]);
                    assert_eq!(longs.to_vec()?, [0, -3]);
                }
                Ok(())
            }
        }
    };
}
bind!(ptx, ptx = "tests/foreign/files/kernels.ptx");
bind!(cubin, cubin = "tests/foreign/files/kernels.cubin");
bind!(lz4, fatbin = "tests/foreign/files/lz4.fatbin");
bind!(zstd, fatbin = "tests/foreign/files/zstd.fatbin");
bind!(concat, fatbin = "tests/foreign/files/concat.fatbin");
bind!(old, cubin = "tests/foreign/files/cuda_12_0.cubin");

#[test]
#[ignore]
fn every_format_runs_needs_driver() {
    on_gpus(|| {
        ptx::run(true)?;
        lz4::run(true)?;
        zstd::run(true)?;
        concat::run(true)?;
        let (device, capability) = (
            Device::current()?,
            Device::current()?.properties()?.compute_capability,
        );
        // The simulator runs no machine code.
        let takes_the_cubins = capability.unwrap().0 == 9 && device.name() != "ptxsim";
        match cubin::run(true).and_then(|()| old::run(true)) {
            Err(error) if !takes_the_cubins => {
                assert_error(
                    Err::<(), _>(error),
                    ErrorKind::Unavailable,
                    &["only a cubin for sm_90"],
                );
                Ok(())
            }
            outcome => outcome,
        }
    });
}

#[test]
#[ignore]
fn machine_code_loads_without_nvrtc_needs_simulator() {
    in_child(|_| {
        [cubin::run, old::run, zstd::run, concat::run]
            .iter()
            .try_for_each(|run| run(false))
    });
    for capability in ["9.0", "99.0"] {
        let child = Child::new("")
            .env("PTXSIM_EXECUTE", "0")
            .env("PTXSIM_CC", capability);
        child
            .env("CHEVRONS_DEVICE", "cuda")
            .env("CHEVRONS_NVRTC", "absent")
            .run();
    }
}

#[test]
fn compiling_gives_what_the_file_has() {
    let (ptx, cubin) = (
        include_str!("files/kernels.ptx"),
        include_bytes!("files/kernels.cubin"),
    );
    for kernel in [kernel_of!(lz4::clip), kernel_of!(zstd::clip)] {
        let compiled = kernel.compile("sm_90").unwrap();
        assert_eq!(compiled.cubin(), cubin);
        assert!(compiled.ptx().contains(".entry scale"));
        assert!(kernel.compile("sm_86").unwrap().cubin().is_empty());
        assert_eq!(kernel.device_name(), "_ZN5audio4clipE5RangePi");
    }
    assert!(
        !kernel_of!(zstd::scale)
            .compile("sm_121")
            .unwrap()
            .cubin()
            .is_empty()
    );
    assert_eq!(
        kernel_of!(ptx::scale).compile("sm_90").unwrap().ptx(),
        ptx.replace('\r', "")
    );
    let unfit = kernel_of!(cubin::scale).compile("sm_80");
    assert_error(
        unfit,
        ErrorKind::Unavailable,
        &["no code for sm_80", "a cubin for sm_90"],
    );
    assert_error(
        kernel_of!(ptx::scale).cuda_source(),
        ErrorKind::InvalidArgument,
        &["kernels.ptx"],
    );
}

#[test]
fn a_cubin_from_cuda_12_0_is_whole() {
    let compiled = kernel_of!(old::clip).compile("sm_90").unwrap();
    assert_eq!(compiled.cubin(), include_bytes!("files/cuda_12_0.cubin"));
}

#[test]
fn images_that_were_compressed_together_are_told_apart() {
    let compile = |architecture| kernel_of!(concat::clip).compile(architecture).unwrap();
    let (ampere, hopper) = (compile("sm_86"), compile("sm_90"));
    assert_eq!(hopper.cubin(), include_bytes!("files/kernels.cubin"));
    assert_eq!(
        (&ampere.cubin()[..4], ampere.cubin()[49]),
        (&b"\x7fELF"[..], 80)
    );
    assert!(hopper.ptx().contains(".entry scale"));
    // That is a Tegra.
    assert!(compile("sm_87").cubin().is_empty());
}

#[test]
#[ignore = "needs the stand-in driver"]
fn ptx_replaces_a_cubin_that_cannot_be_used_needs_simulator() {
    in_child(|case| match case {
        "fatbin" => concat::run(false),
        _ => {
            let parts = ["a cubin for sm_90", "INVALID_IMAGE"];
            assert_error(cubin::run(false), ErrorKind::InvalidImage, &parts);
            Ok(())
        }
    });
    let on = |case, capability| {
        let child = Child::new(case).env("PTXSIM_EXECUTE", "0");
        child.env("PTXSIM_CC", capability)
    };
    let refusing = |child: Child| child.env("PTXSIM_FAIL", "cuModuleLoadDataEx:1:200");
    let loads = |child: Child| {
        child
            .trace()
            .names()
            .filter(|&it| it == "cuModuleLoadDataEx")
            .count()
    };
    assert_eq!(loads(on("fatbin", "9.0")), 1);
    assert_eq!(loads(refusing(on("fatbin", "9.0"))), 2);
    assert_eq!(loads(refusing(on("cubin", "9.0"))), 1);
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_tegra_is_offered_no_other_cubin_needs_simulator() {
    in_child(|_| concat::run(true));
    let trace = Child::new("").env("PTXSIM_CC", "8.7").trace();
    assert_eq!(
        trace
            .names()
            .filter(|&it| it == "cuModuleLoadDataEx")
            .count(),
        1
    );
}

#[test]
fn a_mismatch_shows_both_signatures() {
    #[kernel(cubin = "tests/foreign/files/kernels.cubin", name = "scale")]
    unsafe fn wrong_size(by: f64, values: SliceMut<f32>);
    assert_mismatch(
        kernel_of!(wrong_size),
        &[
            "binaries.rs:",
            "`by` is `f64`, of 8 bytes",
            "scale(4 bytes, 8 bytes, 8 bytes)",
        ],
    );

    #[kernel(fatbin = "tests/foreign/files/zstd.fatbin", name = "scale")]
    unsafe fn wrong_class(by: i32, values: SliceMut<f32>);
    assert_mismatch(
        kernel_of!(wrong_class),
        &[
            "scale(by: i32, values: *mut f32, values.len: usize)",
            "has a float",
        ],
    );

    #[kernel(ptx = "tests/foreign/files/kernels.ptx", name = "scale")]
    unsafe fn wrong_count(by: f32, values: *mut f32);
    assert_mismatch(
        kernel_of!(wrong_count),
        &["2 parameters are declared, but it takes 3"],
    );

    #[kernel(ptx = "tests/foreign/files/kernels.ptx", name = "_ZN5audio4clipEfPf")]
    unsafe fn wrong_const(limit: f32, samples: *const f32);
    assert_mismatch(
        kernel_of!(wrong_const),
        &["`*const f32` in Rust, but `float*` in C++"],
    );

    #[kernel(ptx = "tests/foreign/files/kernels.ptx", path = "audio::clip")]
    unsafe fn wrong_overload(limit: u64, samples: *mut i32);
    assert_mismatch(
        kernel_of!(wrong_overload),
        &[
            "no overload",
            "audio::clip(Range, int*)",
            "audio::clip(float, float*)",
        ],
    );

    #[kernel(ptx = "tests/foreign/files/kernels.ptx", path = "ramp")]
    unsafe fn wrong_instance<T, const STEP: i32>(out: *mut T);
    assert_mismatch(
        kernel_of!(wrong_instance::<i32, -3>),
        &[
            "ramp<i32, -3>",
            "ramp<long, -3>(long*)",
            "_Z4rampIlLin3EEvPT_",
        ],
    );
    assert_mismatch(
        kernel_of!(wrong_instance::<i64, 3>),
        &["not compiled with these template arguments"],
    );

    #[kernel(ptx = "tests/foreign/files/kernels.ptx", path = "scael")]
    unsafe fn wrong_name();
    assert_mismatch(
        kernel_of!(wrong_name),
        &[
            "no kernel `scael`",
            "declared: scael()\n  candidate: scale(",
        ],
    );
}

#[kernel(ptx = "tests/foreign/files/windows.ptx")]
unsafe fn fill(out: *mut i32, value: i32, index: usize);

#[test]
fn long_has_the_width_that_it_was_built_with() {
    #[kernel(ptx = "tests/foreign/files/windows.ptx", path = "fill")]
    unsafe fn wrong_width(out: *mut i64, value: i32, index: usize);
    assert_eq!(kernel_of!(fill).device_name(), "_Z4fillPlly");
    assert_mismatch(
        kernel_of!(wrong_width),
        &["`*mut i64` in Rust, but `long*` in C++"],
    );
}

#[test]
fn a_damaged_file_is_named() {
    #[kernel(fatbin = "tests/foreign/files/truncated.fatbin")]
    unsafe fn truncated();
    #[kernel(ptx = "tests/foreign/files/kernels.cubin")]
    unsafe fn mislabelled();
    for (kernel, parts) in [
        (
            kernel_of!(truncated),
            ["truncated.fatbin", "but it has 100"],
        ),
        (kernel_of!(mislabelled), ["kernels.cubin", "`cubin =`"]),
    ] {
        assert_error(kernel.compile("sm_90"), ErrorKind::InvalidImage, &parts);
    }
}

#[test]
fn the_cpu_says_that_it_needs_a_gpu() {
    for device in [Device::cpu(), Device::checked_cpu()] {
        device.make_current();
        let mut out = Buffer::zeroed(1).unwrap();
        // SAFETY: the index is in bounds.
        let launched = unsafe { launch!(fill<<<1, 1>>>(&mut out, 1, 0)) };
        assert_error(
            launched,
            ErrorKind::Unavailable,
            &["`fill` is a foreign kernel", "needs a GPU"],
        );
    }
}
