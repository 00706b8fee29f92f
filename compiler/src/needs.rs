//! What a kernel asks of the device that runs it.

use crate::SHARED_ALIGNMENT;
use crate::ir::*;
use crate::passes::tensor;
use crate::tile_memory::TileMemory;

/// What holds for every version of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Whether a thread can wait for another, at a barrier or warp call or by spinning on an atomic.
    pub waits: bool,
    /// Whether nothing but block and grid barriers can order its threads' accesses.
    pub only_barriers: bool,
    /// Whether all blocks must run at once, for a grid barrier.
    pub cooperative: bool,
    /// Whether it updates 8-bit or 16-bit integers atomically, which a GPU does through the word
    /// around each. All memory that it can write must then end at a multiple of four bytes.
    pub small_atomics: bool,
    /// Whether a thread can print.
    pub prints: bool,
    /// The most words that one of its panics stores, or `None` if it has no panic.
    pub panic_words: Option<usize>,
    /// The bytes of statically sized shared memory in a block.
    pub static_shared_bytes: usize,
    /// The bytes that its tiles and their barriers take, at the start of dynamic shared memory.
    pub tile_bytes: usize,
    /// Whether it has tiles, fragments, warpgroups or clusters.
    pub in_groups: bool,
    /// The blocks in a cluster.
    pub cluster: u32,
    /// If its threads work in whole groups, what the width of a block must be a multiple of. A block
    /// then has no other axis.
    pub group: Option<u32>,
    /// The fewest threads that a block can have, for each role in its pipelines to be filled.
    pub least_threads: u32,
    /// The bytes that the parameters take, with padding, and without the hidden last one.
    pub parameter_bytes: usize,
    /// Enough constant memory for the values of its variables.
    pub constant_bytes: usize,
}

impl Needs {
    pub(crate) fn of(module: &Module, cluster: u32) -> Needs {
        let has_tiles = tensor::is_used(module);
        let has_warpgroups = tensor::has(module, |op| op == Intrinsic::WholeWarpgroup);
        let least = |it: &Shared| match it.role {
            Role::Pipeline(it) => (it.producer + 1).max(32 * it.consumers[1]) as u32,
            _ => 0,
        };
        let in_groups = has_tiles || !features(module, cluster).is_empty();
        let mut needs = Needs {
            waits: in_groups,
            only_barriers: !in_groups,
            in_groups,
            cluster,
            group: has_tiles.then_some(if has_warpgroups { 128 } else { 32 }),
            least_threads: module.shared.values().map(least).max().unwrap_or(0),
            ..Needs::default()
        };
        for function in module.functions.values() {
            function
                .instructions()
                .for_each(|it| needs.add(function, it));
            for block in function.blocks.values() {
                if let Exit::Panic(message) = block.terminator.exit {
                    let words = module.messages[message].words();
                    needs.panic_words = needs.panic_words.max(Some(words));
                }
            }
        }
        let grid_words = u64::from(needs.cooperative) * size_of::<[u32; 2]>() as u64;
        needs.tile_bytes = TileMemory::of(module, &needs).bytes as usize;
        let plain = module.shared.values().filter(|it| it.role == Role::Plain);
        let shared = plain.filter_map(|it| {
            Some((
                it.size?.next_multiple_of(4),
                it.align.max(SHARED_ALIGNMENT as u64),
            ))
        });
        needs.static_shared_bytes = end(grid_words, shared);
        let parameters = module.parameters.values().map(|it| match it.passing {
            Passing::Bytes { size, align } => (size.max(1), align),
            Passing::Reads | Passing::Writes => (8, 8),
        });
        needs.parameter_bytes = end(0, parameters);
        needs.constant_bytes = constant_bytes(module, 0);
        needs
    }

    fn add(&mut self, function: &Function, instruction: &Instruction) {
        self.prints |= matches!(instruction.op, Op::Print(_));
        // A callee is looked at in its turn, and the CPU's version of inline PTX waits for nothing.
        let Op::Intrinsic(op) = instruction.op else {
            return;
        };
        let effects = op.effects();
        self.waits |= effects.orders || effects.waits.is_some();
        self.cooperative |= effects.waits == Some(Group::Grid);
        self.only_barriers &= !effects.orders && op != Intrinsic::WarpBarrier;
        if effects.orders && op != Intrinsic::AtomicLoad {
            self.small_atomics |= match function.types_of(&instruction.results)[..] {
                [Type::I8] => true,
                [Type::I16] => !matches!(op, Intrinsic::AtomicCas | Intrinsic::AtomicRetry),
                _ => false,
            };
        }
    }
}

/// What a kernel needs that only some GPUs have, each with the first place that needs it.
pub(crate) fn features(module: &Module, cluster: u32) -> Vec<(Feature, Option<Location>)> {
    let mut found: Vec<(Feature, Option<LocationId>)> = Vec::new();
    let mut add = |feature, at| {
        if found.iter().all(|it| it.0 != feature) {
            found.push((feature, at));
        }
    };
    for it in module.functions.values().flat_map(Function::instructions) {
        let Op::Intrinsic(op) = it.op else { continue };
        op.feature()
            .into_iter()
            .for_each(|feature| add(feature, it.at));
        let product = || Product::from_bits(it.operands[0].constant()?);
        if op == Intrinsic::Mma
            && product().is_some_and(|it| matches!(it.factors[0], Factor::E4m3 | Factor::E5m2))
        {
            add(Feature::Fp8Mma, it.at);
        }
    }
    if module
        .shared
        .values()
        .any(|it| matches!(it.role, Role::Barriers(_) | Role::Pipeline(_)))
    {
        add(Feature::Tma, None);
    }
    if cluster > 1 {
        add(Feature::Clusters, None);
    }
    let located = |(feature, at): (_, Option<LocationId>)| {
        (feature, at.map(|at| module.locations[at].clone()))
    };
    found.into_iter().map(located).collect()
}

/// Enough constant memory for the variables in any order, if an address takes `address_bytes`.
pub(crate) fn constant_bytes(module: &Module, address_bytes: u64) -> usize {
    let variables = || module.variables.values();
    let align = variables()
        .filter(|it| it.constant)
        .fold(8, |most, it| it.align.max(most));
    let size = |it: &Variable| {
        if it.constant {
            it.size.max(1)
        } else {
            address_bytes
        }
    };
    end(
        0,
        variables().map(|it| (size(it).next_multiple_of(align), 1)),
    )
}

/// Where things of these sizes and alignments end, if they are laid out in order from `start`.
fn end(start: u64, all: impl Iterator<Item = (u64, u64)>) -> usize {
    let place = |end: u64, (size, align): (u64, u64)| {
        end.div_ceil(align)
            .saturating_mul(align)
            .saturating_add(size)
    };
    all.fold(start, place) as usize
}
