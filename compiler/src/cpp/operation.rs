//! Prints instructions and operands.

use super::constants::function_number;
use super::function::Printer;
use super::support::quoted;
use super::type_name;
use crate::ir::*;

fn signed_name(ty: Type) -> String {
    type_name(ty).replacen('u', "i", 1)
}

fn constant(ty: Type, bits: u128) -> String {
    let (narrow, wide) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
    match ty {
        Type::Bool => (bits != 0).to_string(),
        Type::I8 | Type::I16 => format!("{}({bits})", type_name(ty)),
        Type::I32 => format!("{bits}u"),
        Type::I64 => format!("{bits}ull"),
        Type::I128 => format!("(u128({}ull) << 64 | {}ull)", bits >> 64, bits as u64),
        Type::Ptr => format!("((u8*){bits}ull)"),
        Type::F32 if narrow.is_finite() && narrow.is_sign_positive() => format!("{narrow:?}f"),
        Type::F64 if wide.is_finite() && wide.is_sign_positive() => format!("{wide:?}"),
        Type::F32 if narrow.is_finite() => format!("({narrow:?}f)"),
        Type::F64 if wide.is_finite() => format!("({wide:?})"),
        Type::F32 => format!("bits_as<f32>({bits:#x}u)"),
        Type::F64 => format!("bits_as<f64>({bits:#x}ull)"),
    }
}

