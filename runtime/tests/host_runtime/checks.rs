//! Listing the checks that remain in a kernel.

use crate::support::*;
use chevrons::prelude::*;
use chevrons::{Check, ErrorKind, Result};

const FIRST: u32 = line!();
#[kernel]
fn look_up(by: u32, table: &[u32], keys: &[u32], out: SliceMut<u32>) {
    let key = keys[thread_idx().x];
    let found = table[key as usize];
    out[thread_idx().x] = positive(found) / by;
}

#[inline(never)]
fn positive(value: u32) -> u32 {
    assert!(value > 0, "found {value}");
    value
}

fn plan(by: u32, keys: usize) -> Result<Plan> {
    let [table, keys, out] = [9, keys, 64].map(Buffer::placeholder);
    Plan::of(|| launch!(look_up<<<1, 64>>>(by, table?, keys?, out?)))
}

/// Each one's line, counted from the kernel's attribute, and the first word of its message.
fn outline(checks: Vec<Check>) -> Vec<String> {
    let outline = |check: Check| {
        assert_eq!(check.location().file(), file!());
        let word = check.message().split(' ').next().unwrap();
        format!("{} {word}", check.location().line() - FIRST)
    };
    checks.into_iter().map(outline).collect()
}

#[test]
fn the_general_version_lists_each_check_once_with_its_message() -> Result<()> {
    let checks = kernel_of!(look_up).checks()?;
    assert_has(&checks[4].to_string(), &["checks.rs:17:5: found {}"]);
    let all = ["3 index", "4 index", "5 index", "5 attempt", "10 found"];
    assert_eq!(outline(checks), all);
    Ok(())
}

#[test]
fn a_launch_lists_only_those_that_its_numbers_do_not_settle() -> Result<()> {
    let checks = |plan: Plan| kernel_of!(look_up).checks_in(&plan).map(outline);
    assert_eq!(checks(plan(3, 64)?)?, ["4 index", "10 found"]);
    let with_too_few_keys = plan(3, 64)?.join(plan(3, 63)?);
    assert_eq!(
        checks(with_too_few_keys)?,
        ["3 index", "4 index", "10 found"]
    );
    let parts = ["no launch of `host_runtime::checks::look_up`"];
    assert_error(checks(Plan::default()), ErrorKind::InvalidArgument, &parts);
    Ok(())
}
