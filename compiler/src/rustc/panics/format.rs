//! Follows `fmt::Arguments` as `core::fmt::write` would, but while the kernel is compiled.
//!
//! The template is constant, and so are the addresses of the formatting functions. Each of those is
//! run here, and each number or string that it reaches becomes a piece of the message.

use super::builders::Shape;
use super::writer::Writer;
use crate::ir::*;

/// The flags of a `Formatter`, whose low bits are the fill.
const PLUS: u32 = 1 << 21;
pub(super) const ALTERNATE: u32 = 1 << 23;
const ZERO: u32 = 1 << 24;
const DEBUG_HEX: [(u32, Format); 2] = [(1 << 25, Format::LowerHex), (1 << 26, Format::UpperHex)];
const HAS_PRECISION: u32 = 1 << 28;
const ALIGN_SHIFT: u32 = 29;
/// The flags of `{}`.
const PLAIN: u32 = ' ' as u32 | 3 << ALIGN_SHIFT;
const NO_COUNTS: [Operand; 2] = [Operand::Constant(Type::I16, 0); 2];
/// Where a `Formatter` has its flags, after its `&mut dyn Write`, and then its width and precision.
const FLAGS: i64 = 16;
const COUNTS: [i64; 2] = [20, 22];
/// Where a vtable has its first method.
pub(super) const FIRST_METHOD: i64 = 24;
/// The address of the writer that stands for the message.
const WRITER: Operand = Operand::Constant(Type::Ptr, 1);

/// The type and the trait of a path such as `<u32 as core::fmt::Display>::fmt`.
fn implementation(path: &str) -> Option<(Kind, Format)> {
    let (ty, rest) = path.strip_prefix('<')?.split_once(" as core::fmt::")?;
    const TRAITS: [&str; 8] = [
        "Display", "Debug", "LowerHex", "UpperHex", "Octal", "Binary", "LowerExp", "UpperExp",
    ];
    let format = TRAITS
        .iter()
        .position(|it| Some(*it) == rest.strip_suffix(">::fmt"))?;
    let kind = match ty {
        "half::binary16::f16" => Kind::F16,
        "half::bfloat::bf16" => Kind::Bf16,
        _ => Kind::from_word(ty)?,
    };
    Some((kind, Format::ALL[format]))
}

impl Writer<'_, '_> {
    pub fn number(
        &mut self,
        kind: Kind,
        format: Format,
        style: Style,
        value: Operand,
    ) -> Option<()> {
        if let (Some(bits), false) = (value.constant(), style.is_sent) {
            return crate::show::value(kind, format, style, bits).map(|text| self.text(&text));
        }
        let mut cast = |op, value, ty| self.one(Op::Cast(op), &[value], ty);
        let words = match kind.bits() {
            64 => vec![value],
            128 => {
                let low = cast(Cast::Truncate, value, Type::I64);
                let by = Operand::Constant(Type::I128, 64);
                let high = self.one(Op::Binary(Binary::LShr), &[value, by], Type::I128);
                vec![low, self.one(Op::Cast(Cast::Truncate), &[high], Type::I64)]
            }
            _ => vec![cast(Cast::ZeroExtend, value, Type::I64)],
        };
        self.piece(Piece::Value(kind, format, style), &words);
        words
            .iter()
            .all(|&it| self.function.type_of(it) == Type::I64)
            .then_some(())
    }

    pub fn string(
        &mut self,
        format: Format,
        style: Style,
        text: Operand,
        length: Operand,
    ) -> Option<()> {
        if self.function.types_of(&[text, length]) != [Type::Ptr, Type::I64] {
            return None;
        }
        match self.constant_text(text, length).filter(|_| !style.is_sent) {
            Some(text) => self.text(&crate::show::text(&text, format, style)),
            None => {
                let offset = self.one(Op::Intrinsic(Intrinsic::DataOffset), &[text], Type::I64);
                self.piece(Piece::Value(Kind::Str, format, style), &[offset, length]);
                for index in 0..Kind::TEXT_WORDS as u64 {
                    let operands = [text, length, Operand::integer(Type::I64, index)];
                    let word = self.one(Op::Intrinsic(Intrinsic::TextWord), &operands, Type::I64);
                    self.words.push(word);
                }
            }
        }
        Some(())
    }

