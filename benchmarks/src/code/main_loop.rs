//! The loop of a kernel that has its first product on tensor cores.

use super::cubin::Cubin;
use super::flow::Flow;
use super::sass::{self, Instruction};
use crate::Result;
use chevrons::Compiled;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

/// The copies that a thread of either Ampere kernel starts for a tile.
const COPIES: usize = 16;

pub struct MainLoop {
    /// The instructions of the shortest way round that makes all its copies or gives a stage back, without NOPs.
    pub round: usize,
    /// Those of them that multiply, and that wait for `wgmma`.
    pub products: usize,
    pub waits: usize,
    /// The kernel's `setmaxnreg`s.
    pub requests: usize,
    pub registers: u32,
    pub stack: u32,
}

fn is_product(it: &Instruction) -> bool {
    // One with no result only closes a group.
    matches!(it.name(), "HMMA" | "HGMMA") && !it.text.contains(" RZ, gdesc")
}

impl MainLoop {
    pub fn of(compiled: &Compiled, architecture: &str) -> Result<MainLoop> {
        let cubins = [Cubin::read(compiled.cubin())?];
        let code = sass::disassemble(&cubins, architecture)?.remove(0);
        let round =
            shortest_round(&code, &Flow::new(&code, &[])?).ok_or("no product is in a loop")?;
        let count = |wanted: fn(&Instruction) -> bool| {
            round.iter().filter(|&&at| wanted(&code[at])).count()
        };
        Ok(MainLoop {
            round: count(|it| it.name() != "NOP"),
            products: count(is_product),
            waits: count(|it| it.opcode().starts_with("WARPGROUP.DEPBAR")),
            requests: code.iter().filter(|it| it.name() == "USETMAXREG").count(),
            registers: cubins[0].registers,
            stack: cubins[0].stack,
        })
    }
}

fn shortest_round(code: &[Instruction], flow: &Flow) -> Option<Vec<usize>> {
    let start = code.iter().position(is_product)?;
    // The first round and the last ones skip these.
    let (duty, wanted) = match code[start].name() {
        "HGMMA" => ("SYNCS.ARRIVE", 1),
        _ => ("LDGSTS", COPIES),
    };
    let (mut paths, mut seen) = (
        BinaryHeap::from([(Reverse(0), start, 0, Vec::new())]),
        HashSet::new(),
    );
    while let Some((Reverse(length), at, done, mut path)) = paths.pop() {
        if at == start && !path.is_empty() && done == wanted {
            return Some(path);
        } else if seen.insert((at, done)) {
            path.push(at);
            let length = Reverse(length + usize::from(code[at].name() != "NOP"));
            let done = wanted.min(done + usize::from(code[at].opcode().starts_with(duty)));
            paths.extend(
                flow.after(at)
                    .map(|next| (length, next, done, path.clone())),
            );
        }
    }
    None
}
