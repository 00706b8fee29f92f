//! The shape of a function's blocks, and of a module's calls.

use super::{BlockId, Effects, Exit, Function, FunctionId, Id, Module, Op, Table};

/// The order, predecessors, dominators and loops of the blocks that can be reached.
pub struct Flow {
    /// Reverse postorder: a block comes after its dominators.
    pub order: Vec<BlockId>,
    /// One for each edge.
    pub predecessors: Table<BlockId, Vec<BlockId>>,
    /// The immediate dominator. The entry has none.
    pub dominator: Table<BlockId, Option<BlockId>>,
    /// A loop comes after those that are inside it.
    pub loops: Vec<Loop>,
    /// The position in [`Self::loops`] of the innermost loop around each block.
    pub innermost: Table<BlockId, Option<usize>>,
    /// The numbers, in a preorder of the dominator tree, of the blocks that each dominates.
    dominated: Table<BlockId, std::ops::Range<usize>>,
}

/// A natural loop. A cycle with two ways in is not one.
pub struct Loop {
    /// The block that dominates the others, and that they go back to.
    pub header: BlockId,
    /// The position of the loop around it.
    pub parent: Option<usize>,
}

/// The nodes that `start` reaches and that are not yet `seen`, each after its successors.
pub(crate) fn postorder<I: Id>(
    start: I,
    seen: &mut Table<I, bool>,
    next: impl Fn(I) -> Vec<I>,
) -> Vec<I> {
    let (mut order, mut path) = (Vec::new(), Vec::new());
    if !std::mem::replace(&mut seen[start], true) {
        path.push((start, next(start)));
    }
    while let Some((node, successors)) = path.last_mut() {
        match successors.pop() {
            Some(to) if !std::mem::replace(&mut seen[to], true) => path.push((to, next(to))),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}

impl Flow {
    /// The blocks that can be reached, in reverse postorder.
    pub fn order(function: &Function) -> Vec<BlockId> {
        let blocks = &function.blocks;
        let mut order = postorder(Function::ENTRY, &mut blocks.alongside(false), |block| {
            blocks[block].successors().collect()
        });
        order.reverse();
        order
    }

    /// That of a function with a body.
    pub fn of(function: &Function) -> Flow {
        let blocks = &function.blocks;
        let mut flow = Flow {
            order: Flow::order(function),
            predecessors: blocks.alongside(Vec::new()),
            dominator: blocks.alongside(None),
            loops: Vec::new(),
            innermost: blocks.alongside(None),
            dominated: blocks.alongside(0..0),
        };
        for &block in &flow.order {
            (blocks[block].successors()).for_each(|to| flow.predecessors[to].push(block));
        }
        flow.find_dominators();
        flow.number_the_tree();
        flow.find_loops();
        flow
    }

    /// Whether every path to `b` goes through `a`, which may be `b`.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.is_reached(b) && self.dominated[a].contains(&self.dominated[b].start)
    }

    /// Whether any path leads to it.
    pub fn is_reached(&self, block: BlockId) -> bool {
        !self.dominated[block].is_empty()
    }

    /// The positions of the loops around a block, from the innermost out.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block], |&inner| self.loops[inner].parent)
    }

    /// Whether each block of its function leads only to a panic.
    pub fn doomed(&self, function: &Function) -> Table<BlockId, bool> {
        let mut doomed = function.blocks.alongside(false);
        for &id in self.order.iter().rev() {
            let block = &function.blocks[id];
            doomed[id] =
                block.terminator.exit != Exit::Return && block.successors().all(|to| doomed[to]);
        }
        doomed
    }

    /// The method of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let mut rank = self.dominator.alongside(0);
        (self.order.iter().enumerate()).for_each(|(position, &block)| rank[block] = position);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                let up = |block: BlockId| self.dominator[block].unwrap_or(Function::ENTRY);
                let meet = |mut a: BlockId, mut b: BlockId| {
                    while a != b {
                        match rank[a] > rank[b] {
                            true => a = up(a),
                            false => b = up(b),
                        }
                    }
                    a
                };
                let is_known = |&it: &_| it == Function::ENTRY || self.dominator[it].is_some();
                // From the last, a long chain of checks that share a block is climbed only once.
                let known = self.predecessors[block].iter().rev().copied();
                let found = known.filter(is_known).reduce(meet);
                changed |= std::mem::replace(&mut self.dominator[block], found) != found;
            }
        }
    }

    fn number_the_tree(&mut self) {
        let mut sizes = self.dominator.alongside(1);
        for &block in self.order.iter().rev() {
            if let Some(parent) = self.dominator[block] {
                sizes[parent] += sizes[block];
            }
        }
        let mut next = self.dominator.alongside(0);
        for &block in &self.order {
            let start = self.dominator[block].map_or(0, |parent| {
                next[parent] += sizes[block];
                next[parent] - sizes[block]
            });
            (self.dominated[block], next[block]) = (start..start + sizes[block], start + 1);
        }
    }

    fn find_loops(&mut self) {
        for &header in self.order.iter().rev() {
            let mut pending = self.predecessors[header].clone();
            pending.retain(|&from| self.dominates(header, from));
            if pending.is_empty() {
                continue;
            }
            let (this, parent) = (self.loops.len(), None);
            self.loops.push(Loop { header, parent });
            self.innermost[header] = Some(this);
            while let Some(block) = pending.pop() {
                let entered = match self.loops_around(block).last() {
                    Some(outermost) if outermost == this => continue,
                    Some(inner) => {
                        self.loops[inner].parent = Some(this);
                        self.loops[inner].header
                    }
                    None => {
                        self.innermost[block] = Some(this);
                        block
                    }
                };
                pending.extend(&self.predecessors[entered]);
            }
        }
    }
}

