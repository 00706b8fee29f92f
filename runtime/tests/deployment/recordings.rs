//! `CHEVRONS_RECORD`, and the plans that are read from it.

use crate::kernels::*;
use crate::support::*;
use chevrons::prelude::*;
use chevrons::{Bundle, ErrorKind, Result};
use std::{env, fs};

fn work() -> Result<()> {
    for len in 64..80 {
        run_mirror(32, len)?;
        run_mirror(7, len)?;
    }
    run_gather()
}

#[test]
fn every_device_records_one_line_for_each_variant() {
    in_child(|_| work());
    let folder = Scratch::new();
    let (path, children) = (folder.join("launches"), Child::for_each_device(""));
    let runs = children.len();
    for child in children {
        child.env("CHEVRONS_RECORD", &path).run();
    }
    let text = fs::read_to_string(&path).unwrap();
    let lines = Vec::from_iter(text.lines().filter(|it| !it.is_empty()));
    assert_eq!(lines, lines[..3].repeat(runs));
    assert_has(lines[1], &["kernels::mirror\tgrid=1,1,1 block=7,1,1"]);
    assert_has(lines[2], &["kernels::gather<f32>\t"]);
    let plan = Plan::open(&path).unwrap();
    assert_eq!(kernel_of!(mirror).checks_in(&plan).unwrap(), []);
}

#[test]
#[ignore = "needs a driver"]
fn a_run_on_the_cpu_gives_a_gpu_without_nvrtc_its_variants_needs_driver() {
    in_child(|case| {
        if case == "bundled" {
            Bundle::open(env::var_os("BUNDLE").unwrap())?.install();
        }
        work()
    });
    let folder = Scratch::new();
    let (launches, bundle) = (folder.join("launches"), folder.join("bundle"));
    let recorder = Child::new("").env("CHEVRONS_DEVICE", "cpu");
    recorder.env("CHEVRONS_RECORD", &launches).run();
    let made = Bundle::compile_with([], &Plan::open(launches).unwrap(), &["sm_75"]);
    made.unwrap().save(&bundle).unwrap();
    let child = Child::new("bundled").env("BUNDLE", bundle);
    let child = child.env("CHEVRONS_NVRTC", "off");
    let printed = child.env("CHEVRONS_PROFILE", "1").run();
    assert_eq!(printed.variants_and_general("mirror"), [2, 0]);
    assert_eq!(printed.variants_and_general("gather<f32>"), [1, 0]);
}

#[test]
fn a_line_that_cannot_be_used_is_named() {
    let folder = Scratch::new();
    let path = folder.join("launches");
    let good = "deployment::kernels::mirror\tgrid=1,1,1 block=7,1,1 shared=0 1+0:8=7";
    for (bad, cause) in [
        ("words".into(), "is not a launch"),
        (
            good.replace("mirror", "gone"),
            "`deployment::kernels::gone`",
        ),
        (good.replace("7,1,1", "7,1"), "could have"),
        (good.replace("7,1,1", "1024,2,1"), "could have"),
        (good.replace("1+0", "4+0"), "could have"),
        (
            good.replace("1+0", &format!("1+{}", usize::MAX)),
            "could have",
        ),
        (good.replace(":8=7", ":1=256"), "could have"),
    ] {
        fs::write(&path, format!("{good}\r\n\n{bad}")).unwrap();
        let parts = ["launches`", "line 3", cause];
        assert_error(Plan::open(&path), ErrorKind::InvalidArgument, &parts);
    }
    let absent = Plan::open(folder.join("absent"));
    assert_error(absent, ErrorKind::InvalidArgument, &["absent`"]);
}

#[test]
fn a_recording_that_cannot_be_written_is_an_error() {
    in_child(|_| {
        let parts = ["CHEVRONS_RECORD", "no folder"];
        assert_error(work(), ErrorKind::Environment, &parts);
        Ok(())
    });
    let path = Scratch::new().join("no folder/launches");
    Child::new("").env("CHEVRONS_RECORD", path).run();
}

#[test]
fn a_recording_outlives_an_editor_and_a_change_of_folder() {
    in_child(|_| {
        env::set_current_dir(env::var_os("FOLDER").unwrap()).unwrap();
        run_mirror(32, 64)?;
        env::set_current_dir("..").unwrap();
        run_mirror(7, 64)
    });
    let folder = Scratch::new();
    let (inner, path) = (folder.join("inner"), folder.join("inner/launches"));
    fs::create_dir(&inner).unwrap();
    let saved = "\u{feff}deployment::kernels::mirror\tgrid=1,1,1 block=9,1,1 shared=0";
    fs::write(&path, saved).unwrap();
    let child = Child::new("").env("FOLDER", inner);
    child.env("CHEVRONS_RECORD", "launches").run();
    let plan = Plan::open(path).unwrap();
    assert_eq!(format!("{plan:?}"), "Plan { launches: 3 }");
}

#[test]
fn a_line_is_not_for_a_namesake_that_could_not_have_made_it() {
    macro_rules! run {
        ($threads:literal) => {{
            #[kernel(max_threads = $threads)]
            fn tile() {}
            launch!(tile<<<1, $threads>>>())
        }};
    }
    in_child(|_| run!(64).and(run!(256)));
    let folder = Scratch::new();
    let path = folder.join("launches");
    Child::new("").env("CHEVRONS_RECORD", &path).run();
    let plan = Plan::open(path).unwrap();
    assert_eq!(format!("{plan:?}"), "Plan { launches: 3 }");
    plan.prepare().unwrap();
}
