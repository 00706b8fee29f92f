//! How many versions of a kernel are compiled.

use crate::support::*;
use chevrons::prelude::*;

#[kernel]
fn last_rank(out: SliceMut<usize>) {
    let last = sync_threads_count(true) - 1;
    if thread_idx().x == block_dim().x - 1 {
        out[block_idx().x] = last;
    }
}

#[kernel]
fn number(out: SliceMut<usize>) {
    if global_idx().x < out.len() {
        out[global_idx().x] = global_idx().x;
    }
}

#[test]
#[ignore = "needs the stand-in driver"]
fn variants_are_few_and_can_be_turned_off_needs_simulator() {
    in_child(|case| {
        let mut out = Buffer::zeroed(10)?;
        for size in (1..=10).chain(1..=10) {
            if case == "resident" && size == 3 {
                kernel_of!(last_rank).max_resident_blocks(size, 0)?;
            }
            match case {
                "sizes" => launch!(number<<<size, size>>>(out.slice_mut(..size)))?,
                _ => launch!(last_rank<<<size, size>>>(&mut out))?,
            }
            assert_eq!(out.to_vec()?[size - 1], size - 1);
        }
        Ok(())
    });
    let loads = |child: Child| child.trace().successes("cuModuleLoadData");
    assert_eq!(loads(Child::new("sizes")), 1);
    assert_eq!(loads(Child::new("shapes")), 6 + 1);
    assert_eq!(loads(Child::new("resident")), 2 + 1);
    assert_eq!(
        loads(Child::new("shapes").env("CHEVRONS_SPECIALISE", "off")),
        1
    );
}

fn rank(block: usize, out: &mut Buffer<usize>) -> chevrons::Result<()> {
    launch!(last_rank<<<1, block>>>(out))?;
    assert_eq!(out.read(0)?, block - 1);
    Ok(())
}

fn profiled(case: &str) -> Printed {
    let child = Child::new(case).env("CHEVRONS_DEVICE", "cuda");
    child.env("CHEVRONS_PROFILE", "1").run()
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_block_that_follows_the_length_always_gets_a_variant_needs_simulator() {
    in_child(|_| {
        let mut out = Buffer::zeroed(1)?;
        (1..=400usize).try_for_each(|len| rank(len.next_multiple_of(32), &mut out))
    });
    assert_eq!(profiled("").variants_and_general("last_rank"), [13, 0]);
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_launch_that_keeps_coming_earns_a_variant_after_many_that_differ_needs_simulator() {
    in_child(|_| {
        let mut out = Buffer::zeroed(1)?;
        let differing = (1..=100usize).filter(|block| block % 32 != 0);
        (differing.chain([101; 500])).try_for_each(|block| rank(block, &mut out))
    });
    // Six are free, and each of the next two takes 64 launches.
    assert_eq!(profiled("").variants_and_general("last_rank"), [8, 2 * 63]);
}

#[kernel]
fn divide(#[specialise] by: usize, out: SliceMut<usize>) {
    out[0] = 1000 / by;
}

#[test]
#[ignore = "needs the stand-in driver"]
fn each_of_many_values_that_are_compiled_in_gets_a_variant_needs_simulator() {
    in_child(|_| {
        let mut out = Buffer::zeroed(1)?;
        for by in (1..=24).chain(1..=24) {
            launch!(divide<<<1, 1>>>(by, &mut out))?;
            assert_eq!(out.read(0)?, 1000 / by);
        }
        Ok(())
    });
    assert_eq!(profiled("").variants_and_general("divide"), [24, 0]);
}
