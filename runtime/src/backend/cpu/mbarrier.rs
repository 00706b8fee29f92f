//! Hopper's barriers in shared memory, whose phases end when enough threads and bytes have come.
//!
//! A copy moves its bytes at once here. So that a count that is too low shows, a phase ends only when
//! a thread looks at it, and only if the bytes are then exactly those expected.

use super::common::Common;
use super::fibers::Site;
use super::waits::{self, Obstacle};
use super::{check, current};
use crate::ErrorKind;
use crate::backend::{Cause, Whereabouts};
use std::panic::Location;

/// A barrier's address, and the arrivals of each of its phases.
#[derive(Clone, Copy)]
pub(crate) struct Handle {
    pub address: usize,
    pub count: u32,
}

/// Some bytes, and the thread and line that last added to them.
#[derive(Default)]
struct Bytes(u32, Option<(Whereabouts, Site)>);

#[derive(Default)]
pub(super) struct Mbarrier {
    arrivals: u32,
    expected: Bytes,
    copied: Bytes,
    is_odd: bool,
    /// Whether the block stays for its copies even if no thread waits, as it does for a pipeline's.
    is_drained: bool,
}

impl Bytes {
    #[track_caller]
    fn add(&mut self, bytes: u32) {
        *self = Bytes(
            self.0.saturating_add(bytes),
            Some((current::position().whereabouts(), Location::caller())),
        );
    }

    fn line(&self, what: &str) -> String {
        let place = self
            .1
            .map(|(at, site)| format!(" at {site} {}", at.describe(false)));
        format!(
            "\n    {} bytes are {what}{}",
            self.0,
            place.unwrap_or_default()
        )
    }
}

impl Mbarrier {
    fn settle(&mut self, count: u32) {
        if self.arrivals == count && self.expected.0 == self.copied.0 {
            *self = Mbarrier {
                is_odd: !self.is_odd,
                ..Mbarrier::default()
            };
        }
    }

    /// The fault of ending the block now, if that is one.
    pub fn abandoned(&self) -> Option<(Whereabouts, Cause)> {
        let (at, site) = self.copied.1.filter(|_| !self.is_drained)?;
        let message = format!(
            "ends before a copy has been waited for:{}{}\n    \
             help: a block's shared memory has to outlast its copies, so wait for the barrier",
            self.expected.line("expected"),
            self.copied.line("copied"),
        );
        Some((
            at,
            Cause::Check {
                kind: ErrorKind::InvalidAccess,
                message,
                location: site.to_string(),
            },
        ))
    }
}

impl Handle {
    fn with<R>(self, change: impl FnOnce(&mut Mbarrier) -> R) -> R {
        change(
            Common::current()
                .mbarriers
                .borrow_mut()
                .entry(self.address)
                .or_default(),
        )
    }

    /// Names the phases of one parity for the checked device.
    fn signal(self, is_odd: bool) -> usize {
        self.address + usize::from(is_odd)
    }

    /// Arrives, and expects so many more bytes in this phase.
    #[track_caller]
    pub fn arrive(self, bytes: Option<u32>) {
        let mut all = Common::current().mbarriers.borrow_mut();
        let barrier = all.entry(self.address).or_default();
        barrier.settle(self.count);
        let (is_odd, is_full) = (barrier.is_odd, barrier.arrivals == self.count);
        barrier.arrivals += u32::from(!is_full);
        if let Some(bytes) = bytes {
            barrier.expected.add(bytes);
        }
        drop(all);
        assert!(
            !is_full,
            "the barrier has had its {} arrivals, and its phase has not ended",
            self.count
        );
        check::signal(self.signal(is_odd));
    }

    /// Counts the bytes of a copy that the running thread has just made for this barrier.
    #[track_caller]
    pub fn copied(self, bytes: u32, is_drained: bool) {
        let mut all = Common::current().mbarriers.borrow_mut();
        let barrier = all.entry(self.address).or_default();
        barrier.copied.add(bytes);
        barrier.is_drained = is_drained;
        check::signal_load(self.address, self.signal(barrier.is_odd));
    }

    /// Waits until the phase of this parity has ended, and says so, or until `is_in_vain`.
    #[track_caller]
    pub fn wait(self, is_odd: bool, what: &str, is_in_vain: &dyn Fn() -> bool) -> bool {
        let has_ended = || self.with(|it| (it.settle(self.count), it.is_odd != is_odd).1);
        let obstacle = || {
            self.with(|it| match self.count - it.arrivals {
                0 => Obstacle::ByteCount(it.expected.line("expected") + &it.copied.line("copied")),
                _ => Obstacle::Awaiting(format!(
                    "for {what}, which has {} of {} arrivals,",
                    it.arrivals, self.count
                )),
            })
        };
        // As on a GPU, a thread that is late by a whole phase has missed the end.
        loop {
            waits::until(&|| has_ended() || is_in_vain(), &obstacle);
            if has_ended() {
                check::receive(self.signal(is_odd));
                return true;
            } else if is_in_vain() || super::is_unwinding() {
                return false;
            }
        }
    }
}
