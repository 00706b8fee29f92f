//! Makes each driver call of a session fail in turn.

use crate::kernels::*;
use crate::support::*;
use chevrons::ErrorKind;
use chevrons::prelude::*;
use std::collections::BTreeMap;

/// Uses every driver call that the runtime makes when nothing goes wrong.
fn session() -> chevrons::Result<()> {
    let stream = Stream::new()?;
    let (mut x, mut y) = (Buffer::zeroed(1)?, Buffer::from_slice(&[1])?);
    launch!(last_of_shared<<<1, 1, 50_000, &stream>>>(&mut x))?;
    launch!(last_of_shared<<<1, 1, 0>>>(&mut y))?;
    assert_eq!(x.to_vec()?, [12_500]);
    drop((x, stream));
    Stream::new()?.synchronize()?;
    match y.to_vec() {
        Err(error) if error.kind() == ErrorKind::Panic => {}
        other => panic!("{:?} hides a panic", other?),
    }
    Device::current()?.synchronize()
}

#[test]
#[ignore = "needs the stand-in driver"]
fn nothing_leaks_or_hangs_when_a_call_fails_needs_simulator() {
    in_child(|call| {
        if let Err(error) = session() {
            assert_has(&error.to_string(), &[call, "CUDA_ERROR_UNKNOWN"]);
            // The device stays usable, and may still owe us the first session's panic.
            if let Err(error) = Device::current()?.synchronize() {
                assert_eq!(error.kind(), ErrorKind::Panic, "{error}");
            }
            session()?;
        }
        Ok(())
    });

    let clean = Child::new("").trace();
    let mut calls = BTreeMap::<&str, usize>::new();
    for name in clean.names() {
        *calls.entry(name).or_default() += 1;
    }
    assert!(calls.len() > 25, "{calls:?}");
    for (name, count) in calls {
        for nth in 1..=count {
            let failure = format!("{name}:{nth}:999");
            let trace = Child::new(name).env("PTXSIM_FAIL", &failure).trace();
            assert_has(&trace.0, &["-> CUDA_ERROR_UNKNOWN"]);
            check_balance(&trace, &failure, clean.successes("cuModuleLoadData"));
        }
    }
}

#[track_caller]
fn check_balance(trace: &Trace, failure: &str, modules: usize) {
    let live = |make: &str, ends: &[&str]| {
        trace.successes(make) - ends.iter().map(|end| trace.successes(end)).sum::<usize>()
    };
    let context = format!("with {failure}:\n{}", trace.0);
    // Only the streams' desks stay.
    assert_eq!(
        trace.successes("cuMemAllocFromPoolAsync") + trace.successes("cuMemAlloc"),
        trace.successes("cuMemFreeAsync") + trace.successes("cuMemFree") + 1,
        "{context}"
    );
    assert_eq!(
        live("cuModuleLoadData", &["cuModuleUnload"]),
        modules,
        "{context}"
    );
    assert_eq!(trace.successes("cuDevicePrimaryCtxRetain"), 1, "{context}");
    assert_eq!(
        live("cuMemPoolCreate", &["cuMemPoolDestroy"]),
        usize::from(!failure.starts_with("cuMemPool")),
        "{context}"
    );
    // Streams are kept for reuse, each with its event, and with a mailbox in the one slab.
    let undestroyed = usize::from(failure.starts_with("cuStreamDestroy"));
    let streams = live("cuStreamCreate", &["cuStreamDestroy"]) - undestroyed;
    assert_eq!(
        live("cuEventCreate", &["cuEventDestroy"]),
        streams,
        "{context}"
    );
    assert_eq!(live("cuMemHostAlloc", &["cuMemFreeHost"]), 1, "{context}");
    assert!(streams <= 4, "{context}");
}
