//! Pinned memory.

use crate::kernels::{mix, poke, poked};
use crate::mixed;
use crate::support::*;
use chevrons::ErrorKind::{OutOfMemory, Panic};
use chevrons::prelude::*;
use std::mem;

#[test]
fn the_host_waits_for_copies_before_it_overwrites_or_frees() {
    on_every_device(|_| {
        let (streams, mut staging) = ([Stream::new()?, Stream::new()?], PinnedBuffer::zeroed(2)?);
        let mut copies = Vec::new();
        for value in [5, 6] {
            staging.write()?.fill(value);
            for stream in &streams {
                let mut copy = Buffer::zeroed(2)?;
                stream.copy(&staging, &mut copy)?;
                copies.push((copy, value));
            }
            mem::forget(staging.read()?);
        }
        drop(staging);
        for (copy, value) in copies {
            assert_eq!(copy.to_vec()?, [value; 2]);
        }
        Ok(())
    });
}

#[test]
fn a_borrow_follows_copies_and_kernels_and_reports_their_panics() {
    on_every_device(|_| {
        let (stream, mut x) = (Stream::new()?, Buffer::from_slice(&[4])?);
        let mut host = PinnedBuffer::from_slice(&[1, 2])?;
        launch!(poke<<<1, 1>>>(1, &mut x))?;
        stream.copy(&x, host.slice_mut(1..))?;
        assert_error(host.read(), Panic, &[&poked(1)]);
        assert_eq!(*host.read()?, [1, 4]);

        launch!(mix<<<1, 1, 0, &stream>>>(&x, &mut host))?;
        assert_eq!(*host.write()?, [mixed(4, 1), 4]);
        host.slice_mut(..1).copy_from_slice(&[7])?;
        host.slice_mut(1..).fill(8)?;
        assert_eq!(host.slice(..).to_vec()?, [7, 8]);
        Ok(())
    });
}

#[test]
fn pinned_memory_can_be_empty_or_too_large() {
    on_every_device(|_| {
        assert!(PinnedBuffer::<u128>::zeroed(0)?.write()?.is_empty());
        let huge = PinnedBuffer::<u64>::zeroed(usize::MAX / 2);
        assert_error(huge, OutOfMemory, &["pinned memory"]);
        Ok(())
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn a_round_trip_waits_only_at_the_borrow_needs_simulator() {
    in_child(|_| {
        let (stream, mut x) = (Stream::new()?, Buffer::zeroed(1)?);
        let (input, mut output) = (PinnedBuffer::from_slice(&[3])?, PinnedBuffer::zeroed(1)?);
        stream.copy(&input, &mut x)?;
        stream.copy(&x, &mut output)?;
        assert!(!stream.is_idle()?);
        assert_eq!(*output.read()?, [3]);
        Ok(())
    });
    let trace = Child::new("").trace().without_desks();
    let waits: Vec<_> = trace
        .names()
        .filter(|name| name.contains("Synchronize"))
        .collect();
    assert_eq!(waits, ["cuEventSynchronize"]);
    assert_eq!(trace.successes("cuMemFreeHost"), 2);
}

#[test]
fn atomics_of_system_scope_on_pinned_memory_need_the_device_to_have_them() {
    #[kernel]
    fn tally<const SYSTEM: bool>(y: SliceMut<u32>) {
        let scope = if SYSTEM { Scope::System } else { Scope::Device };
        y.atomic(0).scope(scope).fetch_add(1, Relaxed);
    }

    #[kernel]
    fn raise(y: SliceMut<half::f16>) {
        y.atomic(0).fetch_max(half::f16::ONE, Relaxed);
    }

    on_every_device(|device| {
        let mut halves = PinnedBuffer::zeroed(2)?;
        launch!(raise<<<1, 1>>>(&mut halves))?;
        assert_eq!(halves.read()?[0], half::f16::ONE);

        let (mut pinned, mut y) = (PinnedBuffer::zeroed(1)?, Buffer::zeroed(1)?);
        launch!(tally::<true><<<2, 32>>>(&mut y))?;
        launch!(tally::<false><<<2, 32>>>(&mut pinned))?;
        let system = launch!(tally::<true><<<2, 32>>>(&mut pinned));
        assert_eq!(system.is_ok(), device.properties()?.has_host_atomics);
        assert_eq!(
            [y.read(0)?, pinned.read()?[0]],
            [64, if system.is_ok() { 128 } else { 64 }]
        );
        if system.is_err() {
            assert_error(
                system,
                chevrons::ErrorKind::InvalidArgument,
                &["`Scope::System`", "`y`"],
            );
        }
        Ok(())
    });
}
