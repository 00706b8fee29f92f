//! Slices and arrays.

pub mod access;
pub mod array;
pub mod change;
pub mod order;
pub mod pieces;
pub mod split;
