//! Follows the threads of a block together. Where a warp must be whole, it need not count its live
//! lanes; where the whole block must be, a barrier can be the aligned one; and an array that is
//! filled before it is read need not be zeroed.

mod lanes;
mod memory;

use super::usage::{Usage, survey};
use crate::assembly::Assembly;
use crate::ir::{Callee, Expr, ExprKind, Function, Label, Module, Stmt, StmtKind};
use crate::types::{Int, Ty};
use lanes::{Lanes, Level};
use memory::{Memory, Store};
use std::collections::HashMap;
use std::mem::replace;
use std::rc::Rc;

struct Walker<'a> {
    module: &'a Module,
    word: Ty,
    block: Option<[u32; 3]>,
    threads: usize,
    sizes: Vec<usize>,
    usages: Vec<Usage>,
    values: Vec<Lanes>,
    /// How the jumps out of each loop or block differ.
    labels: HashMap<Label, Level>,
    /// The loops and blocks around the statement, and whether each is a loop.
    enclosing: Vec<(Label, bool)>,
    /// Whether a level has risen, so that what came before must be looked at again.
    raised: bool,
    rewrites: bool,
    /// How the way to the statement differs, and how the exits before it do.
    control: Level,
    exits: Level,
    /// The threads that the branches with known conditions let through.
    present: Rc<[bool]>,
    memory: Memory,
    /// Whether some threads may pass a barrier that others do not, and so pair it with another.
    out_of_step: bool,
    /// The same for the lanes of a warp, and the calls that all of them must make.
    lanes_out_of_step: bool,
    /// The arrays that may be read before they are ready.
    read_early: Vec<bool>,
}

/// Says which shared arrays may be read before they are filled.
pub fn tune(module: &Module, kernel: &mut Function, block: Option<[u32; 3]>) -> Vec<bool> {
    let usages = survey(kernel);
    let threads = block.map_or(1, |block| block.iter().product::<u32>() as usize);
    let sizes: Vec<_> = (module.shared.iter().map(|&ty| module.types.layout(ty).size)).collect();
    let start = |usage: &Usage| match usage.escapes {
        true => Lanes::Unknown(Level::Thread),
        false => Lanes::Unknown(Level::Block),
    };
    let empty = Memory {
        stores: Vec::new(),
        ready: vec![false; sizes.len()],
    };
    let mut walker = Walker {
        module,
        word: module.types.known(Int::U32),
        block,
        threads,
        values: usages.iter().map(start).collect(),
        usages,
        labels: HashMap::new(),
        enclosing: Vec::new(),
        raised: true,
        rewrites: false,
        control: Level::Block,
        exits: Level::Block,
        present: vec![true; threads].into(),
        memory: empty.clone(),
        out_of_step: false,
        lanes_out_of_step: false,
        read_early: vec![false; sizes.len()],
        sizes,
    };
    while !walker.rewrites {
        walker.rewrites = !replace(&mut walker.raised, false);
        (walker.exits, walker.memory) = (Level::Block, empty.clone());
        walker.statements(&mut kernel.body);
    }
    walker.read_early
}

