//! Orders the uses of buffers across streams, and takes each kernel panic to the right wait.
//!
//! Two counters in each [`Queue`] do the work. Its *epoch* advances only when something waits for
//! it, so a buffer that stays on one stream needs no event, and its [`History`] barely changes.
//! Its *ticket* advances with each launch, and a [`Span`] of tickets names the launches that a
//! buffer's contents, a stream or a host thread can hear about.

mod exit;
mod failure;
mod history;
mod queue;
mod queues;
pub(crate) mod thread;
mod ticket;

pub(crate) use exit::report_at_exit;
pub(crate) use failure::{Cause, Failure, Report};
pub(crate) use history::History;
pub(crate) use queue::Queue;
pub(crate) use queues::{Lease, Queues};
pub(crate) use ticket::{Mark, Span};
