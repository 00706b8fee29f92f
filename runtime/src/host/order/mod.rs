//! Orders the uses of buffers across streams, and takes each kernel panic to the right wait.
//!
//! For order, each [`Queue`] has an *epoch*, which advances only when something waits for it. So a
//! buffer that stays on one stream needs no event, and its [`History`] barely changes.
//!
//! For panics, each queue has a *journal* of what its recent work read and wrote, in which a buffer
//! is known by its [`Lineage`]. Nothing reads a journal until a launch has failed. The *ledger* then
//! follows the failure through the journals to the buffers that depend on it.
//!
//! `docs/architecture.md` works through an example of both.

mod clock;
mod exit;
mod history;
mod identity;
mod journal;
mod ledger;
mod lineage;
mod queue;
mod queues;
mod report;
mod sentry;
pub(crate) mod thread;
mod turn;

pub(crate) use exit::report_at_exit;
pub(crate) use history::History;
pub(crate) use journal::Flow;
pub(crate) use lineage::Lineage;
pub(crate) use queue::{Kind, Launched, Queue};
pub(crate) use queues::{Lease, Queues};
pub(crate) use report::Report;
pub(crate) use turn::Needs;