    /// `reference` is a pointer, and for a `str` its length. Or it is the value itself, where LLVM
    /// has changed a function that is private to a library.
    pub fn primitive(
        &mut self,
        kind: Kind,
        format: Format,
        style: Style,
        reference: &[Operand],
    ) -> Option<()> {
        match (kind, reference) {
            (Kind::Str, &[text, length]) => self.string(format, style, text, length),
            (Kind::Str, _) => None,
            (_, &[only]) => {
                let ty = Type::integer(kind.bits())?;
                let value = match self.function.type_of(only) {
                    Type::Ptr => self.load(only, 0, ty),
                    given if given == ty => only,
                    given if given.bits() == ty.bits() => {
                        self.one(Op::Cast(Cast::Bits), &[only], ty)
                    }
                    _ => return None,
                };
                self.number(kind, format, style, value)
            }
            _ => None,
        }
    }

    /// Shows a `&dyn Debug`.
    pub fn debug(&mut self, value: Operand, vtable: Operand) {
        let method = self.load(vtable, FIRST_METHOD, Type::Ptr);
        self.or_else("..", |it| it.placeholder(method, value, PLAIN, NO_COUNTS));
    }

    pub fn arguments(&mut self, template: Operand, arguments: Operand) -> Option<()> {
        // A plain string has its length, doubled and made odd, in place of the arguments' address.
        if let Some(tagged) = arguments.constant().filter(|bits| bits % 2 == 1) {
            let length = Operand::Constant(Type::I64, tagged / 2);
            return self.string(Format::Display, Style::PLAIN, template, length);
        }
        let (bytes, mut index) = (self.constant_bytes(template)?.to_vec(), 0);
        let mut rest = &bytes[..];
        let number = |rest: &mut &[u8], bytes: usize| {
            let bytes = rest.split_off(..bytes)?.iter().rev();
            Some(bytes.fold(0, |number, &byte| number << 8 | u64::from(byte)))
        };
        loop {
            let code = number(&mut rest, 1)?;
            let length = match code {
                0 => return Some(()),
                1..0x80 => code,
                0x80 => number(&mut rest, 2)?,
                0x81..0xc0 => return None,
                _ => {
                    let mut field = |bit: u64, bytes, otherwise| match code & bit {
                        0 => Some(otherwise),
                        _ => number(&mut rest, bytes),
                    };
                    let (flags, width, precision) =
                        (field(1, 4, PLAIN.into())?, field(2, 2, 0)?, field(4, 2, 0)?);
                    index = field(8, 2, index)? + 1;
                    self.or_else("..", |writer| {
                        let mut part = |index: u64, offset, ty| {
                            writer.load(arguments, 16 * index as i64 + offset, ty)
                        };
                        let counts =
                            [(16, width), (32, precision)].map(|(bit, given)| match code & bit {
                                0 => Operand::integer(Type::I16, given),
                                _ => part(given, 8, Type::I16),
                            });
                        let (value, method) =
                            (part(index - 1, 0, Type::Ptr), part(index - 1, 8, Type::Ptr));
                        writer.placeholder(method, value, flags as u32, counts)
                    });
                    continue;
                }
            };
            self.text(str::from_utf8(rest.split_off(..length as usize)?).ok()?);
        }
    }

    /// Calls a formatting function with a new `Formatter`.
    fn placeholder(
        &mut self,
        method: Operand,
        value: Operand,
        flags: u32,
        counts: [Operand; 2],
    ) -> Option<()> {
        let slot = self.function.slots.push(Slot { size: 24, align: 8 });
        let (formatter, vtable) = (Operand::Address(Symbol::Slot(slot), 0), self.vtable());
        let flags = Operand::integer(Type::I32, flags);
        let fields = [(0, WRITER), (8, vtable), (FLAGS, flags)].into_iter();
        for (offset, field) in fields.chain(COUNTS.into_iter().zip(counts)) {
            self.store(formatter, offset, field);
        }
        self.format(method, value, formatter)
    }

    fn vtable(&mut self) -> Operand {
        *self.vtable.get_or_insert_with(|| {
            let methods = [(0, "write_str"), (8, "write_char")].map(|(offset, name)| {
                let path = format!("<core::fmt::Formatter>::{name}");
                let method = self.importer.stand_in(&path, "format text".into());
                (FIRST_METHOD as u64 + offset, Symbol::Function(method), 0)
            });
            let data = self.importer.module.data.push(Data {
                align: 8,
                bytes: vec![0; FIRST_METHOD as usize + 16],
                pointers: methods.into(),
            });
            Operand::Address(Symbol::Data(data), 0)
        })
    }