impl Printer<'_> {
    pub fn operand(&self, operand: Operand) -> String {
        let (symbol, mut offset) = match operand {
            Operand::Value(value) => return value.to_string(),
            Operand::Constant(ty, bits) => return constant(ty, bits),
            Operand::Address(symbol, offset) => (symbol, offset),
        };
        let (context, module) = (self.context, self.context.module);
        let start = match symbol {
            Symbol::Slot(id) => format!("&{id}"),
            Symbol::Parameter(id) => match module.parameters[id].passing {
                Passing::Bytes { .. } => format!("&{}", context.parameter_name(id)),
                Passing::Reads | Passing::Writes => context.parameter_name(id),
            },
            Symbol::Data(id) => {
                let (variable, start) = context.constants.place(id);
                offset = offset.wrapping_add_unsigned(start);
                variable
            }
            Symbol::Shared(id) => context.shared_name(id),
            Symbol::Variable(id) => format!("&{}", context.variable_name(id)),
            Symbol::Function(id) => format!("{}ull", function_number(id)),
        };
        match offset {
            0 => format!("((u8*){start})"),
            1..0x100_0000_0000 => format!("((u8*){start} + {offset}ll)"),
            // NVRTC takes it that a sum of pointers does not wrap.
            _ => format!("((u8*)(u64({start}) + {}ull))", offset.cast_unsigned()),
        }
    }

    fn signed(&self, operand: Operand) -> String {
        match self.function.type_of(operand) {
            Type::Bool => format!("-i32({})", self.operand(operand)),
            Type::Ptr => format!("i64({})", self.operand(operand)),
            ty => format!("{}({})", signed_name(ty), self.operand(operand)),
        }
    }

    /// C++ would make a narrow integer an `int`, and does not order unrelated pointers.
    fn unsigned(&self, operand: Operand) -> String {
        match self.function.type_of(operand) {
            Type::Bool | Type::I8 | Type::I16 => format!("u32({})", self.operand(operand)),
            Type::Ptr => format!("u64({})", self.operand(operand)),
            _ => self.operand(operand),
        }
    }

    pub fn statements(&self, instruction: &Instruction) -> Vec<String> {
        let Instruction {
            op,
            operands,
            results,
            ..
        } = instruction;
        let all = Vec::from_iter(operands.iter().map(|&it| self.operand(it)));
        let types = self.function.types_of(results);
        let value = match *op {
            Op::Binary(Binary::And) if types[0] == Type::Bool => all.join(" & "),
            Op::Binary(Binary::Or) if types[0] == Type::Bool => all.join(" | "),
            Op::Binary(Binary::Xor) if types[0] == Type::Bool => all.join(" != "),
            Op::Binary(op) if types[0] == Type::Bool => {
                format!("({}) & 1", self.binary(op, operands[0], operands[1]))
            }
            Op::Binary(op) => self.binary(op, operands[0], operands[1]),
            Op::Compare(op) => self.comparison(op, operands[0], operands[1]),
            Op::Overflow(op) => {
                let (sign, name) = op.word().split_at(1);
                let show = |index: usize| {
                    if sign == "s" {
                        self.signed(operands[index])
                    } else {
                        all[index].clone()
                    }
                };
                format!("{name}({}, {})", show(0), show(1))
            }
            Op::Cast(op) => self.cast(op, operands[0], types[0]),
            Op::Select => format!("{} ? {} : {}", all[0], all[1], all[2]),
            Op::Offset(1) => format!("{} + {}", all[0], self.signed(operands[1])),
            Op::Offset(scale @ 2..0x4000_0000) => {
                format!("advance<{scale}>({}, {})", all[0], self.signed(operands[1]))
            }
            Op::Offset(scale) => format!(
                "{} + i64(u64({}) * {scale}ull)",
                all[0],
                self.signed(operands[1])
            ),
            Op::Load(_)
                if let Some(id) = self.context.module.address_of(self.function, instruction) =>
            {
                format!(
                    "(u8*)__cvta_global_to_generic({})",
                    self.context.variable_name(id)
                )
            }
            Op::Load(align) => {
                let names = Vec::from_iter(results.iter().map(Value::to_string));
                return runs(&all[0], align, types[0], &names, load);
            }
            Op::Store(align) => {
                return runs(
                    &all[0],
                    align,
                    self.function.type_of(operands[1]),
                    &all[1..],
                    store,
                );
            }
            Op::Call(callee) => {
                let launch = self.context.reports[callee].then(|| "launch".to_owned());
                let arguments = Vec::from_iter(launch.into_iter().chain(all));
                format!(
                    "{}({})",
                    self.context.function_name(callee),
                    arguments.join(", ")
                )
            }
            Op::Foreign(id) => format!("{}({})", id.callee(), all.join(", ")),
            Op::CallIndirect => unreachable!("`dispatch` has removed them"),
            Op::Intrinsic(op) if let Some(statement) = self.on_registers(op, instruction) => {
                return vec![statement];
            }
            Op::Intrinsic(Intrinsic::DynamicSharedBytes) if self.context.tiles.bytes > 0 => {
                format!("dynamic_shared_bytes() - {}", self.context.tiles.bytes)
            }
            Op::Intrinsic(intrinsic) => self.intrinsic(intrinsic, operands, &types),
            Op::Assembly(id) | Op::PureAssembly(id) => return vec![self.assembly(id, instruction)],
            Op::Print(message) => {
                let words = String::from_iter(all.iter().map(|word| format!(", {word}")));
                format!("print_piece(launch, {}u{words})", message.0)
            }
        };
        Vec::from_iter(match &results[..] {
            [] => (!value.is_empty()).then(|| format!("{value};")),
            [only] => Some(format!("{only} = {value};")),
            several => {
                let each = several
                    .iter()
                    .enumerate()
                    .map(|(i, it)| format!(" {it} = all.r{i};"));
                Some(format!(
                    "{{ auto all = {value};{} }}",
                    String::from_iter(each)
                ))
            }
        })
    }

    fn binary(&self, op: Binary, a: Operand, b: Operand) -> String {
        use Binary::*;
        let (x, y) = match op {
            AddExact | SubExact | MulExact | SDiv | SRem | SMin | SMax => {
                (self.signed(a), self.signed(b))
            }
            AShr => (self.signed(a), self.unsigned(b)),
            _ => (self.unsigned(a), self.unsigned(b)),
        };
        let bits = self.function.type_of(a).bits();
        let amount = b
            .constant()
            .map_or(format!("(u32({y}) & {})", bits - 1), |by| {
                (by as u32 % bits).to_string()
            });
        match op {
            Add | AddExact | FAdd => format!("{x} + {y}"),
            Sub | SubExact | FSub => format!("{x} - {y}"),
            Mul | MulExact | FMul => format!("{x} * {y}"),
            UDiv | SDiv | FDiv => format!("{x} / {y}"),
            URem | SRem => format!("{x} % {y}"),
            FRem => format!("float_rem({x}, {y})"),
            And => format!("{x} & {y}"),
            Or => format!("{x} | {y}"),
            Xor => format!("{x} ^ {y}"),
            Shl => format!("{x} << {amount}"),
            LShr | AShr => format!("{x} >> {amount}"),
            UMin | SMin => format!("{x} < {y} ? {x} : {y}"),
            UMax | SMax => format!("{x} > {y} ? {x} : {y}"),
        }
    }

    fn comparison(&self, op: Compare, a: Operand, b: Operand) -> String {
        use Compare::*;
        let [x, y] = [a, b].map(|it| match op {
            SLt | SLe => self.signed(it),
            ULt | ULe => self.unsigned(it),
            Eq | Ne | FEq | FNe | FLt | FLe => self.operand(it),
        });
        let may_be_one_nan = a.value().is_some() && b.value().is_some();
        let x = match op {
            FEq | FNe | FLe if may_be_one_nan => format!("unfolded({x})"),
            _ => x,
        };
        match op {
            Eq | FEq => format!("{x} == {y}"),
            Ne | FNe => format!("{x} != {y}"),
            ULt | SLt | FLt => format!("{x} < {y}"),
            ULe | SLe | FLe => format!("{x} <= {y}"),
        }
    }

    fn cast(&self, op: Cast, a: Operand, to: Type) -> String {
        let (from, name) = (self.function.type_of(a), type_name(to));
        let x = match op {
            Cast::SignExtend | Cast::FromSigned => self.signed(a),
            _ => self.operand(a),
        };
        match op {
            Cast::Truncate if to == Type::Bool => format!("u32({x}) & 1"),
            Cast::Bits if to == Type::Ptr => format!("(u8*){x}"),
            Cast::Bits if from != Type::Ptr => format!("bits_as<{name}>({x})"),
            Cast::FromUnsigned | Cast::FromSigned if from == Type::I128 => {
                format!("wide_to_float<{name}>({x})")
            }
            Cast::ToUnsigned => format!("saturate<{name}>({x})"),
            Cast::ToSigned => format!("saturate<{}>({x})", signed_name(to)),
            _ => format!("{name}({x})"),
        }
    }

    fn intrinsic(&self, intrinsic: Intrinsic, operands: &[Operand], results: &[Type]) -> String {
        let generic = intrinsic.check(&self.function.types_of(operands), results);
        let generic = generic.flatten().unwrap_or(Type::I8);
        let mut parts = intrinsic.cpp().split('$');
        let mut code = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            if let Some(rest) = part.strip_prefix('#') {
                let calls = &self.context.numbered_calls;
                code += &format!("{}{rest}", calls.replace(calls.get() + 1));
                continue;
            }
            let digit = part.find(|c: char| c.is_ascii_digit()).unwrap_or_default();
            let operand = operands[usize::from(part.as_bytes()[digit] - b'0')];
            code += &match &part[..digit] {
                "s" => self.signed(operand),
                "m" => match self.context.origins.get(self.id, operand) {
                    it if it.local || it.constant || it.shared == it.global => "Anywhere".into(),
                    it if it.shared => "InShared".into(),
                    _ => "InGlobal".into(),
                },
                "p" => format!("({}*){}", type_name(generic), self.operand(operand)),
                "q" => format!("({}*){}", signed_name(generic), self.operand(operand)),
                _ => self.operand(operand),
            };
            code += &part[digit + 1..];
        }
        code
    }

    /// An operand of an `asm`.
    pub fn bind(&self, modifier: &str, operand: Operand) -> String {
        format!(
            "\"{modifier}{}\"({})",
            self.class(operand),
            self.operand(operand)
        )
    }

    /// The letter for the kind of register that holds it.
    fn class(&self, operand: Operand) -> char {
        match self.function.type_of(operand) {
            Type::F32 => 'f',
            Type::F64 => 'd',
            Type::I16 => 'h',
            Type::I32 => 'r',
            _ => 'l',
        }
    }

    fn assembly(&self, id: AssemblyId, instruction: &Instruction) -> String {
        let assembly = &self.context.module.assembly[id];
        let (tied, inputs) = instruction.operands.split_at(assembly.tied);
        let (mut starts, mut operands) = (String::new(), Vec::new());
        for (position, &result) in instruction.results.iter().enumerate() {
            let start = tied.get(position);
            starts.extend(start.map(|&it| format!("{result} = {}; ", self.operand(it))));
            operands.push(self.bind(start.map_or("=", |_| "+"), result.into()));
        }
        // An output may share its register with a plain input that is read later. NVRTC 12.0 has no `&` to
        // forbid that, so each input is a copy that counts as an output too.
        for (position, &input) in inputs.iter().enumerate() {
            starts += &format!("auto in{position} = {}; ", self.operand(input));
            operands.push(format!("\"+{}\"(in{position})", self.class(input)));
        }
        format!(
            "{{ {starts}asm{}({} : {} :{}); }}",
            ["", " volatile"][usize::from(instruction.op.effects().pinned)],
            quoted(&assembly.labelled(id)),
            operands.join(", "),
            ["", " : \"memory\""][usize::from(assembly.touches_memory)],
        )
    }
}

