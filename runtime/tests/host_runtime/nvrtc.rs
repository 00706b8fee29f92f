//! Finding the compiler, and choosing what it makes.

use crate::kernels::fill;
use crate::support::*;
use chevrons::ErrorKind::{Environment, InvalidArgument, Unavailable};
use chevrons::prelude::*;
use std::fs;
use std::path::PathBuf;

/// The version and path of the NVRTC in use, which its complaint about an architecture gives.
fn in_use() -> ((u32, u32), PathBuf) {
    let text = assert_error(
        kernel_of!(fill).compile("sm_10"),
        Unavailable,
        &["sm_10", "sm_90"],
    );
    let (version, rest) = text
        .strip_prefix("NVRTC ")
        .unwrap()
        .split_once(" (")
        .unwrap();
    let (major, minor) = version.split_once('.').unwrap();
    let path = rest.split_once(") does not know").unwrap().0;
    (
        (major.parse().unwrap(), minor.parse().unwrap()),
        path.into(),
    )
}

fn run_fill() -> chevrons::Result<Vec<u32>> {
    let mut out = Buffer::zeroed(1)?;
    launch!(fill<<<1, 1>>>(5, &mut out))?;
    out.to_vec()
}

#[test]
fn a_kernel_compiles_without_a_gpu() {
    let kernel = kernel_of!(fill);
    let real = kernel.compile("sm_90").unwrap();
    assert!(real.cubin().starts_with(b"\x7fELF"));
    assert_has(
        real.ptx(),
        &[".target sm_90", kernel.device_name(), ".loc", "kernels.rs"],
    );
    assert!(!real.ptx().contains('\0'));
    let portable = kernel.compile(" Compute_75 ").unwrap();
    assert_has(portable.ptx(), &[".target sm_75"]);
    assert!(portable.cubin().is_empty());
    for bad in ["", "90", "sm_", "sm_90 -G", "gfx_90"] {
        assert_error(kernel.compile(bad), InvalidArgument, &[bad, "sm_90"]);
    }
}

