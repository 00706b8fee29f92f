//! Markers: the `asm!` comments through which device code asks for what Rust has no words for.
//!
//! To the host's assembler `/*chevrons WORD ..*/` is nothing, so the real build links.
//!
//! | After `chevrons` | Operands | Result |
//! |---|---|---|
//! | `kernel` | The two halves of the kernel's id | |
//! | `parameter NAME reads`, `.. writes`, `.. bytes SIZE ALIGN` | Its position | As for [`Passing`] |
//! | `elements` | What the `parameter` of a slice gave, and an element's size | |
//! | `specialise` | What a `parameter` gave | |
//! | `shared ALIGN ZEROED` | The halves of an id that is unique to the place, and the size | The array's address |
//! | `shared ALIGN ZEROED`, and the word of a [`Role`] | Those, and the role's numbers | Likewise |
//! | `shared ALIGN ZEROED dynamic` | The id alone | Likewise |
//! | `variable WRITTEN` | The address of a `#[device]` static | 1 if it is known which |
//! | `print STDERR NEWLINE` | The two words of a `fmt::Arguments` | |
//! | `type ROLE` | See [`layouts`] | |
//! | `foreign` | See [`foreign`] | |
//! | `ptx ..` | See [`ptx`] | |
//! | The word of an [`Intrinsic`] | Its operands | Its result |
//! | That word, and `SIZE FLOAT` | Likewise, with each of the generic type as 64 bits | Likewise |
//! | `arrays` | See [`arrays`] | |

mod arrays;
mod foreign;
mod layouts;
mod memory;
mod ptx;

pub(super) use ptx::Chains;

use super::calls::Argument;
use super::{Body, Step, types};
use crate::ir::*;
use crate::rustc::llvm::{Lane, Val};
use crate::rustc::panics;
use crate::scan::Scanner;

fn number(argument: &Argument<'_>) -> Option<u64> {
    match argument.value {
        Val::Bits(bits) => Some(bits as u64),
        Val::Zero => Some(0),
        _ => None,
    }
}

fn parameter_at(position: Option<&Argument<'_>>) -> Step<ParameterId> {
    let position = position.and_then(|it| u16::try_from(number(it)?).ok());
    let position = position.ok_or("a parameter whose position is not constant")?;
    Ok(ParameterId(position.into()))
}

impl<'a> Body<'_, 'a> {
    pub(super) fn assembly(
        &mut self,
        line: &mut Scanner<'a>,
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        let is_pure = !line.eat("sideeffect");
        while !line.is_done() && !line.rest().starts_with('"') {
            line.token();
        }
        let template = line.text()?;
        line.expect(",").and_then(|()| line.text())?;
        let written = line.rest();
        let arguments = self.arguments(line)?;
        let marker = template.strip_prefix("/*chevrons ");
        let marker = marker.and_then(|it| it.strip_suffix("*/"));
        let words = &mut Scanner::new(marker.unwrap_or_default());
        let symbol = match words.token() {
            "parameter" => self.parameter(words, &arguments)?,
            "type" => return self.described(words, &arguments).map(|()| Vec::new()),
            "foreign" => return self.foreign(&arguments).map(|()| Vec::new()),
            "shared" => self.shared(words, &arguments, written)?,
            word => {
                let values = self.values(&arguments)?;
                let operands = Vec::from_iter(values.into_iter().flat_map(|it| it.operands));
                return match word {
                    "" => self.host_assembly(&template, &operands, results),
                    "ptx" => self.ptx(words, is_pure, &operands, results),
                    _ => self.operation(word, words, &operands, results),
                };
            }
        };
        self.reinterpret(
            &[(Lane::of(Type::Ptr), Operand::Address(symbol, 0))],
            results,
        )
    }

    fn operation(
        &mut self,
        word: &str,
        words: &mut Scanner<'_>,
        operands: &[Operand],
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        match (word, operands) {
            ("kernel", &[Operand::Constant(_, low), Operand::Constant(_, high)]) => {
                self.importer.id = high << 64 | low;
                Ok(Vec::new())
            }
            ("specialise" | "elements", &[Operand::Address(Symbol::Parameter(id), 0), ..]) => {
                let parameter = self.importer.parameters.get_mut(&id.index());
                let parameter = parameter.ok_or("a parameter that has no marker")?;
                match operands.get(1) {
                    Some(size) => parameter.element = size.constant().map(|it| it as u64),
                    None => parameter.specialised = true,
                }
                Ok(Vec::new())
            }
            ("arrays", _) => self.row_of_arrays(words, operands),
            ("variable", &[address]) => self.use_variable(address, words.number::<u8>()? != 0),
            ("print", [_, _]) => {
                let flags = [(); 2].map(|()| Operand::from(words.token() == "1"));
                let print = (self.importer).stand_in(panics::PRINT, panics::UNPRINTABLE.into());
                Ok(self.call_function(print, &[operands, &flags].concat(), &[]))
            }
            _ => self.row(word, words, operands, results),
        }
    }

    /// A row of the table of intrinsics.
    fn row(
        &mut self,
        word: &str,
        words: &mut Scanner<'_>,
        operands: &[Operand],
        results: &[Lane],
    ) -> Step<Vec<Operand>> {
        let unknown = || format!("the marker `{word}`");
        let op = Intrinsic::from_word(word).ok_or_else(unknown)?;
        let (mut operands, mut wanted) = (operands.to_vec(), types(results));
        // Not every number fits a host's register, so those of the generic type come as their bits.
        if let Ok(size) = words.number::<u32>() {
            let is_float: u8 = words.number()?;
            let bits = Type::integer(8 * size).ok_or_else(unknown)?;
            let ty = match (is_float, size) {
                (0, _) => bits,
                (_, 4) => Type::F32,
                _ => Type::F64,
            };
            let (generic_operands, generic_result) = op.generic_places();
            for (operand, _) in (operands.iter_mut().zip(generic_operands)).filter(|it| it.1) {
                let low = self.resize(*operand, bits, Cast::ZeroExtend);
                *operand = self.retype(low, ty);
            }
            if generic_result {
                wanted = vec![ty];
            }
        }
        let given = self.function.types_of(&operands);
        (op.check(&given, &wanted)).ok_or_else(|| format!("{} of {given:?}", unknown()))?;
        let mut values = self.emit(Op::Intrinsic(op), &operands, &wanted);
        if let ([value], [lane], [ty]) = (&mut values[..], results, &wanted[..])
            && lane.ty != *ty
        {
            let bits = self.retype(*value, Lane::with_bits(8 * ty.bytes() as u32)?.ty);
            *value = self.resize(bits, lane.ty, Cast::ZeroExtend);
        }
        Ok(values)
    }

    fn parameter(&mut self, words: &mut Scanner<'_>, arguments: &[Argument<'a>]) -> Step<Symbol> {
        let (position, mut name) = (parameter_at(arguments.first())?, String::new());
        let passing = loop {
            // A name can have letters that the scanner takes one at a time.
            match words.token() {
                "reads" if !name.is_empty() => break Passing::Reads,
                "writes" if !name.is_empty() => break Passing::Writes,
                "bytes" if !name.is_empty() => {
                    let (size, align) = (words.number()?, words.number()?);
                    break Passing::Bytes { size, align };
                }
                "" => return Err("a parameter that is not passed".into()),
                part => name += part,
            }
        };
        let parameter = Parameter {
            name,
            passing,
            element: None,
            specialised: false,
            aligned: false,
        };
        (self.importer.parameters.entry(position.index())).or_insert(parameter);
        Ok(Symbol::Parameter(position))
    }
}
