//! What each global symbol stands for: a function, constant bytes, or a reason to refuse.

use super::host_only::crates_in;
use super::{Importer, Key, Problem, Source, body};
use crate::ir::*;
use crate::rustc::llvm::{Global, Text, Ty, Val};
use crate::rustc::{MARKED_STATIC, VARIABLE};

const STANDARD: [&str; 3] = ["core", "alloc", "std"];

/// The most bytes of one constant.
const LARGEST: u64 = 1 << 30;

/// The Rust path of a symbol, without hashes.
pub(super) fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

/// What is wrong with calling this, even if there is code for it.
fn forbidden(path: &str) -> Option<&'static str> {
    let mut parts = path.trim_start_matches('<').split("::");
    Some(match (parts.next()?, parts.next()?) {
        ("__rustc", _) | ("alloc", "alloc" | "raw_vec") | ("std", "alloc") => "use the heap",
        ("std", "io" | "fs" | "net") => "do input or output",
        ("std", "thread") => "use the host's threads",
        ("std", "env" | "os" | "process" | "rt" | "sys" | "time") => "use the operating system",
        _ => return None,
    })
}

fn missing(what: String, symbol: &str) -> Problem {
    Problem {
        what: format!("{what}, for which rustc has no code"),
        missing: Some(symbol.into()),
    }
}