impl Walker<'_> {
    fn statements(&mut self, body: &mut [Stmt]) {
        body.iter_mut().for_each(|stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: &mut Stmt) {
        match &mut stmt.kind {
            StmtKind::Let(local, Some(value)) if self.usages[*local].fixed => {
                self.values[*local] = self.pointer(value);
            }
            StmtKind::Let(local, value) => {
                let level = value.as_mut().map(|value| self.value(value).level());
                self.assign(*local, level.unwrap_or(Level::Block));
            }
            StmtKind::Assign(place, value) => self.store(place, value),
            StmtKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
            StmtKind::Loop(repeated) => self.inside(repeated.label, true, |this| {
                if let Some(condition) = &mut repeated.condition {
                    let level = this.value(condition).level();
                    this.raise(repeated.label, level);
                }
                repeated
                    .counter
                    .inspect(|&counter| this.assign(counter, Level::Block));
                this.statements(&mut repeated.body);
            }),
            StmtKind::Block(label, body) => {
                self.inside(*label, false, |this| this.statements(body));
            }
            StmtKind::Break(target) | StmtKind::Continue(target) => {
                let inner = self
                    .enclosing
                    .iter()
                    .skip_while(|(label, _)| label != target);
                for (label, _) in inner.copied().collect::<Vec<_>>() {
                    self.raise(label, self.control);
                }
            }
            StmtKind::Return(_) | StmtKind::Panic(..) => {
                stmt.exprs()
                    .into_iter()
                    .for_each(|expr| drop(self.value(expr)));
                self.exit(self.control);
            }
            StmtKind::Unreachable => {}
            StmtKind::Call(..) => self.call(stmt),
        }
    }

    fn assign(&mut self, local: usize, level: Level) {
        let level = level.max(self.control);
        if level > self.values[local].level() {
            (self.values[local], self.raised) = (Lanes::Unknown(level), true);
        }
    }

    fn raise(&mut self, label: Label, level: Level) {
        let known = self.labels.entry(label).or_insert(Level::Block);
        self.raised |= level > *known;
        *known = level.max(*known);
    }

    fn exit(&mut self, level: Level) {
        self.exits = self.exits.max(level);
        for (label, _) in self.enclosing.clone().into_iter().filter(|outer| outer.1) {
            self.raise(label, level);
        }
    }

    /// What a loop or block stores counts only inside it, since a jump may skip that.
    fn inside(&mut self, label: Label, repeats: bool, walk: impl FnOnce(&mut Self)) {
        let outer = (self.control, self.memory.clone());
        self.control = (self.labels.get(&label)).map_or(outer.0, |&level| level.max(outer.0));
        self.enclosing.push((label, repeats));
        walk(self);
        self.enclosing.pop();
        (self.control, self.memory) = outer;
    }

    fn store(&mut self, place: &mut Expr, value: &mut Expr) {
        let level = self.value(value).level();
        if let Some(local) = place.root().local() {
            let level = level.max(self.value(place).level());
            return self.assign(local, level);
        }
        if let Lanes::Shared(array, Some(offsets)) = self.place(place)
            && self.exits == Level::Block
            && self.block.is_some()
            && !self.memory.ready[array]
        {
            self.memory.stores.push(Store {
                array,
                bytes: self.module.types.layout(place.ty).size,
                offsets,
                threads: self.present.clone(),
            });
        }
    }

    fn branch(&mut self, condition: &mut Expr, then: &mut [Stmt], otherwise: &mut [Stmt]) {
        let condition = self.value(condition);
        let (control, present) = (self.control, self.present.clone());
        self.control = control.max(condition.level());
        if let Lanes::Known(holds) = condition {
            for (body, outcome) in [(then, true), (otherwise, false)] {
                let enters = |thread: usize| present[thread] && (holds.of(thread) != 0) == outcome;
                self.present = (0..self.threads).map(enters).collect();
                if self.present.contains(&true) {
                    self.statements(body);
                }
            }
        } else {
            let before = self.memory.clone();
            self.statements(then);
            let first = replace(&mut self.memory, before);
            self.statements(otherwise);
            self.memory.meet(&first);
        }
        (self.control, self.present) = (control, present);
    }

    /// Notes a wait that some threads may skip, after which no two waits are known to pair up.
    fn keep_step(&mut self, callee: &Callee) {
        let (for_block, for_warp, control) = match callee {
            // Its own branches have not been followed.
            Callee::Function(index, _) => {
                let waits = self.module.functions[*index].waits;
                (waits, waits, Level::Thread)
            }
            Callee::Support(name, _) => {
                let mut assembly = self.module.assembly.iter().enumerate();
                let any = assembly.any(|(index, ptx)| !ptx.pure && *name == Assembly::name(index));
                let barrier = name.starts_with("barrier") || name == "grid_barrier";
                (any || barrier, any || name == "live_lanes", self.control)
            }
        };
        if for_block && control > Level::Block {
            self.raised |= !replace(&mut self.out_of_step, true);
        }
        if for_warp && control > Level::Warp {
            self.raised |= !replace(&mut self.lanes_out_of_step, true);
        }
    }

    fn call(&mut self, stmt: &mut Stmt) {
        let StmtKind::Call(result, callee, arguments) = &mut stmt.kind else {
            return;
        };
        arguments.iter_mut().for_each(|part| drop(self.value(part)));
        let together = self.control.max(self.exits);
        self.keep_step(callee);
        let mut level = Level::Thread;
        match callee {
            Callee::Function(index, _) if self.module.functions[*index].panics => {
                self.exit(Level::Thread);
            }
            Callee::Support(name, _) if name == "barrier" && !self.out_of_step => {
                self.memory.publish(&self.sizes);
                if self.rewrites && together == Level::Block {
                    *name = "aligned_barrier".into();
                }
            }
            Callee::Support(name, _)
                if matches!(&**name, "barrier_count" | "barrier_any") && !self.out_of_step =>
            {
                level = Level::Block;
            }
            Callee::Support(name, _) if name == "live_lanes" => {
                if let (Some(local), true) = (*result, self.rewrites)
                    && together <= Level::Warp
                    && !self.lanes_out_of_step
                    && self.threads.is_multiple_of(32)
                {
                    let whole = Expr::new(self.word, ExprKind::Scalar(u32::MAX.into()));
                    stmt.kind = StmtKind::Let(local, Some(whole));
                    return;
                }
            }
            _ => {}
        }
        result.inspect(|&local| self.assign(local, level));
    }
}