#[test]
fn a_bad_nvrtc_variable_is_an_error_wherever_nvrtc_is_needed() {
    in_child(|path| {
        let parts = ["CHEVRONS_NVRTC", path, "pip install"];
        assert_error(kernel_of!(fill).compile("sm_90"), Environment, &parts);
        if Device::current()?.is_cuda() {
            assert_error(run_fill(), Environment, &parts);
        }
        Device::cpu().make_current();
        run_fill().map(drop)
    });
    let folder = Scratch::new();
    fs::write(folder.join("text"), "not a library").unwrap();
    for path in [
        folder.join("absent"),
        folder.join("text"),
        folder.to_owned(),
    ] {
        Child::new(path.to_str().unwrap())
            .env("CHEVRONS_NVRTC", &path)
            .run();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn nvrtc_is_found_where_its_installers_put_it() {
    in_child(|expected| {
        assert_eq!(in_use().1, PathBuf::from(expected));
        kernel_of!(fill).compile("sm_90").map(drop)
    });
    // Its path may be a bare name, so load it and see which file is mapped.
    in_use();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let real = &maps[..maps.find("/libnvrtc.so").unwrap()];
    let real = maps[real.rfind(" /").unwrap() + 1..]
        .lines()
        .next()
        .unwrap();
    let variables = [
        "CHEVRONS_NVRTC",
        "CUDA_HOME",
        "CUDA_PATH",
        "CUDA_ROOT",
        "CONDA_PREFIX",
        "PYTHONPATH",
    ];
    for (variable, within) in [
        ("CUDA_HOME", "lib64"),
        ("CONDA_PREFIX", "lib"),
        (
            "VIRTUAL_ENV",
            "lib/python3.12/site-packages/nvidia/cu13/lib",
        ),
        ("PYTHONPATH", "nvidia/cuda_nvrtc/lib"),
        ("CHEVRONS_NVRTC", ""),
    ] {
        let root = Scratch::new();
        // The newest name is looked for first, so it wins over whatever else this machine has.
        let link = root.join(within).join("libnvrtc.so.13");
        fs::create_dir_all(root.join(within)).unwrap();
        std::os::unix::fs::symlink(real, &link).unwrap();
        let child = Child::new(link.to_str().unwrap()).without(&variables);
        let space = if variable == "CHEVRONS_NVRTC" {
            " "
        } else {
            ""
        };
        child
            .env(variable, format!("{space}{}{space}", root.display()))
            .run();
    }
}

#[test]
fn the_dump_folder_gets_each_form_of_a_kernel() {
    in_child(|_| kernel_of!(fill).compile("sm_90").map(drop));
    let root = Scratch::new();
    let folder = root.join("new folder");
    Child::new("").env("CHEVRONS_DUMP", &folder).run();
    let mut files: Vec<PathBuf> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    let extensions: Vec<_> = files.iter().map(|file| file.extension().unwrap()).collect();
    assert_eq!(extensions, ["cu", "cubin", "ptx"]);
    assert_has(files[0].to_str().unwrap(), &["kernels.fill"]);
    assert_eq!(
        fs::read_to_string(&files[0]).unwrap(),
        kernel_of!(fill).cuda_source().unwrap()
    );
}

#[test]
fn a_dump_folder_that_cannot_be_written_is_an_error() {
    in_child(|path| {
        assert_error(run_fill(), Environment, &["CHEVRONS_DUMP", path]);
        fs::remove_file(path).unwrap();
        run_fill().map(drop)
    });
    for child in Child::for_each_device("") {
        let root = Scratch::new();
        let file = root.join("file");
        fs::write(&file, "").unwrap();
        child
            .case(file.to_str().unwrap())
            .env("CHEVRONS_DUMP", &file)
            .run();
    }
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_known_gpu_gets_a_cubin_and_a_newer_one_ptx_needs_simulator() {
    in_child(|_| run_fill().map(drop));
    for (capability, ending) in [
        ("9.0", ".sm_90a.cubin"),
        ("8.1", ".compute_80.ptx"),
        ("99.0", ".ptx"),
    ] {
        let folder = Scratch::new();
        let child = Child::new("")
            .env("PTXSIM_CC", capability)
            .env("PTXSIM_EXECUTE", "0");
        let trace = child.env("CHEVRONS_DUMP", &*folder).trace();
        assert_eq!(
            trace
                .names()
                .filter(|&name| name == "cuModuleLoadData")
                .count(),
            1
        );
        let files = fs::read_dir(&*folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name());
        let files: Vec<String> = files.map(|name| name.into_string().unwrap()).collect();
        assert!(files.iter().any(|name| name.ends_with(ending)), "{files:?}");
        assert_eq!(
            files.len(),
            if capability == "9.0" { 3 } else { 2 },
            "{files:?}"
        );
    }
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_compiler_too_new_for_the_driver_names_both_needs_simulator() {
    in_child(|version| {
        assert_error(
            run_fill(),
            Unavailable,
            &[&format!("NVRTC {version}"), "CUDA 12.0", "pip install"],
        );
        assert_eq!(Buffer::from_slice(&[1])?.to_vec()?, [1]);
        Ok(())
    });
    let ((major, minor), path) = in_use();
    let child = Child::new(&format!("{major}.{minor}")).env("CHEVRONS_NVRTC", path);
    child.env("PTXSIM_DRIVER_VERSION", "12000").run();
}

#[test]
#[ignore = "needs the stand-in driver"]
fn ptx_replaces_a_cubin_that_the_driver_calls_invalid_needs_simulator() {
    in_child(|_| run_fill().map(|values| assert_eq!(values, [5])));
    let child = Child::new("").env("PTXSIM_CC", "9.0");
    let trace = child.env("PTXSIM_FAIL", "cuModuleLoadData:1:200").trace();
    let loads = trace.names().filter(|&name| name == "cuModuleLoadData");
    assert_eq!(loads.count(), 2);
}
