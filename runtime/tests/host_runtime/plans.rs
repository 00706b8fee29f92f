//! Naming launches without making them, and compiling them ahead.

use crate::support::*;
use chevrons::prelude::*;
use chevrons::{ErrorKind, Result};

#[device]
static STEP: Constant<usize> = Constant::new(1);

#[kernel(max_threads = 512)]
fn add_threads(out: SliceMut<usize>) {
    let threads = sync_threads_count(true);
    if thread_idx().x == 0 {
        out[0] += threads * *STEP;
    }
}

#[kernel]
fn meet() {
    sync_grid();
}

#[kernel]
fn apply(f: impl Fn(f32) -> f32, x: &[Vector<f32, 4>], y: SliceMut<f32>) {
    y[thread_idx().x] = f(x[thread_idx().x][0]);
}

#[kernel]
fn never_launched(_bytes: &[u8]) {}

/// It has more shapes of block than get variants unasked, and launches that have none.
fn step(out: &mut Buffer<usize>) -> Result<()> {
    for block in 1..=9 {
        launch!(add_threads<<<1, block>>>(out))?;
    }
    launch!(add_threads<<<0, 77>>>(out))?;
    launch!(meet<<<2, 2>>>())
}

#[test]
fn a_plan_changes_no_buffer_and_its_launches_then_run_as_usual() {
    on_every_device(|_| {
        let (mut out, mut made) = (Buffer::from_slice(&[100])?, None);
        let plan = Plan::of(|| {
            made = Some((Buffer::from_slice(&[7usize])?, Buffer::<u8>::zeroed(2)?));
            out.fill(0)?;
            out.copy_from(&made.as_ref().unwrap().0)?;
            launch!(add_threads<<<1, 3>>>(&mut out))
        })?;
        plan.prepare()?;
        let (seven, zeros) = made.unwrap();
        assert_eq!((seven.to_vec()?, zeros.to_vec()?), (vec![7], vec![0, 0]));
        assert_eq!(out.to_vec()?, [100]);
        launch!(add_threads<<<1, 3>>>(&mut out))?;
        assert_eq!(out.to_vec()?, [103]);
        Ok(())
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn nothing_is_loaded_once_a_prepared_run_has_begun_needs_simulator() {
    in_child(|case| {
        let mut out = Buffer::zeroed(1)?;
        if case == "prepared" {
            let plan = Plan::of(|| step(&mut out))?;
            plan.prepare()?;
            plan.prepare()?;
        }
        (0..30).try_for_each(|_| step(&mut out))?;
        assert_eq!(out.to_vec()?, [30 * 45]);
        Ok(())
    });
    let loads_before_and_after = |case| {
        let trace = Child::new(case).trace();
        let is_load = |name: &&str| *name == "cuModuleLoadData";
        let before = trace
            .names()
            .take_while(|name| !name.starts_with("cuLaunch"));
        let before = before.filter(is_load).count();
        (before, trace.names().filter(is_load).count() - before)
    };
    assert_eq!(loads_before_and_after("prepared"), (9 + 1 + 1, 0));
    assert_eq!(loads_before_and_after("unprepared").0, 1);
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_launch_is_prepared_on_the_device_of_its_buffers_needs_simulator() {
    in_child(|_| {
        Device::cuda(1)?.make_current();
        let mut there = Buffer::zeroed(1)?;
        Device::cuda(0)?.make_current();
        let plan = Plan::of(|| {
            launch!(add_threads<<<1, 1>>>(&mut there))?;
            launch!(never_launched<<<1, 1>>>(Buffer::placeholder(1)?))
        });
        plan?.prepare()
    });
    let child = Child::new("").env("PTXSIM_DEVICES", "2");
    let printed = child.env("CHEVRONS_PROFILE", "1").run();
    let (first, second) = printed.stderr.split_once("profile of cuda:0").unwrap();
    assert_has(first, &["profile of cuda:1", "add_threads"]);
    assert!(second.contains("never_launched") && !second.contains("add_threads"));
}

#[test]
fn a_plan_of_placeholders_chooses_no_device() {
    in_child(|_| {
        let plan = Plan::of(|| {
            let (x, y) = Buffer::<f32>::placeholder(1 << 40)?.split_at_mut(1 << 39);
            launch!(apply<<<1, 32>>>(|x| x + 1.0, x.slice(4..).as_vectors()?, y))
        })?;
        assert_error(plan.prepare(), ErrorKind::Environment, &["no such device"]);
        Ok(())
    });
    let child = Child::new("").env("CHEVRONS_DEVICE", "no such device");
    assert_eq!(child.run().stderr, "");
}

#[test]
fn a_placeholder_is_only_for_the_launches_of_a_plan() -> Result<()> {
    let (invalid, parts) = (ErrorKind::InvalidArgument, &["placeholder", "`Plan::of`"]);
    let mut nothing = Buffer::<usize>::placeholder(4)?;
    assert_error(launch!(add_threads<<<1, 1>>>(&mut nothing)), invalid, parts);
    let captured = Graph::capture(|| launch!(add_threads<<<1, 1>>>(&mut nothing)));
    assert_error(captured, invalid, parts);
    assert_error(nothing.to_vec(), invalid, parts);
    assert_error(nothing.slice(1..).read(0), invalid, parts);
    assert_error(nothing.fill(1), invalid, parts);
    assert_error(Buffer::zeroed(4)?.copy_from(&nothing), invalid, parts);
    Plan::of(|| nothing.fill(1).and(Buffer::zeroed(4)?.copy_from(&nothing)))?;
    let unequal = Plan::of(|| Buffer::zeroed(5)?.copy_from(&nothing));
    assert_error(unequal, invalid, &["length 4", "length 5"]);
    let beyond = Plan::of(|| launch!(add_threads<<<1, 1>>>(nothing.slice_mut(..5))));
    assert_error(beyond, invalid, &["`out`", "0..5 is out of bounds"]);
    let huge = Buffer::<u16>::placeholder(usize::MAX);
    assert_error(huge, ErrorKind::OutOfMemory, &["overflows"]);
    Ok(())
}

#[test]
fn a_launch_that_would_fail_is_an_error_before_it_is_made() {
    let plan = |grid: i64, block: u32, shared: i64| {
        Plan::of(|| launch!(add_threads<<<grid, block, shared>>>(Buffer::placeholder(1)?)))
    };
    for (planned, cause) in [
        (plan(-1, 1, 0), "negative"),
        (plan(1, 0, 0), "at least one thread"),
        (plan(1, 513, 0), "max_threads = 512"),
        (plan(1, 1, 1 << 32), "shared memory"),
    ] {
        assert_error(planned, ErrorKind::InvalidLaunch, &["add_threads", cause]);
    }
    on_every_device(|_| {
        let prepared = plan(1, 1, 1 << 20)?.prepare();
        assert_error(
            prepared,
            ErrorKind::InvalidLaunch,
            &["add_threads", "shared memory"],
        );
        let crowded = Plan::of(|| launch!(meet<<<1_000_000, 1024>>>()))?.prepare();
        assert_error(crowded, ErrorKind::InvalidLaunch, &["meet", "sync_grid"]);
        Ok(())
    });
}

#[test]
fn what_needs_the_launches_to_have_run_is_refused() -> Result<()> {
    let mut out = Buffer::<usize>::zeroed(1)?;
    for (planned, action) in [
        (Plan::of(|| out.to_vec().map(drop)), "copy to the host"),
        (Plan::of(|| out.copy_from_slice(&[1])), "copy from the host"),
        (Plan::of(|| Plan::of(|| Ok(())).map(drop)), "make a plan"),
        (Plan::of(|| Graph::capture(|| Ok(())).map(drop)), "graph"),
    ] {
        assert_error(planned, ErrorKind::InvalidArgument, &[action, "`Plan::of`"]);
    }
    launch!(add_threads<<<1, 2>>>(&mut out))?;
    assert_eq!(out.to_vec()?, [2]);
    Ok(())
}
