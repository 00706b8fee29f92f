//! Prints the IR.

use crate::ir::*;
use std::fmt::{self, Display, Formatter, Write};

/// Bytes in quotes, with a backslash and two hexadecimal digits for each that is not plain ASCII.
pub(super) fn quoted(bytes: impl AsRef<[u8]>) -> impl Display {
    fmt::from_fn(move |f| {
        f.write_char('"')?;
        for &byte in bytes.as_ref() {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02x}")?,
            }
        }
        f.write_char('"')
    })
}

pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(i, item)| write!(f, "{}{item}", if i > 0 { ", " } else { "" }))
    })
}

pub(super) fn flag(is_set: bool, word: &str) -> &str {
    if is_set { word } else { "" }
}

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        (self.block).map_or(Ok(()), |[x, y, z]| writeln!(f, "block {x} {y} {z}"))?;
        if self.is_over {
            writeln!(f, "over")?;
        }
        (self.max_threads).map_or(Ok(()), |most| writeln!(f, "max_threads {most}"))?;
        for (id, parameter) in self.parameters.iter() {
            write!(f, "parameter {id} {} ", quoted(&parameter.name))?;
            match parameter.passing {
                Passing::Bytes { size, align } => write!(f, "bytes {size} {align}")?,
                Passing::Reads => write!(f, "reads")?,
                Passing::Writes => write!(f, "writes")?,
            }
            (parameter.element).map_or(Ok(()), |bytes| write!(f, " of {bytes}"))?;
            let flags = [
                (parameter.specialised, " specialised"),
                (parameter.aligned, " aligned"),
            ];
            writeln!(
                f,
                "{}",
                String::from_iter(flags.iter().filter(|it| it.0).map(|it| it.1))
            )?;
        }
        for (id, data) in self.data.iter() {
            let pointers = data.pointers.iter().map(|&(offset, symbol, more)| {
                format!("{offset} {}", Operand::Address(symbol, more))
            });
            let (align, bytes) = (data.align, quoted(&data.bytes));
            writeln!(f, "data {id} {align} {bytes} [{}]", list(pointers))?;
        }
        for (id, shared) in self.shared.iter() {
            let size = shared.size.map_or("dynamic".into(), |it| it.to_string());
            let zeroed = flag(shared.zeroed, " zeroed");
            writeln!(
                f,
                "shared {id} {size} {}{zeroed}{}",
                shared.align, shared.role
            )?;
        }
        for (id, it) in self.variables.iter() {
            let (name, constant) = (quoted(&it.name), flag(it.constant, " constant"));
            let (size, align, written) = (it.size, it.align, flag(it.written, " written"));
            writeln!(f, "variable {id} {name} {size} {align}{constant}{written}")?;
        }
        for (id, Location { file, line, column }) in self.locations.iter() {
            writeln!(f, "location {id} {} {line} {column}", quoted(file))?;
        }
        for (id, Message { purpose, pieces }) in self.messages.iter() {
            writeln!(f, "message {id} {} [{}]", purpose.word(), list(pieces))?;
        }
        for (id, assembly) in self.assembly.iter() {
            writeln!(f, "assembly {id} {assembly}")?;
        }
        for (id, layout) in self.types.layouts.iter() {
            writeln!(f, "layout {id} {layout}")?;
        }
        for (parameter, layout) in &self.types.views {
            writeln!(f, "view {parameter} {layout}")?;
        }
        for (id, foreign) in self.foreign.iter() {
            writeln!(f, "foreign {id} {foreign}")?;
        }
        (self.functions.iter()).try_for_each(|(id, function)| write!(f, "function {id} {function}"))
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let typed = |values: &[Value]| {
            let each = values.iter().map(|&it| format!("{it}: {}", self.types[it]));
            list(Vec::from_iter(each))
        };
        let (name, results) = (quoted(&self.name), list(&self.results));
        let never_inline = flag(self.never_inline, " never_inline");
        writeln!(f, "{name} ({results}){never_inline} {{")?;
        for (id, Slot { size, align }) in self.slots.iter() {
            writeln!(f, "slot {id} {size} {align}")?;
        }
        for (id, block) in self.blocks.iter() {
            match &block.parameters[..] {
                [] => writeln!(f, "{id}:")?,
                parameters => writeln!(f, "{id}({}):", typed(parameters))?,
            }
            for it in &block.instructions {
                let equals = flag(!it.results.is_empty(), " = ");
                write!(f, "  {}{equals}{}", typed(&it.results), it.op)?;
                finish_line(f, &it.operands, &[], it.at)?;
            }
            let it = &block.terminator;
            write!(f, "  {}", it.exit)?;
            finish_line(f, &it.operands, &it.edges, it.at)?;
        }
        writeln!(f, "}}")
    }
}

fn finish_line(
    f: &mut Formatter<'_>,
    operands: &[Operand],
    edges: &[Edge],
    at: Option<LocationId>,
) -> fmt::Result {
    write!(f, "{}{}", flag(!operands.is_empty(), " "), list(operands))?;
    write!(f, "{}{}", flag(!edges.is_empty(), " -> "), list(edges))?;
    at.map_or(Ok(()), |at| write!(f, " @{at}"))?;
    writeln!(f)
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.word())
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Op::Binary(op) => f.write_str(op.word()),
            Op::Compare(op) => f.write_str(op.word()),
            Op::Overflow(op) => f.write_str(op.word()),
            Op::Cast(op) => f.write_str(op.word()),
            Op::Intrinsic(op) => f.write_str(op.word()),
            Op::Select => f.write_str("select"),
            Op::Offset(scale) => write!(f, "offset {scale}"),
            Op::Load(align) => write!(f, "load {align}"),
            Op::Store(align) => write!(f, "store {align}"),
            Op::Call(callee) => write!(f, "call {callee}"),
            Op::CallIndirect => f.write_str("call_indirect"),
            Op::Foreign(id) => write!(f, "call_foreign {id}"),
            Op::Assembly(id) => write!(f, "assembly {id}"),
            Op::PureAssembly(id) => write!(f, "pure_assembly {id}"),
            Op::Print(message) => write!(f, "print {message}"),
        }
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Exit::Jump => f.write_str("jump"),
            Exit::Branch => f.write_str("branch"),
            Exit::Switch(cases) => write!(f, "switch [{}]", list(cases)),
            Exit::Return => f.write_str("return"),
            Exit::Panic(message) => write!(f, "panic {message}"),
            Exit::Unreachable => f.write_str("unreachable"),
        }
    }
}

impl Display for Edge {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.arguments[..] {
            [] => self.to.fmt(f),
            arguments => write!(f, "{}({})", self.to, list(arguments)),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Operand::Value(value) => value.fmt(f),
            Operand::Constant(Type::Bool, bits) => (bits != 0).fmt(f),
            Operand::Constant(ty, bits) if ty.is_float() => write!(f, "{bits:#x}:{ty}"),
            Operand::Constant(ty, bits) => write!(f, "{}:{ty}", ty.signed(bits)),
            Operand::Address(symbol, 0) => symbol.fmt(f),
            Operand::Address(symbol, offset) => write!(f, "{symbol}{offset:+}"),
        }
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Symbol::Slot(id) => id.fmt(f),
            Symbol::Parameter(id) => id.fmt(f),
            Symbol::Data(id) => id.fmt(f),
            Symbol::Shared(id) => id.fmt(f),
            Symbol::Variable(id) => id.fmt(f),
            Symbol::Function(id) => id.fmt(f),
        }
    }
}
