//! The text of what the checks find.

use super::background::Unit;
use super::checker::Checker;
use super::order::{Access, Reach, Thread};
use super::shadow::{Action, Conflict};
use super::{Accessed, Site, Stop};
use crate::ErrorKind;
use crate::backend::Whereabouts;
use std::ops::Range;

/// A fault, and the thread whose access showed it.
pub(super) struct Finding {
    pub kind: ErrorKind,
    pub at: Whereabouts,
    pub location: Site,
    /// What the kernel does, as the rest of a sentence that names it.
    pub message: String,
}

fn noun(action: Action) -> &'static str {
    match action {
        Action::Read => "a read",
        Action::Write => "a write",
        Action::Atomic { writes, reach } => match (writes, reach) {
            (false, Reach::Grid) => "an atomic read",
            (true, Reach::Grid) => "an atomic write",
            (false, Reach::Block) => "a block-scoped atomic read",
            (true, Reach::Block) => "a block-scoped atomic write",
        },
    }
}

fn advice(threads: [Thread; 2], actions: [Action; 2], is_over: bool) -> &'static str {
    match actions.map(|action| matches!(action, Action::Atomic { .. })) {
        [true, true] => "an atomic that two blocks use needs device scope",
        _ if is_over => "make both atomic, or do one in another launch",
        _ if threads[0].warp() == threads[1].warp() => {
            "make both atomic, or put `warp::sync()` or `sync_threads()` between them"
        }
        _ if threads[0].block() == threads[1].block() => {
            "make both atomic, or put `sync_threads()` between them"
        }
        _ => {
            "make both atomic, or order the blocks with a release and an acquire, \
             a grid barrier or another launch"
        }
    }
}

fn noun_of(unit: Unit) -> &'static str {
    match unit {
        Unit::Copy => "an asynchronous copy",
        Unit::Wgmma => "a `wgmma`",
        Unit::StoreSource | Unit::StoreTarget => "a bulk store",
        Unit::Load(_) => "a bulk load",
    }
}

impl Checker {
    fn whereabouts(&self, thread: Thread) -> Whereabouts {
        let [block, thread] = thread.indices(self.shape);
        Whereabouts {
            block,
            thread,
            block_dim: self.shape.block,
        }
    }

    /// A line that says who did something, and where.
    fn line(&self, what: &str, site: Site, thread: Thread) -> String {
        let thread = self.whereabouts(thread).describe(self.is_over);
        format!("\n    {what} at {site} {thread}")
    }

    fn own_line(&self, what: &str, site: Site) -> String {
        self.line(what, site, self.order.me)
    }

    fn element(&self, bytes: Range<usize>) -> String {
        (self.names.describe(bytes)).unwrap_or_else(|| "memory that a pointer leads to".into())
    }

    fn report(&mut self, kind: ErrorKind, location: Site, message: String) -> Stop {
        if !std::mem::replace(&mut self.quiet, true) {
            self.finding = Some(Box::new(Finding {
                kind,
                at: self.whereabouts(self.order.me),
                location,
                message: message.clone(),
            }));
        }
        Stop(Box::new(format!("the kernel {message}")))
    }

    /// Both threads go on, since a race leaves every value valid.
    #[cold]
    pub(super) fn race(&mut self, earlier: &Conflict, action: Action, site: Site) {
        if self.quiet {
            return;
        }
        let other = earlier.access.thread;
        let acting = self.agents.acting.and_then(|it| self.agents.unmask(it));
        let agents = [self.agents.unmask(other), acting];
        if agents.iter().any(Option::is_some) {
            return self.in_flight(earlier, action, site, agents);
        }
        let message = format!(
            "has a data race on {}:{}{}\n    help: {}",
            self.element(earlier.bytes.clone()),
            self.line(noun(earlier.action), self.names.site(earlier.access), other),
            self.own_line(noun(action), site),
            advice(
                [other, self.order.me],
                [earlier.action, action],
                self.is_over
            ),
        );
        self.report(ErrorKind::Race, site, message);
    }

