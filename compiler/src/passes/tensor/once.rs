//! Finds a site, such as that of a `pipeline!`, that one thread could come to twice.
//!
//! Each visit gives the thread an owner of the site's memory, and there must be only one.

use crate::ir::*;

/// Where a thread may take a site for the second time.
pub fn taken_twice(module: &Module) -> Option<Option<LocationId>> {
    let graph = CallGraph::of(module);
    let mut sites = module
        .shared
        .ids()
        .filter(|&id| module.shared[id].role != Role::Plain);
    sites.find_map(|site| {
        let address = [Operand::Address(Symbol::Shared(site), 0)];
        // Where each function takes it, itself or in a callee.
        let mut takes = module.functions.alongside(None);
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for &id in &graph.order {
                let place = |it: &Instruction| match it.op {
                    Op::Intrinsic(Intrinsic::TakeSite) if it.operands == address => Some(it.at),
                    Op::Call(callee) => takes[callee],
                    _ => None,
                };
                match visits(&module.functions[id], place) {
                    Err(at) => return Some(at),
                    Ok(at) => {
                        is_settled &=
                            std::mem::replace(&mut takes[id], at).is_some() == at.is_some()
                    }
                }
            }
        }
        None
    })
}

/// The place of some visit, if there is one. It is an `Err` if one visit can lead to another.
fn visits<P: Copy>(
    function: &Function,
    place: impl Fn(&Instruction) -> Option<P>,
) -> Result<Option<P>, P> {
    let (mut found, mut pending) = (None, Vec::new());
    for block in function.blocks.values() {
        let mut own = block.instructions.iter().filter_map(&place);
        if let Some(first) = own.next() {
            own.next().map_or(Ok(()), Err)?;
            found = Some(first);
            pending.extend(block.successors());
        }
    }
    let mut seen = function.blocks.alongside(false);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut seen[id], true) {
            (function.blocks[id].instructions.iter().find_map(&place)).map_or(Ok(()), Err)?;
            pending.extend(function.blocks[id].successors());
        }
    }
    Ok(found)
}