    /// Calls a formatting function, which must be known to succeed.
    pub fn format(&mut self, method: Operand, value: Operand, formatter: Operand) -> Option<()> {
        (self.call(method, &[value, formatter])? == [false.into()]).then_some(())
    }

    /// Does the work of a function of `core::fmt`. The outer `None` is for any other function.
    pub fn library(&mut self, path: &str, operands: &[Operand]) -> Option<Option<Vec<Operand>>> {
        let (owner, method) = path.rsplit_once("::")?;
        let owner = owner.trim_matches(['<', '>']);
        if let Some(builder) = owner.strip_prefix("core::fmt::builders::Debug")
            && method != "entries"
        {
            return Some(self.builder_method(Shape::from_name(builder)?, method, operands));
        }
        let owner = owner.trim_end_matches(" as core::fmt::Write");
        let done = match (owner, method, operands) {
            ("core::fmt::Formatter", "write_str", &[_, text, length]) => {
                self.string(Format::Display, Style::PLAIN, text, length)
            }
            ("core::fmt::Formatter", "write_char", &[_, letter]) => {
                self.number(Kind::Char, Format::Display, Style::PLAIN, letter)
            }
            ("core::fmt::Formatter", "pad", &[formatter, text, length]) => {
                self.styled(Kind::Str, Format::Display, formatter, &[text, length])
            }
            ("core::fmt::Formatter", ..) => {
                let name = method.strip_prefix("debug_")?;
                let (shape, rest) = name.split_once('_').unwrap_or((name, ""));
                return Some(self.debug_method(Shape::from_name(shape)?, rest, operands));
            }
            // What goes to a writer of the user's own is no part of the message.
            ("core::fmt", "write", &[writer, vtable, template, arguments]) => {
                let is_ours = writer == WRITER && Some(vtable) == self.vtable;
                (is_ours.then(|| self.arguments(template, arguments))).flatten()
            }
            (
                "core::fmt::Arguments as core::fmt::Display"
                | "core::fmt::Arguments as core::fmt::Debug",
                "fmt",
                &[both, _],
            ) => {
                let [template, arguments] = [0, 8].map(|at| self.load(both, at, Type::Ptr));
                self.arguments(template, arguments)
            }
            _ => {
                let (kind, format) = implementation(path)?;
                let (&formatter, reference) = operands.split_last()?;
                self.styled(kind, format, formatter, reference)
            }
        };
        Some(done.map(|()| vec![false.into()]))
    }

    pub fn flags(&mut self, formatter: Operand) -> Option<u32> {
        Some(self.load(formatter, FLAGS, Type::I32).constant()? as u32)
    }

    /// Shows a primitive in the style that a `Formatter` asks for.
    fn styled(
        &mut self,
        kind: Kind,
        format: Format,
        formatter: Operand,
        reference: &[Operand],
    ) -> Option<()> {
        let flags = self.flags(formatter)?;
        let counts = COUNTS.map(|offset| self.load(formatter, offset, Type::I16));
        let [width, precision] = counts.map(|it| it.constant().map(|count| count as u16));
        let style = Style {
            fill: char::from_u32(flags % PLUS)?,
            align: Align::ALL[(flags >> ALIGN_SHIFT & 3) as usize],
            plus: flags & PLUS != 0,
            alternate: flags & ALTERNATE != 0,
            zero: flags & ZERO != 0,
            width: width.unwrap_or(0),
            precision: (flags & HAS_PRECISION != 0).then_some(precision.unwrap_or(0)),
            is_sent: width.is_none() || precision.is_none(),
        };
        if style.is_sent {
            let [width, precision] =
                counts.map(|it| self.one(Op::Cast(Cast::ZeroExtend), &[it], Type::I64));
            let by = Operand::Constant(Type::I64, 16);
            let above = self.one(Op::Binary(Binary::Shl), &[precision, by], Type::I64);
            let word = self.one(Op::Binary(Binary::Or), &[width, above], Type::I64);
            self.words.push(word);
        }
        let hex = DEBUG_HEX.iter().find(|it| flags & it.0 != 0);
        let hex = hex.filter(|_| format == Format::Debug && kind.is_integer());
        self.primitive(kind, hex.map_or(format, |it| it.1), style, reference)
    }
}
