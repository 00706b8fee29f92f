//! Making bundles, and running from them.

use crate::kernels::*;
use crate::support::*;
use chevrons::prelude::*;
use chevrons::{Bundle, ErrorKind};
use std::path::PathBuf;
use std::{env, fs};

/// Where there is nothing to load, as on a machine with no NVRTC.
const NO_NVRTC: &str = "/no/nvrtc/here";

fn save(folder: &Scratch, architectures: &[&str]) -> PathBuf {
    let path = folder.join("my kernels.bundle");
    let kernels = [gather_handle(), editions()[0].kernel];
    let bundle = Bundle::compile(kernels, architectures).unwrap();
    bundle.save(&path).unwrap();
    path
}

fn install() -> chevrons::Result<Bundle> {
    Bundle::open(env::var_os("BUNDLE").unwrap()).inspect(Bundle::install)
}

#[test]
fn a_bundle_is_the_same_whatever_the_order_of_its_parts() {
    let (a, b) = (gather_handle(), editions()[0].kernel);
    let bundle = Bundle::compile([a, b], &["sm_90", " SM_80", "sm_90"]).unwrap();
    assert_eq!(bundle.architectures(), ["sm_80", "sm_90"]);
    let again = Bundle::compile([b, a, b], &["sm_80", "sm_90"]).unwrap();
    assert!(bundle.as_bytes() == again.as_bytes());

    let invalid = ErrorKind::InvalidArgument;
    assert_error(Bundle::compile([a], &[""; 0]), invalid, &["at least one"]);
    assert_error(Bundle::compile([a], &["sm_90", "h100"]), invalid, &["h100"]);
    assert_error(
        Bundle::compile([a], &["sm_10"]),
        ErrorKind::Unavailable,
        &["sm_10"],
    );
}

#[test]
fn a_check_names_each_stale_or_missing_kernel_without_nvrtc() {
    in_child(|_| {
        let (bundle, [first, edited, fused]) = (install()?, editions());
        bundle.check([gather_handle(), first.kernel])?;
        let stale = ["my kernels.bundle", "is stale", "kernels::edited"];
        assert_error(bundle.check([fused.kernel]), ErrorKind::Bundle, &stale);

        #[kernel]
        fn added() {}
        let several = bundle.check([edited.kernel, first.kernel, kernel_of!(added)]);
        let text = assert_error(several, ErrorKind::Bundle, &stale);
        assert_has(
            text.lines().nth(1).unwrap(),
            &["has no `deployment::bundles::added`"],
        );
        assert_eq!(text.lines().count(), 2);
        assert_nvrtc_loaded(false);
        Ok(())
    });
    let folder = Scratch::new();
    let child = Child::new("").env("BUNDLE", save(&folder, &["sm_90"]));
    child.env("CHEVRONS_NVRTC", NO_NVRTC).run();
}

#[test]
fn a_kernel_that_has_only_moved_is_not_stale() {
    let before = {
        #[kernel]
        fn moved(out: SliceMut<u8>) {
            out[1] = 1;
        }
        kernel_of!(moved)
    };
    let after = {
        #[kernel]
        fn moved(out: SliceMut<u8>) {
            // A comment is all that is new.
            out[1] = 1;
        }
        kernel_of!(moved)
    };
    assert_ne!(before.cuda_source().unwrap(), after.cuda_source().unwrap());
    let bundle = Bundle::compile([before], &["compute_90"]).unwrap();
    bundle.check([after]).unwrap();
}