/// Cuts neighbouring values into the widest accesses that their alignment allows.
fn runs(
    address: &str,
    align: u64,
    ty: Type,
    mut values: &[String],
    access: fn(&str, &str, &[String]) -> String,
) -> Vec<String> {
    let (mut statements, mut offset) = (Vec::new(), 0u64);
    while !values.is_empty() {
        let widest = 1u64 << (align | offset | 16).trailing_zeros();
        let count = (widest / ty.bytes()).clamp(1, 1 << values.len().ilog2());
        let at = match offset {
            0 => address.into(),
            _ => format!("({address} + {offset})"),
        };
        let (run, rest) = values.split_at(count as usize);
        statements.push(access(&at, type_name(ty), run));
        (values, offset) = (rest, offset + count * ty.bytes());
    }
    statements
}

fn load(address: &str, ty: &str, results: &[String]) -> String {
    let each = results
        .iter()
        .enumerate()
        .map(|(i, it)| format!(" {it} = run.items[{i}];"));
    match results {
        [only] => format!("{only} = load(({ty}*){address});"),
        _ => format!(
            "{{ auto run = load_run<{ty}, {}>({address});{} }}",
            results.len(),
            String::from_iter(each)
        ),
    }
}

fn store(address: &str, ty: &str, values: &[String]) -> String {
    match values {
        [only] => format!("store(({ty}*){address}, {only});"),
        _ => format!("store_run({address}, {});", values.join(", ")),
    }
}
