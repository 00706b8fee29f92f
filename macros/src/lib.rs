//! The procedural macros of `chevrons`. Use them through that crate.
#![forbid(unsafe_code)]
