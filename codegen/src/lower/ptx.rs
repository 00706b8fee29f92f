//! `ptx!`, as a call of a function that holds the instructions.

use super::Result;
use super::body::Body;
use super::place::Access;
use crate::assembly::{Assembly, Register};
use crate::ir::{Callee, Expr, ExprKind};
use crate::syntax::{self, Operand};
use crate::types::{Int, Type};

impl Body<'_, '_> {
    pub fn ptx(&mut self, ptx: &syntax::Ptx) -> Result<Expr> {
        let writes = |index: &usize| matches!(ptx.operands[*index], Operand::Register(_, true, _));
        // C++ numbers the outputs first.
        let (outputs, others): (Vec<_>, Vec<_>) = (0..ptx.operands.len()).partition(writes);
        let mut texts = vec![String::new(); ptx.operands.len()];
        let (mut registers, mut arguments, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for index in outputs.into_iter().chain(others) {
            let (reads, writes, variable) = match &ptx.operands[index] {
                Operand::Register(reads, writes, variable) => (*reads, *writes, variable),
                Operand::Constant(value) => {
                    texts[index] = self.located(value.at, |this| this.immediate(value))?;
                    continue;
                }
            };
            let place = self.place(variable, Access::of(writes))?;
            let ty = match self.types().layout(place.ty).size {
                _ if self.types().is_primitive(place.ty) => place.ty,
                bytes => self.types().int(Int::new(8 * bytes as u32, false)),
            };
            let mut argument = match reads {
                true if ty == place.ty => place.clone(),
                true => self.transmute(place.clone(), ty)?,
                false => Expr::new(ty, ExprKind::Scalar(0)),
            };
            if writes {
                let register = self.variable(argument);
                argument = self.borrow(register.clone(), true)?;
                results.push((place, register));
            }
            texts[index] = format!("%{}", registers.len());
            registers.push(Register { ty, reads, writes });
            arguments.push(argument);
        }

        let mut template = String::new();
        for (text, operand) in &ptx.template {
            // After an operand, a digit would be taken for part of its number.
            let apart = !template.is_empty() && text.starts_with(|c: char| c.is_ascii_digit());
            let after_register = template.trim_end_matches(char::is_numeric).ends_with('%');
            template.extend((apart && after_register).then_some(' '));
            template += &text.replace('%', "%%");
            template += operand.map_or("", |index| &texts[index]);
        }
        self.waits |= !ptx.pure;
        let module = &mut self.cx.module;
        let callee = Callee::Support(Assembly::name(module.assembly.len()), None);
        // The CPU's version may stand for a barrier or a shuffle, and call ours.
        module.waits |= ptx.on_cpu && !ptx.pure;
        module.warp_barriers |= ptx.on_cpu && !ptx.pure;
        module.assembly.push(Assembly {
            at: self.at,
            template,
            registers,
            pure: ptx.pure,
            touches_memory: !ptx.nomem,
            on_cpu: ptx.on_cpu,
        });
        let nothing = self.types().unit();
        let nothing = self.effect(callee, nothing, arguments);
        for (place, mut value) in results {
            if value.ty != place.ty {
                value = self.transmute(value, place.ty)?;
            }
            self.assign(place, value);
        }
        Ok(nothing)
    }

    /// A constant as PTX writes it.
    fn immediate(&mut self, value: &syntax::Expr) -> Result<String> {
        let value = self.value(value)?;
        Ok(match (self.kind(value.ty), value.scalar()) {
            (Type::Int(int), Some(bits)) if int.bits <= 64 => int.extend(bits).to_string(),
            (Type::Float(float), Some(bits)) if float.bytes() == 4 => format!("0f{bits:08X}"),
            (Type::Float(_), Some(bits)) => format!("0d{bits:016X}"),
            _ => {
                return self.refuse(format!(
                    "a `const` operand is a number of up to 64 bits, and not a `{}`",
                    self.name(value.ty)
                ));
            }
        })
    }
}
