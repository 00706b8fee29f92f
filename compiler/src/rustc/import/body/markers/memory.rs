//! The markers of shared arrays and of variables.

use super::super::calls::Argument;
use super::super::{Body, Step, refuse};
use crate::ir::*;
use crate::scan::Scanner;

impl<'a> Body<'_, 'a> {
    /// `written` starts with the text of the arguments.
    pub(super) fn shared(
        &mut self,
        words: &mut Scanner<'_>,
        arguments: &[Argument<'a>],
        written: &'a str,
    ) -> Step<Symbol> {
        let (align, zeroed) = (words.number()?, words.number::<u8>()? != 0);
        let numbers: Option<Vec<_>> = arguments.iter().map(super::number).collect();
        let (size, role) = match (numbers.as_deref(), words.token()) {
            (Some([_, _]), "dynamic") => (None, Role::Plain),
            (Some(&[_, _, size]), "tiles") => (Some(size), Role::Tiles),
            (Some(&[_, _, size, count]), "barriers") => (Some(size), Role::Barriers(count)),
            (Some(&[_, _, size, stages, producer, first, end, multicast_bytes]), "pipeline") => {
                let consumers = [first, end];
                (
                    Some(size),
                    Role::Pipeline(Pipeline {
                        stages,
                        producer,
                        consumers,
                        multicast_bytes,
                    }),
                )
            }
            (Some(&[_, _, size]), _) => (Some(size), Role::Plain),
            _ => return Err("shared memory that has no place".into()),
        };
        let site = written.split(')').next().unwrap_or(written);
        let importer = &mut *self.importer;
        if let Some(&known) = importer.sites.get(site) {
            return Ok(known);
        }
        if size.is_none() && importer.module.shared.values().any(|it| it.size.is_none()) {
            return refuse(
                "have more than one `shared![T]` that the launch sizes; take one and split it \
                 with `slice`, or take `shared![u8]` and use `split_as`",
            );
        }
        let shared = Shared {
            size,
            align,
            zeroed,
            role,
        };
        let symbol = Symbol::Shared(importer.module.shared.push(shared));
        importer.sites.insert(site, symbol);
        Ok(symbol)
    }

    pub(super) fn use_variable(&mut self, address: Operand, written: bool) -> Step<Vec<Operand>> {
        let is_known = match address {
            Operand::Address(Symbol::Variable(id), _) => {
                self.importer.module.variables[id].written |= written;
                true
            }
            Operand::Address(Symbol::Slot(_) | Symbol::Data(_), _) => {
                return refuse("use a device variable that is not a `#[device] static`");
            }
            Operand::Address(Symbol::Parameter(_), _) => false,
            _ => {
                self.importer.writes_any_variable |= written;
                false
            }
        };
        Ok(vec![Operand::integer(Type::I32, u8::from(is_known))])
    }
}
