//! Disassembles machine code with nvdisasm.

use super::cubin::Cubin;
use crate::Result;
use std::process::Command;
use std::{env, fs};

pub const INSTRUCTION_BYTES: usize = 16;

/// One instruction, such as `@P0 LDG.E.128 R4, desc[UR4][R2.64]`.
pub struct Instruction {
    pub text: String,
    /// The index, in its kernel, of the instruction that it names.
    pub target: Option<usize>,
}

impl Instruction {
    /// `start` is the address of the kernel in the listing that `text` is from.
    pub fn parse(text: &str, start: usize) -> Instruction {
        let (text, target) = (text.trim_matches([' ', ';']).to_owned(), None);
        let mut instruction = Instruction { text, target };
        let labelled = ["BRA", "CALL", "BSSY", "RET", "WARPSYNC"].contains(&instruction.name());
        if labelled
            && let Some((before, address)) = instruction.text.rsplit_once(" 0x")
            && let Ok(address) = usize::from_str_radix(address, 16)
            && let Some(offset) = address.checked_sub(start)
        {
            instruction.target = Some(offset / INSTRUCTION_BYTES);
            instruction.text = format!("{before} {offset:#x}");
        }
        instruction
    }

    /// The operation with its modifiers, such as `LDG.E.128`.
    pub fn opcode(&self) -> &str {
        let mut words = self.text.split_whitespace();
        words.find(|word| !word.starts_with('@')).unwrap_or("")
    }

    /// The operation alone, such as `LDG`.
    pub fn name(&self) -> &str {
        self.opcode().split('.').next().unwrap_or("")
    }

    /// Whether a branch or an exit may not be taken. Conditions come first or as operands.
    pub fn is_conditional(&self) -> bool {
        self.text.starts_with('@') || self.text.contains(',')
    }

    /// The width of an access to memory.
    fn bits(&self) -> u32 {
        let bits = |modifier: &str| modifier.trim_start_matches(['U', 'S']).parse().ok();
        self.opcode().split('.').find_map(bits).unwrap_or(32)
    }

    /// For a load from global or shared memory, the operation and its width in bits.
    pub fn load(&self) -> Option<(&str, u32)> {
        matches!(self.name(), "LDG" | "LDS" | "LD").then(|| (self.name(), self.bits()))
    }

    /// A function that is not inlined makes generic loads. Those at system scope watch for a panic.
    pub fn is_global_load(&self) -> bool {
        self.name() == "LDG" || (self.name() == "LD" && !self.opcode().ends_with(".SYS"))
    }

    /// The bytes that it takes from the stack pointer, which is `R1`.
    pub fn frame(&self) -> Option<u32> {
        let (["R1", "R1", amount] | ["R1", "R1", amount, "RZ"]) =
            Vec::from_iter(self.operands())[..]
        else {
            return None;
        };
        let (sign, digits) = amount.split_once("0x")?;
        let amount = u32::from_str_radix(digits, 16).ok()?;
        let taken = if sign == "-" {
            amount
        } else {
            amount.wrapping_neg()
        };
        (matches!(self.name(), "IADD3" | "VIADD") && taken.cast_signed() > 0).then_some(taken)
    }

    fn operands(&self) -> impl Iterator<Item = &str> {
        let rest = self.text.split_once(self.opcode());
        rest.map_or("", |(_, rest)| rest).split(',').map(str::trim)
    }

    /// The registers that a load fills.
    pub fn writes(&self) -> impl Iterator<Item = u32> {
        let first = self.operands().find_map(register);
        (first.into_iter()).flat_map(|first| first..first + self.bits().div_ceil(32))
    }

    /// The registers that it needs. Of a pair that arithmetic takes, only the first is named.
    pub fn reads(&self) -> impl Iterator<Item = u32> {
        let is_result = |&(place, operand): &(usize, &str)| place == 0 && operand.starts_with('R');
        let sources = self.operands().enumerate().filter(move |it| !is_result(it));
        sources.flat_map(|(_, operand)| {
            let count = match operand.contains('[') {
                true => 1 + u32::from(operand.contains(".64")),
                false if matches!(self.name(), "ST" | "STG" | "STL" | "STS") => {
                    self.bits().div_ceil(32)
                }
                false => 1,
            };
            register(operand).map_or(0..0, |first| first..first + count)
        })
    }
}

/// The thread's own register in an operand, such as 2 in `desc[UR4][R2.64]`.
fn register(operand: &str) -> Option<u32> {
    let mut words = operand.split(|c: char| !c.is_ascii_alphanumeric());
    words.find_map(|word| word.strip_prefix('R')?.parse().ok())
}

/// Starting nvdisasm costs more than a kernel does, so it gets all their code end to end.
pub fn disassemble(cubins: &[Cubin], architecture: &str) -> Result<Vec<Vec<Instruction>>> {
    let file = tempfile::NamedTempFile::new()?.into_temp_path();
    let texts: Vec<_> = cubins.iter().map(|cubin| &cubin.text[..]).collect();
    fs::write(&file, texts.concat())?;
    let output = Command::new(env::var_os("NVDISASM").unwrap_or("nvdisasm".into()))
        .args([
            "--binary",
            &architecture.replace("sm_", "SM"),
            "--no-dataflow",
        ])
        .arg(&file)
        .output();
    let output = output.map_err(|error| {
        format!("cannot start nvdisasm: {error}; put it on PATH, or its path in NVDISASM")
    })?;
    if !output.status.success() {
        return Err(format!(
            "nvdisasm failed: {}",
            String::from_utf8_lossy(&output.stderr)
        )
        .into());
    }

    let listing = String::from_utf8(output.stdout)?;
    let lines = listing.lines().filter_map(|line| line.split_once("*/"));
    let lines: Vec<_> = lines.map(|(_address, text)| text).collect();
    if lines.len() * INSTRUCTION_BYTES != texts.iter().map(|text| text.len()).sum() {
        return Err("nvdisasm did not print one line for each instruction".into());
    }
    let mut end = 0;
    let kernels = texts.iter().map(|text| {
        let start = end;
        end += text.len();
        let own = &lines[start / INSTRUCTION_BYTES..end / INSTRUCTION_BYTES];
        own.iter()
            .map(|line| Instruction::parse(line, start))
            .collect()
    });
    Ok(kernels.collect())
}

#[test]
fn only_lowering_the_stack_pointer_makes_a_frame() {
    let frame = |text| Instruction::parse(text, 0).frame();
    assert_eq!(frame("VIADD R1, R1, 0xffffff10"), Some(240));
    assert_eq!(frame("IADD3 R1, R1, -0x90, RZ"), Some(144));
    assert_eq!(frame("VIADD R1, R1, 0xf0"), None);
    assert_eq!(frame("VIADD R0, R1, 0xffffff10"), None);
}