    /// A race in which the earlier access or the present one is in the background.
    fn in_flight(
        &mut self,
        earlier: &Conflict,
        action: Action,
        site: Site,
        [first, second]: [Option<(Unit, Thread)>; 2],
    ) {
        let (fault, help) = match (first, earlier.action, second) {
            // Which of the two was meant to come first is not known.
            (_, Action::Read, Some(_)) => (
                "reuses a stage too early, or reads it without a wait",
                "a reader of the old data has to finish and then arrive at a barrier that the copying \
                 thread waits for, and a reader of the new data has to follow a wait for the copy",
            ),
            (Some(_), ..) => (
                "lacks a wait",
                "wait for the first to finish, and put a barrier between that and any other thread's use",
            ),
            (None, ..) => (
                "lacks a barrier",
                "put one between the write and the start of the second",
            ),
        };
        let what =
            |agent: Option<(Unit, _)>, action| agent.map_or(noun(action), |it| noun_of(it.0));
        let other = first.map_or(earlier.access.thread, |it| it.1);
        let message = format!(
            "{fault}, for {}:{}{}\n    help: {help}",
            self.element(earlier.bytes.clone()),
            self.line(
                what(first, earlier.action),
                self.names.site(earlier.access),
                other
            ),
            self.own_line(what(second, action), site),
        );
        self.report(ErrorKind::Race, site, message);
    }

    /// The thread goes on, with the value that was written.
    #[cold]
    pub(super) fn stale_texel(&mut self, bytes: Range<usize>, write: Access, site: Site) {
        if self.quiet {
            return;
        }
        let message = format!(
            "reads {}, which the same launch wrote:{}{}\n    \
             help: a GPU may give the old texel, even after a barrier; \
             keep the value in a variable or a buffer, or read it in a later launch",
            self.element(bytes),
            self.line("a write", self.names.site(write), write.thread),
            self.own_line("a read", site),
        );
        self.report(ErrorKind::Race, site, message);
    }

    /// Not a fault, since nothing tells an endless loop from a long one.
    #[cold]
    pub(super) fn long_wait(&self, bytes: Range<usize>, site: Site) -> String {
        format!(
            "is still running, and keeps reading {}:{}\n    \
             note: if it is waiting for a change, no thread that can run makes one",
            self.element(bytes),
            self.own_line("a read", site),
        )
    }

    #[cold]
    pub(super) fn unwritten(&mut self, bytes: Range<usize>, action: Action, site: Site) -> Stop {
        let message = format!(
            "reads {}, which no thread has written:{}\n    \
             help: write it before a barrier, or use `shared!`, which starts zeroed",
            self.element(bytes),
            self.own_line(noun(action), site),
        );
        self.report(ErrorKind::UnwrittenRead, site, message)
    }

    #[cold]
    pub(super) fn out_of_bounds(
        &mut self,
        start: usize,
        len: usize,
        index: usize,
        site: Site,
    ) -> Stop {
        let first = self.names.describe(start..usize::MAX).filter(|_| len > 0);
        let message = format!(
            "indexes a view out of bounds: the len is {len} but the index is {index}{}{}",
            first.map_or(String::new(), |first| format!(", counting from {first}")),
            self.own_line("an unchecked access", site),
        );
        self.report(ErrorKind::InvalidAccess, site, message)
    }

    #[cold]
    pub(super) fn misaligned(&mut self, address: usize, accessed: &Accessed, site: Site) -> Stop {
        let (name, align) = ((accessed.ty)().name, accessed.align);
        let message = format!(
            "uses {} as a `{name}`, but it is not aligned to {align} bytes:{}",
            self.element(address..usize::MAX),
            self.own_line("an access", site),
        );
        self.report(ErrorKind::InvalidAccess, site, message)
    }
}
