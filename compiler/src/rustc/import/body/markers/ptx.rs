//! The markers of inline PTX.
//!
//! One `asm!` cannot have more operands than the host has registers, so a `ptx!` is a chain of
//! markers. Each takes a *link* that stands for the operands so far, and gives the next. The first
//! link is zero.
//!
//! | After `chevrons ptx` | Operands after the link | Result |
//! |---|---|---|
//! | `in`, `inout` | The input | A link |
//! | `out` | Any value of the output's type | A link |
//! | `const`, `signed_const` | A constant | A link |
//! | `run MEMORY ON_CPU` | The template and the file, each with its length; the line; the column | A link to the outputs |
//! | `result INDEX` | | The output of that operand |
//! | `array WAY TYPE COUNT`, for `in`, `inout` or `out` | The array's address | A link |
//! | `array result TYPE COUNT INDEX` | Where that operand's outputs go | |
//!
//! In the template an operand is its index between two NULs.

use super::super::{Body, Step, types};
use crate::ir::*;
use crate::rustc::llvm::Lane;
use crate::scan::Scanner;

/// What each link of a function stands for. Link `n` is at position `n - 1`.
#[derive(Default)]
pub(in super::super) struct Chains(Vec<Vec<Written>>);

/// An operand as the user wrote it: its registers, and whether they are an array's.
type Written = (Vec<Part>, bool);

/// A register or a constant.
#[derive(Clone)]
enum Part {
    In(Operand),
    Out(Type),
    InOut(Operand),
    Constant(String),
    /// An output, once the instructions have run.
    Result(Operand),
}

impl Chains {
    fn parts(&self, link: Operand) -> Step<Vec<Written>> {
        match link.constant().map(|it| it as usize) {
            Some(0) => Some(Vec::new()),
            link => link.and_then(|link| self.0.get(link - 1).cloned()),
        }
        .ok_or("a `ptx!` that has been taken apart".into())
    }

    fn link(&mut self, parts: Vec<Written>) -> Operand {
        self.0.push(parts);
        Operand::Constant(Type::I64, self.0.len() as u128)
    }
}

/// A constant as PTX writes it.
fn immediate(ty: Type, bits: u128, is_signed: bool) -> String {
    match ty {
        Type::F32 => format!("0f{bits:08X}"),
        Type::F64 => format!("0d{bits:016X}"),
        _ if is_signed => ty.signed(bits).to_string(),
        _ => bits.to_string(),
    }
}

/// Puts in the text of each operand.
fn fill(template: &str, operands: &[String]) -> Option<String> {
    let (mut pieces, mut text) = (template.split('\0'), String::new());
    while let Some(piece) = pieces.next() {
        // After a register, a digit would be taken for part of its number.
        let is_after_register = text.trim_end_matches(char::is_numeric).ends_with('%');
        text.extend((is_after_register && piece.starts_with(char::is_numeric)).then_some(' '));
        text += &piece.replace('%', "%%");
        if let Some(index) = pieces.next() {
            text += operands.get(index.parse::<usize>().ok()?)?;
        }
    }
    Some(text)
}

impl Body<'_, '_> {
    pub(super) fn ptx(
        &mut self,
        words: &mut Scanner<'_>,
        is_pure: bool,
        operands: &[Operand],
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        let (&link, operands) = operands.split_first().ok_or("a `ptx!` with no link")?;
        let mut parts = self.chains.parts(link)?;
        let single = match (words.token(), operands) {
            ("in", &[value]) => Part::In(value),
            ("out", &[value]) => Part::Out(self.function.type_of(value)),
            ("inout", &[value]) => Part::InOut(value),
            (word @ ("const" | "signed_const"), &[Operand::Constant(ty, bits)]) => {
                Part::Constant(immediate(ty, bits, word != "const"))
            }
            ("array", &[address]) => {
                self.array(words, address, &mut parts)?;
                return Ok(vec![self.chains.link(parts)]);
            }
            ("run", _) => {
                self.run_ptx(words, is_pure, operands, &mut parts)?;
                return Ok(vec![self.chains.link(parts)]);
            }
            ("result", []) => return self.results(&parts, words.number()?, &types(results)),
            (word, _) => return Err(format!("the marker `ptx {word}`").into()),
        };
        parts.push((vec![single], false));
        Ok(vec![self.chains.link(parts)])
    }

