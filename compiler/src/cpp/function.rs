//! Prints a function. Blocks are joined by `goto`, and each loop is also a `for`, which
//! `#pragma unroll` needs.

use super::data::members;
use super::support::line_directive;
use super::{Context, site, type_name};
use crate::ir::*;
use std::collections::HashMap;
use std::fmt::Write;

pub(super) struct Printer<'a> {
    pub context: &'a Context<'a>,
    pub function: &'a Function,
    pub id: FunctionId,
    flow: Flow,
    /// The blocks directly within each loop, or within none, and the headers of the loops there.
    members: HashMap<Option<usize>, Vec<BlockId>>,
    /// Whether each loop has a way out, and how it is to be unrolled.
    loops: Vec<(bool, Option<u128>)>,
    /// The line that the latest directive named.
    at: Option<LocationId>,
    depth: usize,
    code: String,
}

pub(super) fn print(context: &Context<'_>, id: FunctionId) -> String {
    let function = &context.module.functions[id];
    let flow = Flow::of(function);
    let (mut members, mut loops) = (
        HashMap::<_, Vec<_>>::new(),
        vec![(false, None); flow.loops.len()],
    );
    for &block in &flow.order {
        let inner = flow.innermost[block];
        members.entry(inner).or_default().push(block);
        let Some(inner) = inner else { continue };
        if flow.loops[inner].header == block {
            members
                .entry(flow.loops[inner].parent)
                .or_default()
                .push(block);
        }
        for to in function.blocks[block].successors() {
            let left = flow
                .loops_around(block)
                .take_while(|&it| flow.loops_around(to).all(|around| around != it));
            left.for_each(|it| loops[it].0 = true);
        }
        let mut instructions = function.blocks[block].instructions.iter();
        let hint = instructions.find(|it| it.op == Op::Intrinsic(Intrinsic::Unroll));
        loops[inner].1 = loops[inner]
            .1
            .or(hint.and_then(|it| it.operands[0].constant()));
    }
    // The ways to a panic come last, so that a check reads as `if (fails) goto ..`.
    let doomed = flow.doomed(function);
    (members.entry(None).or_default()).sort_by_key(|&block| doomed[block]);
    let mut printer = Printer {
        context,
        function,
        id,
        flow,
        members,
        loops,
        at: None,
        depth: 1,
        code: format!("\n{} {{\n", context.signature(id)),
    };
    printer.declare();
    if id == Module::KERNEL {
        (context.constants.late.iter()).for_each(|statement| printer.put(statement));
        let parameters = context.module.parameters.iter();
        for (id, _) in parameters.filter(|it| it.1.aligned && !context.has_16_bit_atomics) {
            let name = context.parameter_name(id);
            printer.put(&format!("__builtin_assume_aligned({name}, 16);"));
        }
    }
    // A call could make `ptxas` serialise every `wgmma`, so the panics share one inlined report.
    let is_shared = id == Module::KERNEL && context.takes_leave() && context.reports[id];
    let words = context.needs.panic_words.unwrap_or(0).max(2);
    let words = Vec::from_iter((0..words).map(|index| format!("word{index}")));
    if is_shared {
        printer.put(&format!("u32 site; u64 {} = 0;", words.join(" = 0, ")));
    }
    printer.region(None);
    if is_shared {
        printer.code += "panicked:;\n";
        printer.put(&format!("report(launch, site, {});", words.join(", ")));
    }
    printer.code + "}\n"
}