impl<'a> Importer<'a> {
    /// The text that defines a symbol, or else `text`.
    fn home(&self, text: usize, symbol: &'a str) -> Key<'a> {
        let defines = |&text: &usize| match self.texts[text].functions.get(symbol) {
            Some(function) => function.body.is_some(),
            None => !matches!(
                self.texts[text].global(symbol),
                None | Some(Ok(Global::Elsewhere))
            ),
        };
        let mut texts = [text].into_iter().chain(0..self.texts.len());
        (texts.find(defines).unwrap_or(text), symbol)
    }

    /// The address of a symbol that one of the texts names.
    pub(super) fn address(&mut self, text: usize, symbol: &'a str) -> Result<Operand, Problem> {
        if let Some(known) = self.globals.get(&(text, symbol)) {
            return known.clone();
        }
        // An alias can be made to lead back to itself.
        (self.globals).insert((text, symbol), Err("read a circular alias".into()));
        let found = match self.home(text, symbol) {
            (home, _) if home != text => self.address(home, symbol),
            _ if self.texts[text].functions.contains_key(symbol) => {
                let id = self.function(text, symbol);
                Ok(Operand::Address(Symbol::Function(id), 0))
            }
            _ => self.variable(text, symbol),
        };
        self.globals.insert((text, symbol), found.clone());
        found
    }

    pub(super) fn function(&mut self, text: usize, symbol: &'a str) -> FunctionId {
        let (definition, path) = (self.texts[text].functions[symbol], demangle(symbol));
        let home = Text::debug_node(definition.header).map(|it| self.texts[text].home(it));
        let is_disguised =
            path.starts_with('<') && home.is_some_and(|[it, _]| !STANDARD.contains(&&*it));
        // Only its definition can show where such a method was written.
        let may_be_disguised = definition.body.is_none()
            && path.starts_with('<')
            && crates_in(&path).any(|it| !STANDARD.contains(&it));
        let problem = match forbidden(&path).filter(|_| !is_disguised && !may_be_disguised) {
            Some(what) => Some(Problem::from(what)),
            None if definition.body.is_none() => Some(missing(format!("call `{path}`"), symbol)),
            None => None,
        };
        let id = self.stand_in(&path, "".into());
        self.sources[id] = Source {
            origin: problem.map_or(Ok((text, definition)), Err),
            never_returns: self.texts[text].has_attribute(definition, "noreturn"),
            is_disguised,
            raw: None,
        };
        self.headers.insert(id, (text, definition));
        id
    }

    /// The types of a function's parameters and results.
    pub(super) fn signature(&self, id: FunctionId) -> Option<(Vec<Type>, Vec<Type>)> {
        let &(text, definition) = self.headers.get(&id)?;
        let header = body::Header::parse(&self.texts[text], definition).ok()?;
        let parameters = header.parameters.iter().flat_map(|it| it.1.iter().copied());
        Some((parameters.collect(), header.results))
    }

    fn variable(&mut self, text: usize, symbol: &'a str) -> Result<Operand, Problem> {
        let path = demangle(symbol);
        let global = self.texts[text].global(symbol);
        let global = global.unwrap_or(Ok(Global::Elsewhere));
        let global = global.map_err(body::unread)?;
        if let Some(data) = self.detected(&path, &global) {
            let id = self.module.data.push(data);
            return Ok(Operand::Address(Symbol::Data(id), 0));
        }
        // Another crate's static is only declared, which does not say whether it can change.
        let is_variable = match global {
            Global::Mutable(_) => symbol.starts_with(MARKED_STATIC),
            Global::Elsewhere => symbol.starts_with(VARIABLE),
            _ => false,
        };
        if is_variable {
            let name = symbol.into();
            let id = self.module.variables.push(Variable {
                name,
                ..Variable::default()
            });
            return Ok(Operand::Address(Symbol::Variable(id), 0));
        }
        match global {
            Global::Mutable(_) => Err(format!(
                "use the static `{path}`, which can change; make it a `#[device]` static"
            ))?,
            Global::ThreadLocal => {
                let path = path.split("::{").next().unwrap_or(&path);
                Err(format!("use the thread-local `{path}`"))?
            }
            Global::Elsewhere => Err(missing(format!("use the static `{path}`"), symbol)),
            Global::Alias(Val::Global(target, 0)) => self.address(text, target),
            Global::Constant(ty, value, align) if ty.size() <= LARGEST => {
                let id = self.module.data.push(Data {
                    align,
                    ..Data::default()
                });
                let address = Operand::Address(Symbol::Data(id), 0);
                // It may point to itself.
                self.globals.insert((text, symbol), Ok(address));
                self.unfilled.push((id, text, ty, value));
                if !self.is_filling {
                    self.fill_all(id)?;
                }
                Ok(address)
            }
            Global::Alias(_) | Global::Constant(..) => Err(format!("use the static `{path}`"))?,
        }
    }

    /// Fills a constant and all that it leads to. That may be a long list, so it does not recurse.
    fn fill_all(&mut self, first: DataId) -> Result<(), Problem> {
        let mut filled = Ok(());
        self.is_filling = true;
        while filled.is_ok()
            && let Some((id, text, ty, value)) = self.unfilled.pop()
        {
            let mut data = std::mem::take(&mut self.module.data[id]);
            data.bytes = vec![0; ty.size() as usize];
            filled = self.fill(text, &mut data, 0, &ty, &value);
            self.module.data[id] = data;
        }
        self.is_filling = false;
        if filled.is_err() {
            // Any of them may lead to the problem, so each is read afresh if it is named again.
            self.unfilled.clear();
            self.globals.retain(
                |_, it| !matches!(it, Ok(Operand::Address(Symbol::Data(id), _)) if *id >= first),
            );
        }
        filled
    }

    fn fill(
        &mut self,
        text: usize,
        data: &mut Data,
        at: u64,
        ty: &Ty,
        value: &Val<'a>,
    ) -> Result<(), Problem> {
        let room = &mut data.bytes[at as usize..][..ty.size() as usize];
        let mut copy = |bytes: &[u8]| room.iter_mut().zip(bytes).for_each(|(to, it)| *to = *it);
        match value {
            Val::Zero => {}
            Val::Bits(bits) => copy(&bits.to_le_bytes()),
            Val::Bytes(bytes) => copy(bytes),
            Val::Parts(parts) => {
                for ((offset, ty), part) in ty.parts().zip(parts) {
                    self.fill(text, data, at + offset, ty, part)?;
                }
            }
            Val::Splat(part) => {
                for (offset, ty) in ty.parts() {
                    self.fill(text, data, at + offset, ty, part)?;
                }
            }
            &Val::Global(symbol, offset) if at.is_multiple_of(8) && ty.size() == 8 => {
                match self.address(text, symbol)? {
                    Operand::Address(Symbol::Variable(_), _) => Err(
                        "reach a `#[device]` static through a constant; name the static itself",
                    )?,
                    Operand::Address(symbol, start) => {
                        data.pointers.push((at, symbol, start.wrapping_add(offset)));
                    }
                    _ => {}
                }
            }
            Val::Global(..) | Val::Binary(..) | Val::Local(_) => {
                Err("use a constant that has a packed pointer")?
            }
        }
        Ok(())
    }
}
