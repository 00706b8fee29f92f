//! Leaves out the zeroing of a shared array that is filled before it is read.
//!
//! An array is full at a barrier if the stores that each thread is sure to have made by then cover
//! it. It needs no zeros if every way to a read passes such a barrier.

mod progress;

use super::origins::Origins;
use super::uniformity::{Numbers, Uniformity};
use crate::ir::*;
use progress::Progress;

/// How many different stores to one array are followed, each by a pass over the kernel.
const MOST_STORES: usize = 256;

/// A block, and the position of an instruction in it.
type Place = (BlockId, usize);

/// Stores that write the same bytes, such as those in both arms of a branch.
struct Store {
    offsets: Numbers,
    bytes: u64,
    places: Vec<Place>,
}

/// Clears [`Shared::zeroed`] where it can. Without a shape, that is for arrays that nothing reads.
pub fn run(module: &mut Module) {
    if !module.shared.values().any(|array| array.zeroed) {
        return;
    }
    // Another block of the cluster may read any array.
    if super::tensor::has(module, |op| op == Intrinsic::MapShared) {
        return;
    }
    let (graph, origins) = (CallGraph::of(module), Origins::of(module));
    let uniformity = Uniformity::within(module, Module::KERNEL, &graph, &origins);
    let kernel = &module.functions[Module::KERNEL];
    let threads = (module.block).map(|shape| shape.iter().product::<u32>() as usize);
    let progress = (threads.filter(|_| uniformity.barriers_are_in_step()))
        .map(|threads| Progress::new(kernel, &graph, &uniformity, threads));
    let mut named_elsewhere = module.shared.alongside(false);
    for operand in module.functions.values().skip(1).flat_map(Function::uses) {
        if let Operand::Address(Symbol::Shared(id), _) = *operand {
            named_elsewhere[id] = true;
        }
    }
    // Arrays that the launch sizes all start at one address.
    let dynamic = module
        .shared
        .values()
        .filter(|it| it.size.is_none())
        .count();
    for id in module.shared.ids() {
        let array = Array {
            id,
            kernel,
            origins: &origins,
            is_named_elsewhere: named_elsewhere[id],
        };
        let Shared { size, zeroed, .. } = &mut module.shared[id];
        if !*zeroed || size.is_none() && dynamic > 1 {
            continue;
        }
        let full = match (&progress, *size) {
            (Some(progress), Some(size)) => progress.full(&array.stores(&uniformity), size),
            _ => Vec::new(),
        };
        *zeroed = array.is_read_before(&full);
    }
}

/// Whether an instruction does nothing with its first operand but write there.
fn only_writes(it: &Instruction) -> bool {
    use Intrinsic::{Copy, Fill, Move};
    matches!(it.op, Op::Store(_) | Op::Intrinsic(Copy | Move | Fill))
}

struct Array<'a> {
    id: SharedId,
    kernel: &'a Function,
    origins: &'a Origins,
    is_named_elsewhere: bool,
}

impl Array<'_> {
    fn holds(&self, pointer: Operand) -> bool {
        let object = self.origins.get(Module::KERNEL, pointer).object;
        object == Some((Module::KERNEL, Symbol::Shared(self.id)))
    }

    fn stores(&self, uniformity: &Uniformity) -> Vec<Store> {
        let mut stores: Vec<Store> = Vec::new();
        for &id in &uniformity.flow.order {
            for (position, it) in self.kernel.blocks[id].instructions.iter().enumerate() {
                if !only_writes(it) || !self.holds(it.operands[0]) {
                    continue;
                }
                let bytes = match (it.op, &it.operands[1..]) {
                    (Op::Store(_), values) => {
                        Some(self.kernel.type_of(values[0]).bytes() * values.len() as u64)
                    }
                    (_, rest) => rest[1].constant().map(|bytes| bytes as u64),
                };
                let Some((offsets, bytes)) = uniformity.lanes.get(it.operands[0]).zip(bytes) else {
                    continue;
                };
                let same = |it: &Store| it.bytes == bytes && it.offsets == offsets;
                match stores.iter().position(same) {
                    Some(index) => stores[index].places.push((id, position)),
                    None if stores.len() == MOST_STORES => {}
                    None => stores.push(Store {
                        offsets,
                        bytes,
                        places: vec![(id, position)],
                    }),
                }
            }
        }
        stores
    }

    /// An address that goes where it is not followed counts as a read.
    fn may_read(&self, it: &Instruction) -> bool {
        let operands = match it.op {
            Op::Call(_) | Op::CallIndirect if self.is_named_elsewhere => return true,
            Op::Compare(_) => return false,
            Op::Offset(_) | Op::Select if self.holds(it.results[0].into()) => return false,
            _ => &it.operands[usize::from(only_writes(it))..],
        };
        operands.iter().any(|&operand| self.holds(operand))
    }

    /// Whether a thread can come to a read without passing any of these barriers, which are sorted.
    fn is_read_before(&self, barriers: &[Place]) -> bool {
        let blocks = &self.kernel.blocks;
        let (mut seen, mut pending) = (blocks.alongside(false), vec![Function::ENTRY]);
        'blocks: while let Some(id) = pending.pop() {
            for (position, it) in blocks[id].instructions.iter().enumerate() {
                if barriers.binary_search(&(id, position)).is_ok() {
                    continue 'blocks;
                } else if self.may_read(it) {
                    return true;
                }
            }
            for edge in &blocks[id].terminator.edges {
                let mut pairs = edge.arguments.iter().zip(&blocks[edge.to].parameters);
                if pairs.any(|(&from, &to)| self.holds(from) && !self.holds(to.into())) {
                    return true;
                } else if !std::mem::replace(&mut seen[edge.to], true) {
                    pending.push(edge.to);
                }
            }
        }
        false
    }
}
