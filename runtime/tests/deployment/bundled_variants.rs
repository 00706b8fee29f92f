//! Bundles that have variants.

use crate::kernels::*;
use crate::support::*;
use chevrons::prelude::*;
use chevrons::{Bundle, ErrorKind, Result};
use siphasher::sip128::SipHasher13;
use std::path::Path;
use std::{env, fs};

fn bundle(blocks: &[usize], architecture: &str) -> Bundle {
    Bundle::compile_with([], &plan_mirror(blocks).unwrap(), &[architecture]).unwrap()
}

fn install() -> Result<Bundle> {
    Bundle::open(env::var_os("BUNDLE").unwrap()).inspect(Bundle::install)
}

/// A child on the GPU with a profile, which installs the bundle in `folder`.
fn child(case: &str, folder: &Path, bundle: &Bundle) -> Child {
    bundle.save(folder.join("bundle")).unwrap();
    let child = Child::new(case).env("BUNDLE", folder.join("bundle"));
    (child.env("CHEVRONS_DEVICE", "cuda")).env("CHEVRONS_PROFILE", "1")
}

/// The bundle with some of its text replaced, and a checksum that fits.
fn edited(bundle: &Bundle, old: &str, new: &str) -> Bundle {
    let mut bytes = bundle.as_bytes().to_vec();
    bytes.truncate(bytes.len() - 16);
    let at = bytes
        .windows(old.len())
        .rposition(|it| it == old.as_bytes());
    bytes[at.unwrap()..][..old.len()].copy_from_slice(new.as_bytes());
    bytes.extend(SipHasher13::new().hash(&bytes).as_bytes());
    Bundle::from_bytes(bytes).unwrap()
}

#[test]
fn launches_that_one_variant_suits_add_only_that() -> Result<()> {
    let (one, two) = (bundle(&[32], "sm_80"), bundle(&[32, 64], "sm_80"));
    assert!(bundle(&[32, 32, 32], "sm_80").as_bytes() == one.as_bytes());
    assert_has(&format!("{one:?}"), &["variants: 1"]);
    assert_has(&format!("{two:?}"), &["variants: 2"]);
    two.check([kernel_of!(mirror)])
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_bundled_variant_has_the_machine_code_of_one_made_at_a_launch_needs_simulator() {
    in_child(|case| {
        if case == "bundled" {
            install()?;
        }
        let (x, mut y) = (Buffer::zeroed(64)?, Buffer::zeroed(64)?);
        launch!(mirror<<<1, 64>>>(&x, &mut y))?;
        assert_nvrtc_loaded(case != "bundled");
        Ok(())
    });
    let (folder, bundle) = (Scratch::new(), bundle(&[32, 64], "sm_90a"));
    let [bundled, compiled] = ["bundled", "compiled"].map(|case| {
        let child = child(case, &folder, &bundle).env("CHEVRONS_DUMP", folder.join(case));
        let child = child.env("PTXSIM_CC", "9.0").env("PTXSIM_EXECUTE", "0");
        assert_eq!(child.run().variants_and_general("mirror"), [1, 0]);
        let mut files = files_under(&folder.join(case));
        files.retain(|file| file.extension().unwrap() == "cubin");
        Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()))
    });
    assert!(bundled.len() == 1 && bundled == compiled);
}

#[test]
#[ignore = "needs a driver"]
fn a_launch_gets_a_bundled_variant_if_it_passes_its_guard_needs_driver() {
    in_child(|case| {
        install()?;
        if case == "prepared" {
            plan_mirror(&[5, 64])?.prepare()?;
        }
        for _ in 0..2 {
            // No launch that the bundle names has these lengths, and none has the second block.
            run_mirror(32, 1000)?;
            run_mirror(5, 5)?;
            run_mirror(64, 65)?;
            let parts = ["the len is 31 but the index is 31"];
            assert_error(run_mirror(32, 31), ErrorKind::Panic, &parts);
        }
        Ok(())
    });
    let (folder, bundle) = (Scratch::new(), bundle(&[32, 64], "sm_75"));
    let versions = |child: Child| {
        let printed = child.run();
        assert!(!printed.stderr.contains("stale"), "{}", printed.stderr);
        printed.variants_and_general("mirror")
    };
    let child = |case| child(case, &folder, &bundle);
    assert_eq!(versions(child("").env("CHEVRONS_NVRTC", "off")), [2, 4]);
    assert_eq!(
        versions(child("prepared").env("CHEVRONS_NVRTC", "off")),
        [2, 4]
    );
    assert_eq!(versions(child("")), [4, 0]);
    assert_eq!(
        versions(child("").env("CHEVRONS_SPECIALISE", "off")),
        [0, 8]
    );
}

#[test]
#[ignore = "needs a driver"]
fn a_variant_that_keeps_checks_serves_launches_that_would_need_fewer_needs_driver() {
    in_child(|_| install().and_then(|_| run_mirror(32, 32)));
    let short = || Buffer::placeholder(8);
    let plan = Plan::of(|| launch!(mirror<<<1, 32>>>(short()?, short()?))).unwrap();
    let bundle = Bundle::compile_with([], &plan, &["sm_75"]).unwrap();
    let folder = Scratch::new();
    let printed = child("", &folder, &bundle)
        .env("CHEVRONS_NVRTC", "off")
        .run();
    assert_eq!(printed.variants_and_general("mirror"), [1, 0]);
}

#[test]
#[ignore = "needs a driver"]
fn code_that_is_listed_for_the_wrong_launch_never_runs_needs_driver() {
    in_child(|_| {
        install()?;
        run_mirror(64, 64)?;
        assert_error(run_mirror(32, 16), ErrorKind::Panic, &["the len is 16"]);
        Ok(())
    });
    let (folder, whole) = (Scratch::new(), bundle(&[32], "sm_75"));
    for (old, new, is_readable) in [
        ("block=32,", "block=64,", true),
        (":8=32", ":8=16", true),
        (" 1+0:8=", " 9+0:8=", false),
        (" 1+0:8=", " 1+1:8=", false),
        ("block=32,", "block=00,", false),
    ] {
        let wrong = edited(&whole, old, new);
        let parts = ["is stale", "variant of `deployment::kernels::mirror`", new];
        assert_error(wrong.check([kernel_of!(mirror)]), ErrorKind::Bundle, &parts);
        let printed = child("", &folder, &wrong)
            .env("CHEVRONS_NVRTC", "off")
            .run();
        assert_eq!(printed.variants_and_general("mirror"), [0, 2]);
        assert_eq!(printed.stderr.contains("is stale"), is_readable);
    }
}
