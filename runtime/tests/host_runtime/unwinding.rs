//! The CPU runs the destructors of a thread that panics, which a GPU does not.

use crate::support::*;
use chevrons::ErrorKind::Panic;
use chevrons::prelude::*;

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[kernel]
fn waits_as_it_ends(out: SliceMut<u32>) {
    let _guard = OnDrop(|| {
        sync_threads();
        warp::sync();
    });
    assert!(thread_idx().x != 1, "the second");
    sync_threads();
    out[thread_idx().x] = 1;
}

#[test]
fn a_thread_that_unwinds_holds_up_no_barrier() {
    on_every_device(|_| {
        let mut out = Buffer::zeroed(3)?;
        launch!(waits_as_it_ends<<<1, 3>>>(&mut out))?;
        assert_error(out.to_vec(), Panic, &["the second"]);
        assert!(!std::thread::panicking());
        assert_eq!(out.to_vec()?, [1, 0, 1]);
        Ok(())
    });
}

#[kernel]
fn spins_as_it_ends(flag: SliceMut<u32>) {
    let _guard = OnDrop(|| while flag.atomic(0).load(Relaxed) == 0 {});
    assert!(thread_idx().x != 0, "the first");
    flag.atomic(0).store(1, Relaxed);
    assert!(thread_idx().x != 1, "the second");
}

#[test]
fn a_destructor_that_spins_lets_others_run_and_keeps_its_own_panic() {
    Device::cpu().make_current();
    let mut flag = Buffer::zeroed(1).unwrap();
    launch!(spins_as_it_ends<<<1, 2>>>(&mut flag)).unwrap();
    assert_error(
        flag.to_vec(),
        Panic,
        &["unwinding.rs:", "(1, 0, 0): the second"],
    );
}

#[cfg(target_os = "linux")]
#[kernel]
fn panics_twice(out: SliceMut<u32>) {
    let _guard = OnDrop(|| out[9] = 1);
    out[8] = 1;
}

#[cfg(target_os = "linux")]
#[test]
fn panics_that_abort_the_process_are_told_first() {
    in_child(|_| launch!(panics_twice<<<1, 1>>>(&mut Buffer::zeroed(1)?)));
    let (_, stderr) = Child::new("").env("CHEVRONS_DEVICE", "cpu").end();
    assert_has(&stderr, &["panics_twice", "index is 8", "index is 9"]);
}

#[device]
static FAULTS: Global<u32> = Global::new(0);

#[kernel]
fn counts_its_fault(n: u32) {
    let guard = OnDrop(|| FAULTS.set(FAULTS.get() + 1));
    assert!(n > 0, "none");
    std::mem::forget(guard);
}

#[test]
fn a_launch_holds_the_variables_that_only_its_destructors_use() {
    on_every_device(|_| {
        let device = Device::current()?;
        launch!(counts_its_fault<<<1, 1>>>(0))?;
        // Only the waits that depend on a launch have its panic.
        assert_error(FAULTS.read(), Panic, &["none"]);
        assert_eq!(FAULTS.read()?, u32::from(!device.is_cuda()));
        Ok(())
    });
}

#[kernel]
fn shows_a_tally(n: u32) {
    assert!(n > 0, "none, and {}", chevrons_elsewhere::Tally);
}

#[test]
fn a_launch_holds_the_variables_that_only_its_messages_show() {
    on_every_device(|_| {
        launch!(shows_a_tally<<<1, 1>>>(0))?;
        let failed = Device::current()?.synchronize();
        assert_error(failed, Panic, &["none, and the tally is 12"]);
        Ok(())
    });
}
