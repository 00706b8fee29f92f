//! Iterators. `core`'s have private fields, so each has a stand-in that [`protocol`] drives.

pub mod adapters;
mod combining;
pub mod consumers;
pub mod cursor;
mod filtering;
mod flatten;
mod mapping;
pub mod peekable;
mod protocol;
mod skipping;
pub mod sources;
pub mod sum;
mod trust;
