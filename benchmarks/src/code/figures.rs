//! What is counted in a kernel's machine code.

use super::cubin::Cubin;
use super::flow::Flow;
use super::in_flight;
use super::sass::{INSTRUCTION_BYTES, Instruction};
use crate::Result;
use std::collections::BTreeSet;
use std::fmt::Write;

/// The multiply-adds in one step of SGEMM's inner loop.
const SGEMM_STEP: usize = 8 * 8 * 8;

pub struct Figures {
    /// Without NOPs and panic paths.
    pub instructions: usize,
    /// The same, in one step of SGEMM's inner loop, however far that was unrolled.
    pub inner_loop: Option<usize>,
    /// See [`in_flight`].
    pub in_flight: usize,
    pub registers: u32,
    /// In bytes, with each function's frame once, since a cubin's own figure omits recursive ones.
    pub stack: u32,
    /// The kinds and widths of loads, such as `LDG.128 LDS.32`.
    pub loads: String,
    /// The code, with panic paths marked.
    pub listing: String,
}

impl Figures {
    pub fn new(cubin: &Cubin, code: &[Instruction]) -> Result<Figures> {
        let functions = cubin.functions.iter();
        let functions = functions.map(|(offset, name)| (offset / INSTRUCTION_BYTES, &name[..]));
        let flow = Flow::new(code, &Vec::from_iter(functions))?;
        let counts = |&index: &usize| !flow.panics[index] && code[index].name() != "NOP";
        let counted: Vec<_> = (0..code.len()).filter(counts).collect();

        let is_multiply_add = |index: &&usize| code[**index].name() == "FFMA";
        let multiply_adds: Vec<_> = counted.iter().filter(is_multiply_add).collect();
        let inner_loop = multiply_adds.get(SGEMM_STEP / 2).and_then(|&&inside| {
            let body: Vec<_> = flow.loop_around(inside).filter(counts).collect();
            body.len()
                .checked_div(body.iter().filter(is_multiply_add).count() / SGEMM_STEP)
        });

        let loads: BTreeSet<_> = counted.iter().filter_map(|&i| code[i].load()).collect();
        let loads = loads.iter().map(|(name, bits)| format!("{name}.{bits}"));

        let frames = counted.iter().filter_map(|&i| code[i].frame()).sum();

        let mut listing = String::new();
        for (index, instruction) in code.iter().enumerate() {
            let mark = if flow.panics[index] { "panic" } else { "" };
            let address = index * INSTRUCTION_BYTES;
            writeln!(listing, "{mark:5} {address:04x}  {}", instruction.text)?;
        }
        Ok(Figures {
            instructions: counted.len(),
            inner_loop,
            in_flight: in_flight::most(code, &flow),
            registers: cubin.registers,
            stack: cubin.stack.max(frames),
            loads: Vec::from_iter(loads).join(" "),
            listing,
        })
    }
}