/// Which functions the kernel calls by name, and what each may do with all that it calls.
pub struct CallGraph {
    /// Callees come before their callers, except within a cycle. The kernel is last.
    pub order: Vec<FunctionId>,
    /// Whether each can come to call itself.
    pub recursive: Table<FunctionId, bool>,
    /// What each may do.
    pub effects: Table<FunctionId, Effects>,
    /// Whether each may panic.
    pub panics: Table<FunctionId, bool>,
}

impl CallGraph {
    /// That of a module.
    pub fn of(module: &Module) -> CallGraph {
        let functions = &module.functions;
        let callees = |id: FunctionId| Vec::from_iter(functions[id].callees());
        let mut graph = CallGraph {
            order: postorder(Module::KERNEL, &mut functions.alongside(false), callees),
            recursive: functions.alongside(false),
            effects: functions.alongside(Effects::PURE),
            panics: functions.alongside(false),
        };
        let mut callers = functions.alongside(Vec::new());
        for &id in &graph.order {
            functions[id].callees().for_each(|to| callers[to].push(id));
        }
        // Kosaraju's method gives the cycles, callers first.
        let mut seen = functions.alongside(false);
        let cycle = |&id: &FunctionId| postorder(id, &mut seen, |id| callers[id].clone());
        let cycles = Vec::from_iter(graph.order.iter().rev().map(cycle));
        for cycle in cycles.iter().rev() {
            let (mut effects, mut panics) = (Effects::PURE, false);
            for block in cycle.iter().flat_map(|&id| functions[id].blocks.values()) {
                panics |= matches!(block.terminator.exit, Exit::Panic(_));
                for instruction in &block.instructions {
                    effects = effects.or(graph.effects_of(instruction.op));
                    panics |= graph.may_panic(instruction.op);
                }
            }
            for &id in cycle {
                graph.recursive[id] = cycle.len() > 1 || callers[id].contains(&id);
                (graph.effects[id], graph.panics[id]) = (effects, panics);
            }
        }
        graph
    }

    /// What an operation may do. A call may also [panic](Self::may_panic), or never return.
    pub fn effects_of(&self, op: Op) -> Effects {
        match op {
            Op::Call(callee) => self.effects[callee],
            _ => op.effects(),
        }
    }

    /// Whether an operation may end its thread with a panic.
    pub fn may_panic(&self, op: Op) -> bool {
        match op {
            Op::Call(callee) => self.panics[callee],
            _ => op == Op::CallIndirect,
        }
    }
}