#[test]
#[ignore = "needs a driver"]
fn a_program_runs_from_a_bundle_and_never_runs_stale_code_needs_driver() {
    in_child(|nvrtc| {
        install()?;
        assert!(Device::current()?.is_cuda());
        let [first, edited, _] = editions();
        run_gather()?;
        assert_eq!((first.run)()?, 10.0);
        assert_nvrtc_loaded(nvrtc == "present");
        if nvrtc == "absent" {
            let parts = ["my kernels.bundle", "is stale", "kernels::edited", NO_NVRTC];
            assert_error((edited.run)(), ErrorKind::Bundle, &parts);
        } else {
            assert_eq!((edited.run)()?, 11.0);
        }
        Ok(())
    });
    let folder = Scratch::new();
    // The first leaves a real GPU to compile PTX, and the second gives most of them machine code.
    for architectures in [&["sm_75"][..], &["sm_75", "sm_80", "sm_90"]] {
        let path = save(&folder, architectures);
        let absent = Child::new("absent").env("CHEVRONS_NVRTC", NO_NVRTC);
        assert_eq!(absent.env("BUNDLE", &path).run().stderr, "");
    }
    let present = Child::new("present").env("BUNDLE", save(&folder, &["sm_75"]));
    assert_has(
        &present.run().stderr,
        &["is stale", "NVRTC is used instead"],
    );
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the stand-in driver"]
fn a_bundle_makes_a_gpu_the_default_without_a_search_for_nvrtc_needs_simulator() {
    in_child(|_| {
        install()?;
        assert!(Device::current()?.is_cuda());
        assert_nvrtc_loaded(false);
        run_gather()
    });
    let folder = Scratch::new();
    let child = Child::new("").env("BUNDLE", save(&folder, &["sm_90"]));
    assert_eq!(child.without(&["CHEVRONS_NVRTC"]).run().stderr, "");
}

#[test]
#[ignore = "needs the stand-in driver"]
fn each_gpu_gets_the_nearest_code_that_it_can_run_needs_simulator() {
    in_child(|expected| {
        install()?;
        let result = (editions()[0].run)();
        if !expected.starts_with('.') {
            assert_error(
                result,
                ErrorKind::Bundle,
                &["my kernels.bundle", expected, "sm_80 from NVRTC"],
            );
            return Ok(());
        }
        result.map(drop)
    });
    let folder = Scratch::new();
    let path = save(&folder, &["sm_80", "sm_86", "sm_90", "sm_90a"]);
    for (capability, expected) in [
        ("8.0", ".sm_80.cubin"),
        ("8.7", ".compute_86.ptx"),
        ("8.9", ".sm_86.cubin"),
        ("9.0", ".sm_90a.cubin"),
        ("12.0", ".compute_90.ptx"),
        ("7.5", "compute capability 7.5"),
    ] {
        let dump = folder.join(capability);
        let child = Child::new(expected).env("BUNDLE", &path);
        let child = child
            .env("CHEVRONS_NVRTC", NO_NVRTC)
            .env("CHEVRONS_DUMP", &dump);
        let child = child
            .env("PTXSIM_CC", capability)
            .env("PTXSIM_EXECUTE", "0");
        child.run();
        let names = format!("{:?}", Vec::from_iter(fs::read_dir(dump).unwrap()));
        assert_eq!(
            names.contains(expected),
            expected.starts_with('.'),
            "{names}"
        );
    }
}

#[test]
#[ignore = "needs the stand-in driver"]
fn only_a_tegra_gets_a_tegras_machine_code_needs_simulator() {
    in_child(|_| install().and_then(|_| (editions()[0].run)()).map(drop));
    let folder = Scratch::new();
    let path = save(&folder, &["sm_80", "sm_87"]);
    for (capability, expected) in [("8.7", ".sm_87.cubin"), ("8.9", ".sm_80.cubin")] {
        let dump = folder.join(capability);
        let child = Child::new("").env("BUNDLE", &path);
        let child = child
            .env("CHEVRONS_NVRTC", "off")
            .env("CHEVRONS_DUMP", &dump);
        let child = child.env("PTXSIM_CC", capability);
        child.env("PTXSIM_EXECUTE", "0").run();
        assert_has(&format!("{:?}", files_under(&dump)), &[expected]);
    }
}
