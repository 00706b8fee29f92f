//! Fills, copies, and reads of part of a buffer.

use crate::kernels::{fill, poke, poked};
use crate::support::*;
use chevrons::ErrorKind::{InvalidArgument, Panic};
use chevrons::prelude::*;
use std::fmt::Debug;

/// The lengths straddle the point where a GPU's fill turns to copying.
fn check_fill<T: Element + PartialEq + Debug>(before: T, value: T) -> chevrons::Result<()> {
    for len in [0, 1, 3, 9001] {
        let mut expected = vec![before; len + 2];
        let mut buffer = Buffer::from_slice(&expected)?;
        buffer.slice_mut(1..=len).fill(value)?;
        expected[1..=len].fill(value);
        assert!(buffer.to_vec()? == expected, "{len} of {value:?}");
    }
    Ok(())
}

#[test]
fn a_fill_sets_exactly_its_range_for_elements_of_every_size() {
    on_every_device(|_| {
        check_fill(1u8, 2)?;
        check_fill(1u16, 0x0203)?;
        check_fill(1.0f32, -2.5)?;
        check_fill(1.0f64, 0.0)?;
        check_fill(1.0f64, std::f64::consts::PI)?;
        check_fill([9u8; 3], [1, 2, 3])?;
        check_fill([9u8; 6], [1, 2, 1, 2, 1, 2])?;
        check_fill((1u8, 2u64), (3, 4))?;
        check_fill([0u32; 0], [])
    });
}

#[test]
fn a_copy_goes_from_every_device_to_every_other_and_takes_its_panics_along() {
    on_every_device(|device| {
        for other in Device::all() {
            let (stream, mut x) = (Stream::new()?, Buffer::zeroed(4)?);
            launch!(fill<<<1, 4, 0, &stream>>>(5, &mut x))?;
            launch!(poke<<<1, 1, 0, &stream>>>(3, x.slice_mut(..1)))?;
            let there = x.slice(1..).to_device(other)?;
            // This must not overtake the copy.
            stream.fill(&mut x, 6)?;
            let mut back = Buffer::from_slice(&[1, 2, 3, 4])?;
            back.slice_mut(..3).copy_from(&there)?;
            assert_eq!((there.device(), back.device()), (other, device));
            drop(there);
            assert_error(back.read(3), Panic, &[&poked(3)]);
            assert_eq!(
                (back.to_vec()?, x.to_vec()?),
                (vec![5, 5, 5, 4], vec![6; 4])
            );
        }
        Ok(())
    });
}

#[test]
fn part_of_a_buffer_can_be_read() {
    on_every_device(|_| {
        let (mut x, mut two) = (Buffer::from_slice(&[1, 2, 3, 4])?, [0; 2]);
        x.slice(1..3).copy_to_slice(&mut two)?;
        assert_eq!((two, x.read(3)?, x.slice(2..).read(0)?), ([2, 3], 4, 3));
        assert_eq!(x.slice_mut(3..).to_vec()?, [4]);
        Ok(())
    });
}

#[test]
fn a_bad_copy_names_its_cause_and_changes_nothing() {
    on_every_device(|device| {
        let (x, mut y) = (
            Buffer::from_slice(&[1, 2, 3])?,
            Buffer::from_slice(&[7, 8])?,
        );
        let bad = |result, text: &str| drop(assert_error(result, InvalidArgument, &[text]));
        bad(y.copy_from(&x), "length 3 to one of length 2");
        bad(y.copy_from(x.slice(2..4)), "2..4 is out of bounds");
        bad(y.slice_mut(3..).copy_from(x.slice(..0)), "out of bounds");
        bad(y.slice_mut(..3).fill(0), "0..3 is out of bounds");
        bad(y.copy_to_slice(&mut [0]), "length 2 to a slice of length 1");
        bad(y.read(2).map(drop), "2..3 is out of bounds");
        bad(y.read(usize::MAX).map(drop), "out of bounds");
        bad(x.slice(4..).to_device(device).map(drop), "out of bounds");
        for other in Device::all().into_iter().filter(|&other| other != device) {
            other.make_current();
            let wanted = format!("needs one on {device}");
            bad(Stream::new()?.copy(x.slice(1..), &mut y), &wanted);
            bad(Stream::new()?.fill(&mut y, 0), &wanted);
        }
        assert_eq!(y.to_vec()?, [7, 8]);
        Ok(())
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_copy_between_gpus_waits_for_nothing_needs_simulator() {
    in_child(|_| {
        let mut x = Buffer::zeroed(8)?;
        x.fill(1.5f64)?;
        x.to_device(Device::cuda(1)?).map(drop)
    });
    let trace = Child::new("")
        .env("PTXSIM_DEVICES", "2")
        .trace()
        .without_desks();
    assert_eq!(trace.successes("cuMemcpyPeerAsync"), 1);
    assert_eq!(trace.successes("cuMemFreeAsync"), 2);
    assert!(!trace.0.contains("Synchronize"), "{}", trace.0);
}
