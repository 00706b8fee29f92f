//! Scans among given lanes, of which any may be absent.

use super::exchanges::{ballot, live, shuffle};
use crate::device::marker::on_device;
use crate::device::unrolled::unrolled;
use crate::{Element, lane_id};

/// The lanes that are live now. A function that combines may have panicked in some.
#[inline(always)]
#[track_caller]
pub fn present(mask: u32) -> u32 {
    match on_device() {
        true => live::<true>(mask),
        false => ballot(mask, true),
    }
}

/// The value of the last live lane among `lanes`, if there is one.
#[inline(always)]
#[track_caller]
fn last_among<T: Element>(mask: u32, value: T, lanes: u32) -> Option<T> {
    let present = present(mask);
    let last = (present & lanes).leading_zeros() ^ 31;
    let other = shuffle(present, value, last as usize % 32);
    (present & lanes != 0).then_some(other)
}

/// The value of the live lane before the caller's, if there is one.
#[inline(always)]
#[track_caller]
pub fn previous<T: Element>(mask: u32, value: T) -> Option<T> {
    last_among(mask, value, !(u32::MAX << lane_id()))
}

/// Each step joins groups of lanes in pairs. The last lane of the first has that group's total.
#[inline(always)]
#[track_caller]
pub fn inclusive_scan<T: Element>(mask: u32, mut value: T, combine: impl Fn(T, T) -> T) -> T {
    let lane = lane_id() as u32;
    unrolled!(step < 5 => {
        let size = 1u32 << step;
        let first_group = !(u32::MAX << size) << (lane & !(2 * size - 1));
        if let Some(earlier) = last_among(mask, value, first_group).filter(|_| lane & size != 0) {
            value = combine(earlier, value);
        }
    });
    value
}

#[inline(always)]
#[track_caller]
pub fn exclusive_scan<T: Element>(mask: u32, value: T, init: T, combine: impl Fn(T, T) -> T) -> T {
    earlier_total(mask, value, &combine).map_or(init, |earlier| combine(init, earlier))
}

/// Combines the values of the lanes before the caller's. The last lane's is in no result, and could overflow one.
#[inline(always)]
#[track_caller]
pub fn earlier_total<T: Element>(mask: u32, value: T, combine: impl Fn(T, T) -> T) -> Option<T> {
    let is_last = present(mask) >> lane_id() == 1;
    previous(
        mask,
        inclusive_scan(mask, value, |a, b| if is_last { b } else { combine(a, b) }),
    )
}
