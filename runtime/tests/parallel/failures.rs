//! Closures that panic or contradict themselves, and parts that are out of bounds.

use crate::harness::assert_error;
use crate::{RUN, assert_same, everywhere, is_on_cpu, random};
use chevrons::prelude::*;
use std::num::NonZeroU32;

const BAD: u32 = 0xdead_beef;

fn checked(value: u32) -> u32 {
    assert!(value != BAD, "a bad value");
    value
}

/// Three tiles or runs, with one bad value in the second.
fn values() -> Vec<u32> {
    let (mut random, part) = (random(), if is_on_cpu() { RUN } else { 8192 });
    let mut values = Vec::from_iter((0..2 * part + 9).map(|_| random.u32(1..1000)));
    values[part + 77] = BAD;
    values
}

fn sorted(mut values: Vec<u32>) -> Vec<u32> {
    values.sort();
    values
}

#[test]
fn a_panic_in_an_operator_is_an_error() {
    everywhere(|| {
        let (mut buffer, add) = (Buffer::from_slice(&values())?, |a, b| {
            checked(a) + checked(b)
        });
        assert_error(buffer.reduce(0, add), &["a bad value", "failures.rs"]);
        assert_error(
            buffer.histogram(1000, |&x| x as usize)?.to_vec(),
            &["but the histogram has 1000"],
        );
        buffer.inclusive_scan(add)?;
        assert_error(buffer.to_vec(), &["a bad value"]);
        Device::current()?.synchronize()
    });
}

#[test]
fn a_panic_in_a_sort_or_a_selection_loses_nothing() {
    everywhere(|| {
        let values = values();
        let mut buffer = Buffer::from_slice(&values)?;
        assert_error(buffer.retain(|&x| checked(x) > 500), &["a bad value"]);
        buffer.sort_by_key(|&x| checked(x))?;
        assert_error(buffer.to_vec(), &["a bad value"]);
        assert_same(&buffer.to_vec()?, &values);

        // These two meet only in a merge.
        let last = values.len() - 1;
        let mut values =
            Vec::from_iter((0..=last as u32).map(|at| at.wrapping_mul(2654435761) >> 8));
        (values[0], values[last]) = (BAD, BAD);
        buffer.copy_from_slice(&values)?;
        buffer.sort_by(|a, b| {
            assert!((*a, *b) != (BAD, BAD), "they have met");
            a.cmp(b)
        })?;
        assert_error(buffer.to_vec(), &["they have met"]);
        assert_same(&sorted(buffer.to_vec()?), &sorted(values));
        Device::current()?.synchronize()
    });
}

#[device]
static CALLS: Global<u32> = Global::new(0);
#[device]
static COMPARISONS: Global<u32> = Global::new(0);

#[test]
fn a_closure_that_contradicts_itself_loses_nothing() {
    // The checked device would rightly call the first a race.
    crate::harness::on_each_device(|| {
        let values = values();
        let mut buffer = Buffer::from_slice(&values)?;
        for steady in [0, 2 * values.len() as u32, 4 * values.len() as u32] {
            CALLS.write(0)?;
            buffer.sort_by_key(move |&x| match CALLS.atomic().fetch_add(1, Relaxed) {
                calls if calls < steady => x as u16,
                calls => (calls.wrapping_mul(2654435761) >> 16) as u16,
            })?;
            let _ = buffer.to_vec();
            assert_same(&sorted(buffer.to_vec()?), &sorted(values.clone()));
        }
        buffer.sort_by(|a, b| ((a ^ b.rotate_left(3)) % 3).cmp(&1))?;
        let _ = buffer.to_vec();
        assert_same(&sorted(buffer.to_vec()?), &sorted(values));
        Ok(())
    });
}

#[test]
fn a_comparison_that_changes_its_mind_loses_nothing() {
    everywhere(|| {
        for len in [2, 3, if is_on_cpu() { 5 * RUN } else { 6000 }] {
            let values = Vec::from_iter((0..len as u32).map(|at| at.wrapping_mul(2654435761)));
            for seed in 0..if len < 4 { 6 } else { 1 } {
                let mut buffer = Buffer::from_slice(&values)?;
                COMPARISONS.write(seed * 1000)?;
                // Only near neighbours get a random answer, so that a long sort gets far.
                let near = (u32::MAX / len as u32).saturating_mul(3);
                buffer.sort_by(move |a, b| match a.abs_diff(*b) <= near {
                    true => {
                        let calls = COMPARISONS.atomic().fetch_add(1, Relaxed);
                        (calls.wrapping_mul(2654435761) >> 31).cmp(&1)
                    }
                    false => a.cmp(b),
                })?;
                let _ = buffer.to_vec();
                assert_same(&sorted(buffer.to_vec()?), &sorted(values.clone()));
            }
        }
        Ok(())
    });
}

#[test]
fn a_scan_that_panics_between_tiles_stores_only_totals() {
    /// The first and last of a run, padded so that a tile has 256.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(align(128))]
    struct Span(u32, u32, bool);
    everywhere(|| {
        let mut buffer =
            Buffer::from_slice(&Vec::from_iter((0..33 * 256).map(|at| Span(at, at, true))))?;
        buffer.inclusive_scan(|a, b| {
            assert!((a.0, b.1) != (28 * 256, 30 * 256 - 1), "two tiles");
            Span(a.0, b.1, a.2 && b.2 && a.1 + 1 == b.0)
        })?;
        assert_eq!(buffer.to_vec().is_ok(), is_on_cpu());
        for (at, span) in (0..).zip(buffer.to_vec()?) {
            assert!(
                [Span(at, at, true), Span(0, at, true)].contains(&span),
                "{span:?}"
            );
        }
        Ok(())
    });
}

#[test]
fn a_map_that_panics_leaves_no_invalid_value() {
    everywhere(|| {
        let buffer = Buffer::from_slice(&[1, BAD, 3])?;
        assert_error(
            buffer.map(|&x| NonZeroU32::new(checked(x)).unwrap()),
            &["a bad value"],
        );
        let flags = buffer.map(|&x| checked(x) > 0)?;
        assert_error(flags.to_vec(), &["a bad value"]);
        assert!(!flags.read(1)?);
        Ok(())
    });
}

#[test]
fn a_part_that_is_out_of_bounds_is_an_error() -> chevrons::Result<()> {
    let mut buffer = Buffer::from_slice(&[1.0f32, 2.0])?;
    assert_error(buffer.slice(..3).sum(), &["out of bounds"]);
    assert_error(buffer.slice(..3).try_clone(), &["out of bounds"]);
    assert_error(
        Buffer::<u32>::zeroed(2)?.slice_mut(3..).sort(),
        &["out of bounds"],
    );
    assert_error(
        buffer.slice_mut(3..).inclusive_scan(f32::max),
        &["out of bounds"],
    );
    Ok(())
}
