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