impl Printer<'_> {
    pub fn put(&mut self, line: &str) {
        _ = writeln!(self.code, "{:1$}{line}", "", 4 * self.depth.min(12));
    }

    /// A directive moves on with each line, so each statement has its own.
    fn locate(&mut self, at: Option<LocationId>) {
        let locations = &self.context.module.locations;
        let Some(place) = at.or(self.at).map(|at| &locations[at]) else {
            return;
        };
        match self
            .at
            .is_some_and(|last| locations[last].file == place.file)
        {
            true => _ = writeln!(self.code, "#line {}", place.line.max(1)),
            false => self.code += &line_directive(&place.file, place.line),
        }
        self.at = at.or(self.at);
    }

    /// A `goto` cannot pass a declaration, so all come first.
    fn declare(&mut self) {
        let function = self.function;
        for (id, slot) in function.slots.iter() {
            self.put(&format!(
                "struct {{ {} }} {id};",
                members(slot.size, slot.align)
            ));
        }
        let values = self
            .flow
            .order
            .iter()
            .flat_map(|&it| function.blocks[it].definitions());
        let values = Vec::from_iter(values.skip(function.blocks[Function::ENTRY].parameters.len()));
        for &ty in Type::ALL {
            let star = if ty == Type::Ptr { "*" } else { "" };
            let names = values.iter().filter(|&&it| function.types[it] == ty);
            for names in Vec::from_iter(names.map(|it| format!("{star}{it}"))).chunks(16) {
                self.put(&format!(
                    "{} {};",
                    type_name(ty).trim_end_matches('*'),
                    names.join(", ")
                ));
            }
        }
    }

    fn region(&mut self, within: Option<usize>) {
        let blocks = self.members.remove(&within).unwrap_or_default();
        for (position, &block) in blocks.iter().enumerate() {
            // A header's label is before its `for`.
            if position > 0 {
                _ = writeln!(self.code, "{block}:;");
            }
            match self.flow.innermost[block] {
                Some(inner) if Some(inner) != within => self.repeat(inner),
                _ => self.block(block, blocks.get(position + 1).copied()),
            }
        }
    }

    fn repeat(&mut self, position: usize) {
        let (ends, unroll) = self.loops[position];
        match unroll {
            Some(0) => self.put("#pragma unroll"),
            Some(count) => self.put(&format!("#pragma unroll {count}")),
            None => {}
        }
        // C++ may assume that a loop without effects ends.
        self.put(if ends {
            "for (;;) {"
        } else {
            "for (;; keep_running()) {"
        });
        self.depth += 1;
        let carried = &self.function.blocks[self.flow.loops[position].header].parameters;
        for value in carried
            .iter()
            .filter(|&&it| self.function.types[it] == Type::I128)
        {
            self.put(&format!("{value} = opaque_counter({value});"));
        }
        self.region(Some(position));
        _ = writeln!(self.code, "{}_again:;", self.flow.loops[position].header);
        self.depth -= 1;
        self.put("}");
    }

    fn block(&mut self, id: BlockId, next: Option<BlockId>) {
        let block = &self.function.blocks[id];
        for instruction in &block.instructions {
            for statement in self.statements(instruction) {
                self.locate(instruction.at);
                self.put(&statement);
            }
        }
        let end = self.terminator(id, &block.terminator, next);
        if !end.is_empty() {
            self.locate(block.terminator.at);
            self.put(&end);
        }
    }

    /// The statements that take an edge. There is no `goto` if it leads to `next`.
    fn edge(&self, from: BlockId, edge: &Edge, next: Option<BlockId>) -> String {
        let parameters = &self.function.blocks[edge.to].parameters;
        let pairs = parameters.iter().zip(&edge.arguments);
        let pairs = Vec::from_iter(pairs.filter(|(to, it)| it.value() != Some(**to)));
        // One parameter may get the old value of another.
        let is_changed = |it: &Operand| pairs.iter().any(|(to, _)| it.value() == Some(**to));
        let (mut saved, mut code) = (String::new(), String::new());
        for &(to, argument) in &pairs {
            let mut value = self.operand(*argument);
            if is_changed(argument) {
                _ = write!(saved, "auto next_{to} = {value}; ");
                value = format!("next_{to}");
            }
            _ = write!(code, "{to} = {value}; ");
        }
        if !saved.is_empty() {
            code = format!("{{ {saved}{code}}} ");
        }
        if self.flow.dominates(edge.to, from) {
            _ = write!(code, "goto {}_again;", edge.to);
        } else if Some(edge.to) != next {
            _ = write!(code, "goto {};", edge.to);
        }
        code.trim_end().into()
    }

    fn terminator(&self, from: BlockId, end: &Terminator, next: Option<BlockId>) -> String {
        let operands = Vec::from_iter(end.operands.iter().map(|&it| self.operand(it)));
        let edge = |index: usize, next| self.edge(from, &end.edges[index], next);
        let way_back = if self.function.results.is_empty() {
            "return;"
        } else {
            "return {};"
        };
        match &end.exit {
            Exit::Jump => edge(0, next),
            Exit::Branch => {
                let stays = usize::from(Some(end.edges[0].to) != next);
                let (not, test) = (["!", ""][stays], &operands[0]);
                let code = format!(
                    "if ({not}{test}) {{ {} }} {}",
                    edge(1 - stays, None),
                    edge(stays, next)
                );
                code.trim_end().into()
            }
            Exit::Switch(cases) => {
                let (ty, value) = (self.function.type_of(end.operands[0]), &operands[0]);
                let arms = String::from_iter(cases.iter().enumerate().map(|(index, &case)| {
                    let (case, go) = (self.operand(Operand::Constant(ty, case)), edge(index, None));
                    match ty {
                        Type::I128 => format!("if ({value} == {case}) {{ {go} }}\n"),
                        _ => format!("case {case}: {go}\n"),
                    }
                }));
                match ty {
                    Type::I128 => arms + &edge(cases.len(), next),
                    _ => format!("switch ({value}) {{\n{arms}}} {}", edge(cases.len(), next)),
                }
            }
            Exit::Return => match &operands[..] {
                [] => "return;".into(),
                [only] => format!("return {only};"),
                several => format!("return {{{}}};", several.join(", ")),
            },
            &Exit::Panic(message) if self.context.takes_leave() => {
                let site = site(self.context.module, message, end.at);
                if self.id == Module::KERNEL {
                    let set = |(index, word)| format!("word{index} = {word}; ");
                    let words = String::from_iter(operands.iter().enumerate().map(set));
                    return format!("site = {site}u; {words}goto panicked;");
                }
                let words = String::from_iter(operands.iter().map(|word| format!(", {word}")));
                let leave = self.context.departure().unwrap_or_default();
                format!(
                    "if (surely()) {{ report(launch, {site}u{words}); {leave}; end_thread(); }} {way_back}"
                )
            }
            &Exit::Panic(message) => {
                let name = if self.context.is_cooperative {
                    "leave_and_panic"
                } else {
                    "panic"
                };
                let site = site(self.context.module, message, end.at);
                let words = String::from_iter(operands.iter().map(|word| format!(", {word}")));
                match self.id {
                    Module::KERNEL => {
                        self.context.kept_stores() + &format!("{name}(launch, {site}u{words});")
                    }
                    _ => format!("if (surely()) {name}(launch, {site}u{words}); {way_back}"),
                }
            }
            // A call that never returns may come before it, and must not be deleted.
            Exit::Unreachable => way_back.into(),
        }
    }
}
