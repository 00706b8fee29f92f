//! Waits for a condition that other threads of the cluster bring about, and the report of a deadlock.

use super::fibers::{self, Site, State};
use crate::ErrorKind;
use crate::backend::{Cause, Whereabouts};
use std::panic::Location;

pub(super) struct Wait<'a> {
    pub site: Site,
    pub is_over: &'a dyn Fn() -> bool,
    pub obstacle: &'a dyn Fn() -> Obstacle,
}

/// Why a wait has not ended.
pub(super) enum Obstacle {
    /// The rest of a sentence that starts "a thread waits".
    Awaiting(String),
    /// The lines of a report on a barrier whose copies do not bring what it expects.
    ByteCount(String),
}

/// Lets other threads run until `is_over`. The scheduler also calls that, so it must neither panic nor wait.
#[track_caller]
pub(super) fn until(is_over: &dyn Fn() -> bool, obstacle: &dyn Fn() -> Obstacle) {
    let wait = Wait {
        site: Location::caller(),
        is_over,
        obstacle,
    };
    if !is_over() {
        fibers::stop(State::Blocked((&raw const wait).cast()));
    }
}

pub(super) fn of<'a>(state: State) -> Option<&'a Wait<'a>> {
    match state {
        // SAFETY: the thread's frame stays as it is until the thread is resumed.
        State::Blocked(wait) => Some(unsafe { &*wait }),
        _ => None,
    }
}

/// The fault of a cluster whose threads all wait in these places, and the thread to name for it.
#[cold]
pub(super) fn deadlock(
    waiting: impl Iterator<Item = (Whereabouts, Site, State)>,
) -> (Whereabouts, Cause) {
    let (mut seen, mut lines) = (Vec::<(Whereabouts, Site)>::new(), String::new());
    let fault = |at, site: Site, kind, message| {
        (
            at,
            Cause::Check {
                kind,
                message,
                location: site.to_string(),
            },
        )
    };
    for (at, site, state) in waiting {
        let line = |what: &str| format!("\n    a wait {what} at {site} {}", at.describe(false));
        let what = match of(state).map(|wait| (wait.obstacle)()) {
            Some(Obstacle::ByteCount(counts)) => {
                let message = format!("has a wrong byte count:{counts}{}", line("for them"));
                return fault(at, site, ErrorKind::InvalidAccess, message);
            }
            Some(Obstacle::Awaiting(what)) => what,
            None if matches!(state, State::InWarpCall(_)) => "for the rest of a warp".into(),
            None => "for the rest of a block".into(),
        };
        if seen.iter().all(|it| it.1 != site) {
            lines += &line(&what);
            seen.push((at, site));
        }
    }
    let (at, site) = seen[0];
    fault(
        at,
        site,
        ErrorKind::Deadlock,
        format!("has a deadlock, for no thread can end any of these:{lines}"),
    )
}
