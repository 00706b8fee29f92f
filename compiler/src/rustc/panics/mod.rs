//! Turns calls of `core`'s panic functions into messages that the host can show.
//!
//! All of this is private to the standard library. A panic that is not known keeps its location,
//! and a value that cannot be followed is shown as `..`.

mod builders;
mod format;
mod memory;
mod run;
mod writer;

use super::import::Importer;
use crate::ir::*;
use crate::path::without_arguments;
use memory::Memory;
use writer::Writer;

/// The path of the function that stands for printing. It takes the two words of a
/// `fmt::Arguments`, whether they go to stderr, and whether a newline follows.
pub(super) const PRINT: &str = "<print>";
pub(super) const UNPRINTABLE: &str = "print this: a line can show at most 64 numbers, and no \
    pointer or slice of unknown length; print the parts one by one";

/// What each operator attempts, by its name in the paths of the panics of an overflow.
const ATTEMPTS: [(&str, &str); 8] = [
    ("add", "add"),
    ("sub", "subtract"),
    ("mul", "multiply"),
    ("div", "divide"),
    ("rem", "calculate the remainder"),
    ("neg", "negate"),
    ("shl", "shift left"),
    ("shr", "shift right"),
];

/// The messages of the other functions that take only a location, by the ends of their paths.
const FIXED: [(&str, &str); 10] = [
    (
        "panic_null_pointer_dereference",
        "null pointer dereference occurred",
    ),
    (
        "lazy::panic_poisoned",
        "LazyCell instance has previously been poisoned",
    ),
    (
        "panic_on_ord_violation",
        "user-provided comparison function does not correctly implement a total order",
    ),
    ("const_div_by_zero", "attempt to divide by zero"),
    (
        "const_rem_by_zero",
        "attempt to calculate the remainder with a divisor of zero",
    ),
    (
        "option::unwrap_failed",
        "called `Option::unwrap()` on a `None` value",
    ),
    (
        "panic_for_nonpositive_argument",
        "argument of integer logarithm must be positive",
    ),
    (
        "panic_for_negative_argument",
        "argument of integer square root cannot be negative",
    ),
    ("panic_already_borrowed", "RefCell already borrowed"),
    (
        "panic_already_mutably_borrowed",
        "RefCell already mutably borrowed",
    ),
];

fn fixed(path: &str) -> Option<String> {
    let overflow = ATTEMPTS.iter().find(|(name, _)| {
        path.ends_with(&format!("const_{name}_overflow"))
            || path.ends_with(&format!("overflow_panic::{name}"))
    });
    match overflow {
        Some((_, verb)) => Some(format!("attempt to {verb} with overflow")),
        None => FIXED
            .iter()
            .find(|it| path.ends_with(it.0))
            .map(|it| it.1.into()),
    }
}

/// Whether a function is read as a panic, rather than translated.
pub(super) fn is_panic(importer: &mut Importer<'_>, id: FunctionId) -> bool {
    if !importer.never_returns(id) || importer.is_disguised(id) {
        return false;
    }
    let path = &without_arguments(importer.path(id));
    let is_library = match path.strip_prefix('<') {
        // Any crate can implement a trait of its own for a type of `core`'s.
        Some(method) => method.split(" as ").all(|it| it.starts_with("core::")),
        None => path.starts_with("core::") || path.starts_with("std::panicking::"),
    };
    // The generic ones are in the crate itself, and pass their parts on to the others.
    let is_generic = path.contains("::panicking::assert_failed") && !path.ends_with("_inner");
    let is_entry = path.contains("::panicking::") && !is_generic && !path.contains("panic_display");
    let is_known = is_entry || path.ends_with("_fail") || path.ends_with("_failed") && !is_generic;
    is_library && (is_known || importer.raw(id).is_none())
}

/// Whether a panic is that of a check for undefined behaviour, which only a debug build makes.
/// `core` and the device library are full of them, and a release build's kernel has none.
fn is_for_undefined_behaviour(path: &str) -> bool {
    let name = path.strip_prefix("core::panicking::panic_");
    name.is_some_and(|name| {
        name.starts_with("nounwind")
            || name.ends_with("_pointer_dereference")
            || name == "invalid_enum_construction"
    })
}

