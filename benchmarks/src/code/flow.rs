//! The control-flow graph of a kernel, with a node for each instruction.

use super::sass::Instruction;
use crate::Result;

/// The function that every panic calls, as it appears in a mangled symbol.
const REPORTER: &str = "8chevrons5claim";

pub struct Flow {
    /// Whether each instruction runs only in threads that panic.
    pub panics: Vec<bool>,
    /// Where a thread that does not panic can go next, within the same function.
    successors: Vec<Vec<usize>>,
    predecessors: Vec<Vec<usize>>,
}

impl Flow {
    /// `functions` gives the index of each function's first instruction, and its symbol.
    pub fn new(code: &[Instruction], functions: &[(usize, &str)]) -> Result<Flow> {
        let callee = |instruction: &Instruction| {
            let mut functions = functions.iter();
            functions.find(|(start, _)| {
                instruction.name() == "CALL" && instruction.target == Some(*start)
            })
        };
        // `every` has all edges, and `successors` stops at a call of the reporter.
        let (mut every, mut successors, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        let mut ends = Vec::new();
        for (index, instruction) in code.iter().enumerate() {
            let next = (index + 1 < code.len()).then_some(index + 1);
            let untaken = next.filter(|_| instruction.is_conditional());
            let (edges, call) = match (instruction.name(), callee(instruction)) {
                (_, Some(&(start, name))) if name.contains(REPORTER) => {
                    every.push([next, Some(start)].into_iter().flatten().collect());
                    successors.push(Vec::from_iter(untaken));
                    calls.push(None);
                    continue;
                }
                (_, Some(&(start, _))) => ([next, None], Some(start)),
                // A call of no function is how ptxas writes some long jumps.
                ("BRA" | "CALL", None) if instruction.target.is_some() => {
                    ([untaken, instruction.target], None)
                }
                ("BRA" | "CALL" | "BRX" | "BRXU" | "JMP" | "JMX" | "JMXU", None) => {
                    return Err(format!("cannot follow `{}`", instruction.text).into());
                }
                ("EXIT" | "RET", None) => {
                    ends.push(index);
                    ([untaken, None], None)
                }
                _ => ([next, None], None),
            };
            let edges: Vec<_> = edges.into_iter().flatten().collect();
            every.push(edges.iter().copied().chain(call).collect());
            successors.push(edges);
            calls.push(call);
        }

        let mut predecessors = vec![Vec::new(); code.len()];
        for (from, edges) in successors.iter().enumerate() {
            edges.iter().for_each(|&to| predecessors[to].push(from));
        }
        let can_end_well = reach(&predecessors, ends);
        let onward = |index: usize| {
            let edges = successors[index].iter().copied().chain(calls[index]);
            edges.filter(|&to| can_end_well[to]).collect()
        };
        let usual = reach(&Vec::from_iter((0..code.len()).map(onward)), vec![0]);
        // What nothing reaches, such as the padding after a kernel, is no part of a panic.
        let panics = reach(&every, vec![0]).into_iter().zip(usual);
        Ok(Flow {
            panics: panics.map(|(reached, usual)| reached && !usual).collect(),
            successors,
            predecessors,
        })
    }

    /// Where a thread goes next unless it panics, with the next instruction first.
    pub fn after(&self, index: usize) -> impl Iterator<Item = usize> {
        let successors = self.successors[index].iter().copied();
        successors.filter(|&to| !self.panics[to])
    }

    /// The instructions that lie on a loop with this one.
    pub fn loop_around(&self, index: usize) -> impl Iterator<Item = usize> {
        let after = reach(&self.successors, self.successors[index].clone());
        let before = reach(&self.predecessors, vec![index]);
        (0..after.len()).filter(move |&other| after[other] && before[other])
    }
}

fn reach(edges: &[Vec<usize>], mut pending: Vec<usize>) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            pending.extend(&edges[node]);
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checks_count_and_what_can_only_panic_does_not() {
        let listing = [
            ("ISETP.GE.AND P0, PT, R0, R1, PT", false),
            ("@P0 BRA 0x50", false),
            ("CALL.REL.NOINC 0xc0", false),
            ("@P1 BRA 0x0", false),
            ("EXIT", false),
            ("MOV R4, 0x70", true),
            ("CALL.REL.NOINC 0xa0", true),
            ("@!P0 EXIT", true),
            ("ST.E.64 desc[UR4][R2.64], R4", true),
            ("EXIT", true),
            ("CALL.REL.NOINC 0xc0", true),
            ("RET.REL.NODEC R4 0x0", true),
            ("RET.REL.NODEC R6 0x0", false),
            ("BRA 0xd0", false),
        ];
        let code = listing.map(|(text, _)| Instruction::parse(text, 0));
        let functions = [(0, "k"), (10, REPORTER), (12, "divide")];
        let flow = Flow::new(&code, &functions).unwrap();
        assert_eq!(flow.panics, listing.map(|(_, panics)| panics));
        assert_eq!(Vec::from_iter(flow.loop_around(2)), [0, 1, 2, 3]);
        assert_eq!(flow.loop_around(4).count(), 0);
    }
}
