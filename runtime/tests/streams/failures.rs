//! Makes each driver call of some copies fail in turn.

use crate::support::*;
use chevrons::prelude::*;

fn session() -> chevrons::Result<()> {
    let (stream, mut host) = (Stream::new()?, PinnedBuffer::zeroed(2)?);
    let (start, mut x) = (stream.record()?, Buffer::zeroed(2)?);
    let (left, mut right) = x.split_at_mut(1);
    stream.fill(left, 0.1)?;
    right.fill(0.0)?;
    host.copy_from(&x.to_device(Device::cuda(1)?)?)?;
    assert_eq!(*host.read()?, [0.1, 0.0]);
    stream.copy(&host, &mut x)?;
    stream.record()?.duration_since(&start).map(drop)
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_failed_call_is_named_and_leaks_no_memory_needs_simulator() {
    in_child(|call| {
        if let Err(error) = session() {
            assert_has(&error.to_string(), &[call]);
            session()?;
        }
        // The stand-in driver faults if queued work reaches memory that has been freed.
        Device::all().iter().try_for_each(Device::synchronize)
    });
    let child = |call| Child::new(call).env("PTXSIM_DEVICES", "2");
    let clean = child("").trace();
    let is_work = |name: &&str| {
        ["cuMem", "cuEvent", "cuStream"]
            .iter()
            .any(|kind| name.starts_with(kind))
    };
    let calls = Vec::from_iter(clean.names().filter(is_work));
    assert!(calls.len() > 30, "{calls:?}");
    for (at, &call) in calls.iter().enumerate() {
        let nth = calls[..=at].iter().filter(|&&other| other == call).count();
        let trace = child(call)
            .env("PTXSIM_FAIL", format!("{call}:{nth}:999"))
            .trace();
        let count = |name| trace.successes(name);
        let freed = count("cuMemFreeAsync") + count("cuMemFree");
        let allocated = count("cuMemAllocFromPoolAsync") + count("cuMemAlloc");
        // Each GPU keeps its desks, and a slab of host memory.
        assert_eq!(allocated, freed + 2, "{}", trace.0);
        let kept = 2 + usize::from(call == "cuMemFreeHost");
        assert_eq!(
            count("cuMemHostAlloc") - count("cuMemFreeHost"),
            kept,
            "{}",
            trace.0
        );
    }
}