/// Replaces a function's panics and its printing.
pub(super) fn decode(importer: &mut Importer<'_>, function: &mut Function) {
    let (before, flow) = (function.clone(), Flow::of(function));
    for (first, body) in before.blocks.iter() {
        function.blocks[first].instructions.clear();
        let (mut block, mut end) = (first, Some(&body.terminator));
        for (position, call) in body.instructions.iter().enumerate() {
            let callee = match call.op {
                Op::Call(id) if importer.path(id) == PRINT || is_panic(importer, id) => id,
                _ => {
                    function.blocks[block].instructions.push(call.clone());
                    continue;
                }
            };
            if is_for_undefined_behaviour(importer.path(callee)) {
                (function.blocks[block].terminator, end) = (Terminator::default(), None);
                break;
            }
            let memory = Memory::before(&before, &flow, first, position);
            let mut writer = Writer::new(importer, function, block, memory);
            if writer.importer.path(callee) != PRINT {
                writer.panic(callee, &call.operands, call.at);
                end = None;
                break;
            }
            writer.print(callee, call);
            block = writer.block;
        }
        if let Some(end) = end {
            function.blocks[block].terminator = end.clone();
        }
    }
}

impl Writer<'_, '_> {
    /// Keeps the call, for which the kernel is refused, if any of the text would be left out.
    fn print(&mut self, callee: FunctionId, call: &Instruction) {
        self.or_else("", |it| it.arguments(call.operands[0], call.operands[1]));
        if call.operands[3] == true.into() {
            self.text("\n");
        }
        let mut call = call.clone();
        if self.is_whole {
            let stream = usize::from(call.operands[2] == true.into());
            let (message, words) = self.finish([Purpose::Stdout, Purpose::Stderr][stream]);
            (call.op, call.operands) = (Op::Print(message), words);
        } else if let Some(unread) = self.unread {
            self.importer.blame(callee, unread);
        }
        self.function.blocks[self.block].instructions.push(call);
    }

    /// Ends the block. `at` is the line of the call.
    fn panic(&mut self, callee: FunctionId, operands: &[Operand], at: Option<LocationId>) {
        let path = &self.importer.path(callee).to_owned();
        let is_pointer = |it: &&Operand| self.function.type_of(**it) == Type::Ptr;
        // These have no `#[track_caller]`.
        let is_untracked = ["_cannot_unwind", "_in_cleanup"];
        let caller = operands.last().filter(is_pointer);
        let caller = caller.filter(|_| !is_untracked.iter().any(|end| path.ends_with(end)));
        let at = caller.and_then(|&caller| self.location(caller)).or(at);
        let is_index =
            path.ends_with("::panic_bounds_check") || path.ends_with("::slice_index_fail");
        self.or_else(&format!("`{path}` was called"), |it| {
            it.text_of(path, operands)
        });
        let (message, words) = self.finish(if is_index {
            Purpose::Index
        } else {
            Purpose::Panic
        });
        self.function.blocks[self.block].terminator = Terminator {
            at,
            ..Terminator::new(Exit::Panic(message), words, Vec::new())
        };
    }

    /// `None` if the thread has to send it.
    fn location(&mut self, caller: Operand) -> Option<LocationId> {
        let [file, length, place] = [(0, Type::Ptr), (8, Type::I64), (16, Type::I64)]
            .map(|(offset, ty)| self.load(caller, offset, ty));
        let (Some(file), Some(place)) = (self.constant_text(file, length), place.constant()) else {
            let file = self.one(Op::Intrinsic(Intrinsic::DataOffset), &[file], Type::I64);
            self.piece(Piece::Caller, &[file, length, place]);
            return None;
        };
        let (line, column) = (place as u32, (place >> 32) as u32);
        Some(self.importer.location(Location { file, line, column }))
    }

