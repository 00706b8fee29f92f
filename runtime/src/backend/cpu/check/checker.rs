//! The state of one checked launch, and what each access does to it.

use super::background::Agents;
use super::names::{Name, Names};
use super::order::{Access, Order, Reach};
use super::part::Pending;
use super::report::Finding;
use super::settled::Settled;
use super::shadow::{Action, Conflict, Shadow};
use super::spin::Spins;
use super::{Accessed, Atomic, Origin, Site, Stop};
use crate::backend::Shape;
use chevrons_compiler::Program;
use std::ops::Range;

pub(super) struct Checker {
    pub shape: Shape,
    pub is_over: bool,
    pub order: Order,
    pub names: Names,
    pub agents: Agents,
    shadow: Shadow,
    /// Only if nothing but barriers orders the kernel's threads.
    settled: Option<Settled>,
    /// Those of the access that is being checked.
    conflicts: Vec<Conflict>,
    pub pending: Vec<Pending>,
    pub spins: Spins,
    pub finding: Option<Box<Finding>>,
    /// Whether the launch has had its one report.
    pub quiet: bool,
}

impl Checker {
    pub fn new(program: &'static Program, shape: Shape) -> Checker {
        Checker {
            shape,
            is_over: program.module().is_over,
            order: Order::new(),
            names: Names::new(program.module()),
            agents: Agents::default(),
            shadow: Shadow::new(program.needs.only_barriers),
            settled: program.needs.only_barriers.then(Settled::new),
            conflicts: Vec::new(),
            pending: Vec::new(),
            spins: Spins::new(),
            finding: None,
            quiet: false,
        }
    }

    /// Whether a read of `bytes` can be let go unchecked.
    #[inline(always)]
    pub fn is_settled(&self, bytes: Range<usize>) -> bool {
        (self.settled.as_ref()).is_some_and(|settled| settled.has(bytes, self.order.now))
    }

    /// Records an access. `is_padding` is asked about an offset in `bytes` that is unwritten.
    #[inline(always)]
    pub fn access(
        &mut self,
        bytes: Range<usize>,
        action: Action,
        site: Site,
        is_padding: impl Fn(&mut Names, usize) -> bool,
    ) -> Result<(), Stop> {
        let access = Access {
            thread: self.agents.acting.unwrap_or(self.order.me),
            stamp: self.order.now + self.names.number(site),
        };
        let (start, order) = (bytes.start, &mut self.order);
        let contended =
            (self.shadow).access(bytes.clone(), action, access, order, &mut self.conflicts);
        if self.conflicts.is_empty() {
            if contended
                && action == Action::Read
                && let Some(settled) = &mut self.settled
            {
                settled.add(bytes, order.now);
            }
            return Ok(());
        }
        self.judge(action, site, &|names, address| {
            is_padding(names, address - start)
        })
    }

    #[inline(never)]
    fn judge(
        &mut self,
        action: Action,
        site: Site,
        is_padding: &dyn Fn(&mut Names, usize) -> bool,
    ) -> Result<(), Stop> {
        let mut outcome = Ok(());
        let mut conflicts = std::mem::take(&mut self.conflicts);
        for conflict in conflicts.drain(..) {
            if conflict.access != Access::AWAITED {
                self.race(&conflict, action, site);
            } else if action != Action::Write
                && outcome.is_ok()
                && let Some(at) = { conflict.bytes }.find(|&at| !is_padding(&mut self.names, at))
            {
                outcome = Err(self.unwritten(at..at + 1, action, site));
            }
        }
        self.conflicts = conflicts;
        outcome
    }

    #[inline(always)]
    pub fn plain(
        &mut self,
        address: usize,
        accessed: &Accessed,
        action: Action,
        site: Site,
    ) -> Result<(), Stop> {
        let bytes = address..address + accessed.size;
        self.access(bytes, action, site, |names, offset| {
            // Where the layout is not known, any byte may be padding.
            (names.anatomy(accessed.ty)).is_none_or(|anatomy| anatomy.is_padding(offset))
        })
    }

    pub fn atomic(
        &mut self,
        address: usize,
        accessed: &Accessed,
        Atomic {
            reads,
            writes,
            ordering,
            scope,
        }: Atomic,
        site: Site,
    ) -> Result<(), Stop> {
        let bytes = address..address + accessed.size;
        let reach = Reach::of(scope);
        // The operation itself comes after what it acquires, and before what it releases.
        match reads {
            true => self.order.observe(address, ordering, reach),
            false => self.order.overwrite(bytes.clone()),
        }
        self.access(bytes, Action::Atomic { writes, reach }, site, |_, _| !reads)?;
        if writes {
            self.order.publish(address, ordering, reach);
        }
        Ok(())
    }

    /// On a GPU nothing orders a write to a surface with a later read in the same launch.
    pub fn texel_read(&mut self, bytes: Range<usize>, site: Site) {
        if let Some(write) = self.shadow.last_write(bytes.clone()) {
            self.stale_texel(bytes, write, site);
        }
    }

    pub fn fresh_shared(
        &mut self,
        bytes: Range<usize>,
        Origin(site, element): Origin,
        zeroed: bool,
    ) {
        let write = if zeroed {
            Access::NONE
        } else {
            Access::AWAITED
        };
        self.shadow.reset(bytes.clone(), write);
        self.order.overwrite(bytes.clone());
        self.names.forget(bytes.clone());
        self.names.add(bytes, Name::Shared(site), element);
    }

    pub fn end_block(&mut self) {
        let block = self.order.me.block();
        self.pending
            .retain(|pending| pending.thread.block() != block);
        self.agents.end_block(block);
        self.order.end_block();
        self.spins.end_block();
    }
}
