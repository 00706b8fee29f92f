//! Ranges, which are their own iterators.

mod half_open;
mod inclusive;

pub use half_open::{Ranges, RangesFrom, RangesTo};
pub use inclusive::{RangesInclusive, RangesToInclusive};

use chevrons_macros::library;
use std::ops::RangeFull;

#[library(remote)]
#[derive(Clone, Copy, Default, PartialEq)]
struct RangeFull;
