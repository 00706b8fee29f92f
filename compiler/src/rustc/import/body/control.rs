//! Blocks, and the edges between them. Phis become parameters.

use super::{Body, Step, flags, types};
use crate::ir::*;
use crate::rustc::llvm::{Ty, Val, name};
use crate::scan::Scanner;
use std::collections::HashMap;
use std::rc::Rc;

/// A phi's type, and its value for each predecessor.
type Phi<'a> = (Ty, HashMap<usize, Val<'a>>);

pub(super) struct Blocks<'a> {
    /// The position of each label.
    labels: HashMap<String, usize>,
    /// The instructions of each block that has not been reached.
    lines: Vec<Vec<&'a str>>,
    reached: HashMap<usize, (BlockId, Rc<[Phi<'a>]>)>,
    /// Those that have been reached, and not translated.
    pub pending: Vec<(BlockId, usize, Vec<&'a str>)>,
}

impl<'a> Blocks<'a> {
    /// `unnamed` is the number that the entry has if it has no label.
    pub fn split(body: &'a str, unnamed: usize) -> Blocks<'a> {
        let (mut labels, mut lines) = (HashMap::new(), Vec::<Vec<&str>>::new());
        let mut rest = body;
        while !rest.is_empty() {
            let mut end = rest.find('\n').unwrap_or(rest.len());
            let mut line = Scanner::new(&rest[..end]);
            // A switch's cases, and the edges of an `invoke`, are on lines of their own.
            let more = match line.peek() {
                "switch" => rest.find("\n  ]").map(|close| close + 1),
                _ => (rest[end..].trim_start().starts_with("to label ")).then_some(end + 1),
            };
            if let Some(last) = more {
                end = rest[last..].find('\n').map_or(rest.len(), |it| last + it);
            }
            if line.is_done() || line.peek() == "#" {
                // A comment, or a record for debuggers.
            } else if !rest.starts_with(' ') {
                labels.insert(name(&mut line).into(), lines.len());
                lines.push(Vec::new());
            } else if let Some(block) = lines.last_mut() {
                block.push(&rest[..end]);
            } else {
                labels.insert(unnamed.to_string(), 0);
                lines.push(vec![&rest[..end]]);
            }
            rest = rest.get(end + 1..).unwrap_or_default();
        }
        let entry = lines.first_mut().map(std::mem::take).unwrap_or_default();
        Blocks {
            labels,
            lines,
            reached: HashMap::new(),
            pending: vec![(Function::ENTRY, 0, entry)],
        }
    }

    /// The lines of the blocks that only unwinding leads to, once all others are translated.
    pub fn unreached(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().flatten().copied()
    }

    fn label(&self, line: &mut Scanner<'_>) -> crate::scan::Result<usize> {
        line.expect("%")?;
        line.read("a label", |it| {
            self.labels.get(it.trim_matches('"')).copied()
        })
    }
}

impl<'a> Body<'_, 'a> {
    /// `from` is the position of the block that `text` ends.
    pub(super) fn exit(&mut self, from: usize, text: &'a str) -> Step<()> {
        let line = &mut Scanner::new(text);
        let terminator = match line.token() {
            "br" if line.peek() == "label" => Terminator::jump(self.edge(from, line)?),
            "br" => {
                let condition = self.operand(line)?.only()?;
                Terminator::branch(condition, self.edge(from, line)?, self.edge(from, line)?)
            }
            "switch" => {
                let (value, default) = (self.operand(line)?.only()?, self.edge(from, line)?);
                let (mut cases, mut edges) = (Vec::new(), Vec::new());
                line.expect("[")?;
                while !line.eat("]") {
                    cases.push(
                        self.operand(line)?
                            .only()?
                            .constant()
                            .ok_or("a varying case")?,
                    );
                    edges.push(self.edge(from, line)?);
                }
                edges.push(default);
                Terminator::new(Exit::Switch(cases), vec![value], edges)
            }
            "ret" if line.peek() == "void" => Terminator::new(Exit::Return, vec![], vec![]),
            "ret" => Terminator::new(Exit::Return, self.operand(line)?.operands, vec![]),
            "unreachable" => Terminator::default(),
            other => return Err(format!("the instruction `{other}`").into()),
        };
        self.end(terminator);
        Ok(())
    }

    /// Nothing unwinds on a GPU, so only the first of its edges is taken.
    pub(super) fn after_invoke(&mut self, from: usize, mut line: Scanner<'a>) -> Step<()> {
        while !matches!(line.token(), "to" | "") {}
        let edge = self.edge(from, &mut line)?;
        self.end(Terminator::jump(edge));
        Ok(())
    }

    fn edge(&mut self, from: usize, line: &mut Scanner<'a>) -> Step<Edge> {
        line.eat(",");
        line.expect("label")?;
        let label = self.blocks.label(line)?;
        let (to, phis) = match self.blocks.reached.get(&label) {
            Some(known) => known.clone(),
            None => self.reach(label)?,
        };
        let mut arguments = Vec::new();
        for (ty, values) in &*phis {
            let value = values.get(&from).ok_or("a phi that lacks an edge")?;
            arguments.extend(self.evaluate(ty.clone(), value)?.operands);
        }
        Ok(Edge { to, arguments })
    }

    fn reach(&mut self, label: usize) -> Step<(BlockId, Rc<[Phi<'a>]>)> {
        let (block, mut phis) = (self.function.add_block(&[]), Vec::new());
        for text in &self.blocks.lines[label] {
            let line = &mut Scanner::new(text);
            let result = line.eat("%").then(|| name(line));
            let Some(result) = result.filter(|_| line.eat("=") && line.eat("phi")) else {
                break;
            };
            flags(line);
            let (ty, mut values) = (self.text.ty(line)?, HashMap::new());
            while line.eat("[") {
                let value = self.text.value(line, &ty)?;
                line.expect(",")?;
                values.insert(self.blocks.label(line)?, value);
                line.expect("]")?;
                line.eat(",");
            }
            let parameters = types(&ty.lanes()?).into_iter();
            let parameters = Vec::from_iter(parameters.map(|ty| self.function.types.push(ty)));
            (self.locals).insert(result, parameters.iter().map(|&it| it.into()).collect());
            self.function.blocks[block].parameters.extend(parameters);
            phis.push((ty, values));
        }
        let lines = std::mem::take(&mut self.blocks.lines[label]);
        self.blocks.pending.push((block, label, lines));
        let reached = self.blocks.reached.entry(label);
        Ok(reached.or_insert((block, phis.into())).clone())
    }
}
