//! Contexts, streams and memory shared with cudarc and other libraries, without copies.

mod arguments;
mod bridge;
mod context;
mod loans;
mod pointers;
mod stream;

pub(crate) use bridge::{Lent, across};
pub(crate) use loans::{Borrow, Loans, between_loans};
pub(crate) use stream::per_thread_queue;