    fn text_of(&mut self, path: &str, operands: &[Operand]) -> Option<()> {
        let (path, generics) = path.split_once("::<").unwrap_or((path, ""));
        let number = |writer: &mut Self, text: &str, value: Operand| {
            writer.text(text);
            writer.number(Kind::Usize, Format::Display, Style::PLAIN, value)
        };
        match (path.rsplit("::").next()?, operands) {
            ("panic_bounds_check", &[index, length, _]) => {
                number(self, "index out of bounds: the len is ", length)?;
                number(self, " but the index is ", index)
            }
            ("slice_index_fail", &[start, end, length, _]) => {
                self.piece(Piece::BadRange, &[start, end, length]);
                Some(())
            }
            ("len_mismatch_fail", &[destination, source, _]) => {
                number(self, "copy_from_slice: source slice length (", source)?;
                number(
                    self,
                    ") does not match destination slice length (",
                    destination,
                )?;
                self.text(")");
                Some(())
            }
            ("panic_fmt", &[template, arguments, ..]) => self.arguments(template, arguments),
            ("panic" | "expect_failed" | "begin_panic", &[text, length] | &[text, length, _]) => {
                self.string(Format::Display, Style::PLAIN, text, length)
            }
            ("unwrap_failed", &[text, length, error, vtable, _]) => {
                self.string(Format::Display, Style::PLAIN, text, length)?;
                self.text(": ");
                self.debug(error, vtable);
                Some(())
            }
            ("assert_failed_inner", &[kind, a, a_vtable, b, b_vtable, template, arguments, _]) => {
                self.assertion(kind, template, arguments, |writer, side| {
                    writer.debug([a, b][side], [a_vtable, b_vtable][side]);
                })
            }
            // `std` has these for some types already.
            ("assert_failed", &[kind, a, b, template, arguments, _]) => {
                let ty = generics.split(',').next()?;
                self.assertion(kind, template, arguments, |writer, side| {
                    writer.or_else("..", |it| it.side(ty, [a, b][side]));
                })
            }
            ("panic_misaligned_pointer_dereference", &[required, found, _]) => {
                let hex = Style {
                    alternate: true,
                    ..Style::PLAIN
                };
                self.text("misaligned pointer dereference: address must be a multiple of ");
                self.number(Kind::Usize, Format::LowerHex, hex, required)?;
                self.text(" but is ");
                self.number(Kind::Usize, Format::LowerHex, hex, found)
            }
            _ => fixed(path).map(|text| self.text(&text)),
        }
    }

    /// One side of an assertion, for a type whose `Debug` is not in the crate.
    fn side(&mut self, ty: &str, reference: Operand) -> Option<()> {
        let (kind, tag, none, offset) = match ty {
            "core::option::Option<usize>" => (Kind::Usize, Type::I64, 0, 8),
            "core::option::Option<char>" => (Kind::Char, Type::I32, char::MAX as u128 + 1, 0),
            _ => {
                let kind = Kind::from_word(ty)?;
                return self.primitive(kind, Format::Debug, Style::PLAIN, &[reference]);
            }
        };
        let [found, value] = [0, offset].map(|offset| self.load(reference, offset, tag));
        let operands = [found, Operand::Constant(tag, none)];
        let is_none = self.one(Op::Compare(Compare::Eq), &operands, Type::Bool);
        let show = |writer: &mut Self, way| {
            writer.text(["None", "Some("][way]);
            if way == 1 {
                writer.number(kind, Format::Debug, Style::PLAIN, value)?;
                writer.text(")");
            }
            Some(Vec::new())
        };
        self.choose(Exit::Branch, is_none, show).map(drop)
    }

    fn assertion(
        &mut self,
        kind: Operand,
        template: Operand,
        arguments: Operand,
        show: impl Fn(&mut Self, usize),
    ) -> Option<()> {
        let operator = ["==", "!=", "matches"].get(kind.constant()? as usize)?;
        self.text(&format!("assertion `left {operator} right` failed"));
        if template.constant() != Some(0) {
            self.text(": ");
            self.or_else("..", |it| it.arguments(template, arguments));
        }
        for (side, label) in ["\n  left: ", "\n right: "].into_iter().enumerate() {
            self.text(label);
            show(self, side);
        }
        Some(())
    }
}
