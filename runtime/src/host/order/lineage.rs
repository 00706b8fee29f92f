//! The name by which journals know a buffer's contents.
//!
//! Splitting and rejoining are no queue's work, so they have no entries. A part *inherits* from its
//! whole instead, and a whole from the parts that were written. What is inherited from cannot change
//! in the meantime, so the first queue to use the heir can write the entry then.

use super::identity::Identity;
use super::turn::Turn;
use super::{Flow, Needs, Queue, Report, clock, ledger};
use crate::Result;
use crate::base::sync::lock;
use std::iter;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex};

pub(crate) struct Lineage {
    number: AtomicU64,
    /// Whether `inherited` has anything.
    inherits: AtomicBool,
    /// Whether it can depend on more than what it inherited when it was made.
    has_changed: AtomicBool,
    identity: Mutex<Arc<Identity>>,
    inherited: Mutex<Vec<Arc<Identity>>>,
}

impl Lineage {
    pub fn new() -> Lineage {
        Lineage::with(Vec::new())
    }

    fn with(inherited: Vec<Arc<Identity>>) -> Lineage {
        let identity = Arc::new(Identity::new());
        Lineage {
            number: AtomicU64::new(identity.number()),
            inherits: AtomicBool::new(!inherited.is_empty()),
            has_changed: AtomicBool::new(inherited.is_empty()),
            identity: Mutex::new(identity),
            inherited: Mutex::new(inherited),
        }
    }

    /// Makes it depend on nothing that has been written to it.
    pub fn renew(&self) {
        let mut identity = lock(&self.identity);
        *identity = Arc::new(Identity::new());
        self.number.store(identity.number(), Relaxed);
    }

    /// All that the contents depend on.
    fn sources(&self) -> Vec<Arc<Identity>> {
        let mut sources = lock(&self.inherited).clone();
        if sources.is_empty() || self.has_changed.load(Relaxed) {
            sources.push(lock(&self.identity).clone());
        }
        sources
    }

    pub fn of_part(&self) -> Lineage {
        Lineage::with(self.sources())
    }

    /// Takes in the parts, and the parts of those.
    pub fn rejoin<'a>(&self, parts: impl Iterator<Item = &'a Lineage>) {
        let changed = parts.filter(|part| part.has_changed.load(Relaxed));
        let sources = Vec::from_iter(changed.flat_map(Lineage::sources));
        // Any one of them has inherited all that this had.
        if !sources.is_empty() {
            *lock(&self.inherited) = sources;
            self.has_changed.store(true, Relaxed);
            self.inherits.store(true, Release);
        }
    }

    /// Whether it needs to be [prepared](Self::prepare), even if it is not a part.
    #[inline]
    pub fn inherits(&self) -> bool {
        self.inherits.load(Acquire)
    }

    /// Comes before an entry with its flow, in a queue that follows the latest writes.
    pub fn prepare(&self, turn: &mut Turn, writes: bool) -> Result<()> {
        if self.inherits() {
            let mut inherited = lock(&self.inherited);
            let mut flows = (inherited.iter()).map(|from| Flow::new(from.number(), false));
            // Other queues wrote what it inherits, and may be about to read it.
            clock::advance();
            turn.link(&mut flows, self.flow(true))?;
            clock::advance();
            *inherited = Vec::new();
            self.inherits.store(false, Release);
        }
        if writes {
            self.has_changed.store(true, Relaxed);
        }
        Ok(())
    }

    /// Gives the contents to the owner of a queue that follows the latest writes. If that is another library,
    /// the failures that they depend on are then reported as its queue's own are.
    pub fn hand_to(&self, queue: &'static Queue) -> Result<()> {
        if !queue.is_adopted() {
            return Ok(());
        }
        let mut turn = queue.turn();
        self.prepare(&mut turn, true)?;
        turn.submit(iter::once(self.flow(true)), Needs::default(), &mut |_| {
            Ok(())
        })
    }

    #[inline]
    pub fn flow(&self, writes: bool) -> Flow {
        Flow::new(self.number.load(Relaxed), writes)
    }

    /// Takes the failures that the contents depend on, once the host has waited for the latest writes.
    pub fn take_failures(&self) -> Report {
        let mut inherited = lock(&self.inherited);
        let buffers = inherited.iter().map(|from| from.number());
        let report =
            ledger::take_for_buffers(&mut buffers.chain(iter::once(self.number.load(Relaxed))));
        *inherited = Vec::new();
        self.inherits.store(false, Release);
        report
    }
}