    fn array(
        &mut self,
        words: &mut Scanner<'_>,
        address: Operand,
        parts: &mut Vec<Written>,
    ) -> Step<()> {
        let way = words.token();
        let ty = *Type::ALL
            .get(words.number::<usize>()?)
            .ok_or("an array of no type")?;
        let types = vec![ty; words.number()?];
        let mut load = || {
            self.emit(Op::Load(ty.bytes()), &[address], &types)
                .into_iter()
        };
        match way {
            "in" => parts.push((load().map(Part::In).collect(), true)),
            "inout" => parts.push((load().map(Part::InOut).collect(), true)),
            "out" => parts.push((vec![Part::Out(ty); types.len()], true)),
            _ => {
                let results = self.results(parts, words.number()?, &types)?;
                self.emit(
                    Op::Store(ty.bytes()),
                    &[&[address][..], &results].concat(),
                    &[],
                );
            }
        }
        Ok(())
    }

    /// The outputs of one operand.
    fn results(&self, parts: &[Written], operand: usize, types: &[Type]) -> Step<Vec<Operand>> {
        let result = |part: &Part| {
            if let Part::Result(it) = *part {
                Some(it)
            } else {
                None
            }
        };
        let found = Vec::from_iter(
            parts
                .get(operand)
                .into_iter()
                .flat_map(|it| &it.0)
                .filter_map(result),
        );
        match self.function.types_of(&found) == types {
            true => Ok(found),
            false => Err("a result that its `ptx!` does not have".into()),
        }
    }

    /// Emits the instructions, and turns each output among `parts` into its result.
    fn run_ptx(
        &mut self,
        words: &mut Scanner<'_>,
        is_pure: bool,
        source: &[Operand],
        written: &mut [Written],
    ) -> Step<()> {
        let shapes = Vec::from_iter(
            written
                .iter()
                .map(|(parts, is_array)| (parts.len(), *is_array)),
        );
        let mut parts = Vec::from_iter(written.iter_mut().flat_map(|it| &mut it.0));
        let mut order = Vec::from_iter(0..parts.len());
        order.sort_by_key(|&index| match *parts[index] {
            Part::InOut(_) => 0,
            Part::Out(_) => 1,
            _ => 2,
        });
        let (mut inputs, mut outputs, mut tied) = (Vec::new(), Vec::new(), 0);
        let mut texts = vec![String::new(); parts.len()];
        for &index in &order {
            texts[index] = format!("%{}", inputs.len() + outputs.len() - tied);
            match *parts[index] {
                Part::In(value) => inputs.push(value),
                Part::Out(ty) => outputs.push(ty),
                Part::InOut(value) => {
                    inputs.push(value);
                    outputs.push(self.function.type_of(value));
                    tied += 1;
                }
                Part::Constant(ref text) => texts[index].clone_from(text),
                Part::Result(_) => return Err("a `ptx!` that runs twice".into()),
            }
        }
        let mut texts = texts.into_iter();
        let texts = Vec::from_iter(shapes.into_iter().map(|(len, is_array)| {
            let list = Vec::from_iter(texts.by_ref().take(len)).join(", ");
            if is_array {
                format!("{{{list}}}")
            } else {
                list
            }
        }));
        let (template, at) = self.source(source).ok_or("a `ptx!` that is not constant")?;
        let assembly = Assembly {
            template: fill(&template, &texts).ok_or("a `ptx!` that lacks an operand")?,
            tied,
            touches_memory: words.number::<u8>()? != 0,
            on_cpu: words.number::<u8>()? != 0,
            at,
        };
        let op = match is_pure && !assembly.touches_memory {
            true => Op::PureAssembly,
            false => Op::Assembly,
        };
        let all = &mut self.importer.module.assembly;
        let known = all.ids().find(|&id| all[id] == assembly);
        let id = known.unwrap_or_else(|| all.push(assembly));
        for (index, result) in order.into_iter().zip(self.emit(op(id), &inputs, &outputs)) {
            *parts[index] = Part::Result(result);
        }
        Ok(())
    }

    /// The template and the location that the operands of `run` give.
    fn source(&self, operands: &[Operand]) -> Option<(String, Location)> {
        let text = |start, length: Operand| match (start, length.constant()? as usize) {
            (_, 0) => Some(String::new()),
            (Operand::Address(Symbol::Data(id), offset), length) => {
                let bytes = self.importer.module.data[id].bytes.get(offset as usize..)?;
                String::from_utf8(bytes.get(..length)?.into()).ok()
            }
            _ => None,
        };
        let &[template, template_length, file, file_length, line, column] = operands else {
            return None;
        };
        let at = Location {
            file: text(file, file_length)?,
            line: line.constant()? as u32,
            column: column.constant()? as u32,
        };
        Some((text(template, template_length)?, at))
    }
}
