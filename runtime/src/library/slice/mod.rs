//! Slices and arrays.

pub mod access;
pub mod array;
pub mod change;
pub mod pieces;
pub mod search;
pub mod sort;
pub mod split;
