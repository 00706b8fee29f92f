//! Finds which values and branches are the same across a block of threads, and across a warp.
//!
//! It pictures the threads moving together. A branch that differs between them splits them until
//! its edges meet, and any that can reach no more waits have left. If no wait lies where they are
//! split, the picture is true of the waits: each pairs only with itself, in the same round of every
//! loop. Nothing here needs the flow to be reducible.

mod lanes;
mod links;
mod paths;

pub(super) use lanes::{Lanes, Numbers};

use super::network::{Fact, Network, Node};
use super::origins::Origins;
use crate::ir::*;
use paths::Paths;

/// The largest group of threads that are sure to agree.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Level {
    /// All those of a block.
    #[default]
    Block,
    /// Those of each warpgroup.
    Warpgroup,
    /// The lanes of each warp.
    Warp,
    /// No two.
    Thread,
}

impl Fact for Level {
    fn join(self, other: Level) -> Level {
        self.max(other)
    }
}

/// How the threads move through a function, if they start it together and end with it.
pub struct Uniformity {
    pub(super) flow: Flow,
    pub(super) lanes: Lanes,
    paths: Paths,
    nodes: Nodes,
    levels: Vec<Level>,
    /// The position of each block's first instruction that may panic.
    first_panic: Table<BlockId, Option<usize>>,
}

struct Nodes {
    values: Table<Value, Node>,
    /// Who agrees on whether to run a block.
    control: Table<BlockId, Node>,
    /// Who agrees on that, and also on which edge to take.
    choice: Table<BlockId, Node>,
    /// Who agrees on whether they have left before it.
    presence: Table<BlockId, Node>,
    /// Who agrees on which barriers they pass, and on which warp calls.
    barriers: Node,
    warp_calls: Node,
}

impl Uniformity {
    /// That of the kernel. It is sharper if [`Module::block`] is known.
    pub fn of(module: &Module) -> Uniformity {
        let (graph, origins) = (CallGraph::of(module), Origins::of(module));
        Uniformity::within(module, Module::KERNEL, &graph, &origins)
    }

    pub(super) fn within(
        module: &Module,
        id: FunctionId,
        graph: &CallGraph,
        origins: &Origins,
    ) -> Uniformity {
        let (function, mut network) = (&module.functions[id], Network::default());
        let (blocks, flow) = (&function.blocks, Flow::of(function));
        let panics = |it: &Instruction| graph.may_panic(it.op);
        let mut found = Uniformity {
            lanes: Lanes::of(function, &flow.order, module.block),
            paths: Paths::of(function, &flow, graph),
            flow,
            nodes: Nodes {
                values: network.nodes(&function.types),
                control: network.nodes(blocks),
                choice: network.nodes(blocks),
                presence: network.nodes(blocks),
                barriers: network.node(),
                warp_calls: network.node(),
            },
            levels: Vec::new(),
            first_panic: (blocks
                .values()
                .map(|it| it.instructions.iter().position(panics)))
            .collect(),
        };
        let mut linker = links::Linker {
            found: &found,
            function,
            definitions: function.definitions(),
            network,
        };
        linker.link_blocks();
        for &block in &found.flow.order {
            for it in &blocks[block].instructions {
                let mut effects = graph.effects_of(it.op);
                if matches!(it.op, Op::Load(_)) && origins.get(id, it.operands[0]).is_constant() {
                    effects.spread = Spread::Operands;
                }
                linker.link_instruction(block, it, effects);
            }
        }
        found.levels = linker.network.solve();
        found
    }

    /// Who agrees on a value, among the threads that have not left.
    pub fn value(&self, value: Value) -> Level {
        self.levels[self.nodes.values[value]]
    }

    /// Who agrees on whether to run a block, among the threads that have not left.
    pub fn control(&self, block: BlockId) -> Level {
        self.levels[self.nodes.control[block]]
    }

    /// Who agrees on whether to run a block, and then on which edge to take.
    pub fn choice(&self, block: BlockId) -> Level {
        self.levels[self.nodes.choice[block]]
    }

    /// Whether a thread that starts a block may yet wait.
    pub fn is_followed(&self, block: BlockId) -> bool {
        self.paths.followed[block]
    }

    /// Whether a block has an edge by which a thread leaves.
    pub(super) fn may_leave(&self, function: &Function, block: BlockId) -> bool {
        function.blocks[block].successors().any(|id| {
            let to = &function.blocks[id];
            let to_nothing = to.terminator.exit == Exit::Unreachable && to.instructions.is_empty();
            !(self.is_followed(id) || to_nothing)
        })
    }

    /// Who runs the instruction at a position of a block together, with none of them missing.
    pub fn together(&self, block: BlockId, position: usize) -> Level {
        match self.first_panic[block] {
            Some(first) if first < position => Level::Thread,
            _ => self
                .control(block)
                .max(self.levels[self.nodes.presence[block]]),
        }
    }

    /// Whether each barrier can pair only with itself.
    pub fn barriers_are_in_step(&self) -> bool {
        self.levels[self.nodes.barriers] == Level::Block
    }

    /// Whether each warp call can pair only with itself.
    pub fn warp_calls_are_in_step(&self) -> bool {
        self.levels[self.nodes.warp_calls] <= Level::Warp
    }
}
