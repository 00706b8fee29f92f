//! The failures in replays of other libraries' graphs, which are in no journal.

use crate::backend::Failure;
use std::collections::BTreeMap;

/// By the index of the device. A graph lists only so many, and the counts of the rest are added up.
pub(super) struct Replayed(BTreeMap<usize, Vec<Failure>>);

impl Replayed {
    pub const fn new() -> Replayed {
        Replayed(BTreeMap::new())
    }

    pub fn add(&mut self, device: usize, failure: Failure) {
        let failures = self.0.entry(device).or_default();
        match (failures.last_mut(), failure) {
            (Some(Failure::Unlisted(count)), Failure::Unlisted(more)) => *count += more,
            (_, failure) => failures.push(failure),
        }
    }

    pub fn take(&mut self, device: usize) -> Vec<Failure> {
        self.0.remove(&device).unwrap_or_default()
    }
}
