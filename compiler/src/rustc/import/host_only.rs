//! The code that only the CPU runs: destructors while a panic unwinds, and formatting functions.
//!
//! None of it is translated, so it may use the heap or anything else that a GPU lacks. But the launch
//! has to hold the variables that it uses, and it must have no way to keep a view beyond the launch:
//! a static that can change, a thread-local or a thread. Its text is searched for those. It may make
//! indirect calls, so it includes every function whose address is taken and that no GPU calls.

use super::globals::demangle;
use super::{Importer, Key, Problem};
use crate::ir::*;
use crate::path::without_arguments;
use crate::rustc::llvm::{Global, Text, name};
use crate::scan::Scanner;
use std::collections::HashSet;

/// The crates whose own code is known to use no variable and to keep no view.
const HARMLESS: [&str; 7] = [
    "core",
    "alloc",
    "std",
    "std_detect",
    "__rustc",
    "half",
    "chevrons",
];
const WRITES_A_VARIABLE: &str = "\"/*chevrons variable 1";

/// A function's use of a symbol.
#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub by: FunctionId,
    pub symbol: Key<'a>,
    /// The node of its line.
    pub node: Option<&'a str>,
    pub is_unwinding: bool,
}

/// The first name of each path in the likes of `<a::B as c::D>::e`.
pub(super) fn crates_in(path: &str) -> impl Iterator<Item = &str> {
    let paths = path.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | ':'));
    (paths.filter_map(|it| Some(it.split_once("::")?.0))).filter(|it| !it.is_empty())
}

/// What a function of the standard library does that even the CPU must not.
fn forbidden(path: &str) -> Option<&'static str> {
    // The mangling `v0` has brackets around a method's type, and generic arguments at the end.
    let path = path.trim_start_matches('<');
    if path.starts_with("std::panicking::") && without_arguments(path).ends_with("::cleanup") {
        return Some("catch a panic");
    }
    (path.starts_with("std::thread::") && path.contains("spawn"))
        .then_some("use the host's threads")
}

impl<'a> Importer<'a> {
    /// The functions and globals that some lines of a text name.
    fn symbols_in(&mut self, text: usize, lines: &'a str) -> Vec<Key<'a>> {
        self.writes_any_variable |= lines.contains(WRITES_A_VARIABLE);
        let after = |(at, _): (usize, _)| name(&mut Scanner::new(&lines[at + 1..]));
        let symbols = lines.match_indices('@').map(after);
        Vec::from_iter(
            symbols
                .filter(|it| self.texts[text].has(it))
                .map(|it| (text, it)),
        )
    }

    /// Notes a line of a function that only unwinding leads to.
    pub(super) fn note_unwinding(&mut self, by: FunctionId, text: usize, line: &'a str) {
        for symbol in self.symbols_in(text, line) {
            self.mentions.push(Mention {
                by,
                symbol,
                node: Text::debug_node(line),
                is_unwinding: true,
            });
        }
    }

    /// Adds the variables of such code to the module, and gives a stand-in and its caller for each
    /// problem in it. `reached` has the functions that a GPU runs, each with its caller.
    pub(super) fn search_host_only(
        &mut self,
        reached: &[(FunctionId, FunctionId)],
    ) -> Vec<(FunctionId, FunctionId)> {
        let running = HashSet::<_>::from_iter(reached.iter().map(|it| it.0));
        let mut seen = HashSet::<_>::from_iter(running.iter().map(|&id| Symbol::Function(id)));
        let mut mentions = std::mem::take(&mut self.mentions);
        mentions.sort_by_key(|it| !it.is_unwinding);
        let mut found = Vec::new();
        for mention in mentions {
            let (by, (text, symbol)) = (mention.by, mention.symbol);
            let mut problems = Vec::new();
            let first = self.resolve((text, symbol), &mut problems);
            if !mention.is_unwinding {
                // The translation has judged its own calls and statics.
                let is_called = |id| self.calls.contains_key(&(by, id));
                if first.is_none() || matches!(first, Some(Symbol::Function(id)) if is_called(id)) {
                    continue;
                }
            }
            let mut pending = Vec::from_iter(first);
            while let Some(symbol) = pending.pop() {
                if seen.insert(symbol) {
                    pending.extend(self.named_by(symbol, &mut problems));
                }
            }
            // A small function that never returns has become part of its callers.
            let by = Some(by).filter(|it| running.contains(it));
            let by = by.unwrap_or(Module::KERNEL);
            for problem in problems {
                let stand_in = self.stand_in("", problem);
                (self.calls).extend(mention.node.map(|node| ((by, stand_in), (text, node))));
                found.push((stand_in, by));
            }
        }
        found
    }

    fn resolve(&mut self, (text, symbol): Key<'a>, problems: &mut Vec<Problem>) -> Option<Symbol> {
        // What the first text defines is the program's own, even if that is called `half` or `alloc`.
        let is_own = matches!(
            self.texts[0].global(symbol),
            Some(Ok(Global::Mutable(_) | Global::ThreadLocal))
        );
        let is_librarys = |path: String| path.contains("::") && is_harmless(&path) && !is_own;
        match self.address(text, symbol) {
            Ok(Operand::Address(symbol, _)) => return Some(symbol),
            Err(problem) if !is_librarys(demangle(symbol)) => problems.push(problem),
            _ => {}
        }
        None
    }

    /// What a constant points to, or a function's text names.
    fn named_by(&mut self, symbol: Symbol, problems: &mut Vec<Problem>) -> Vec<Symbol> {
        let id = match symbol {
            Symbol::Function(id) => id,
            Symbol::Data(id) => {
                return Vec::from_iter(self.module.data[id].pointers.iter().map(|it| it.1));
            }
            _ => return Vec::new(),
        };
        problems.extend(forbidden(self.path(id)).map(Problem::from));
        let (text, definition) = self.headers[&id];
        let Some(body) = definition.body else {
            let lacking = self.sources[id].origin.as_ref().err();
            problems.extend(lacking.filter(|_| !is_harmless(self.path(id))).cloned());
            return Vec::new();
        };
        let symbols = self.symbols_in(text, body).into_iter();
        Vec::from_iter(symbols.filter_map(|it| self.resolve(it, problems)))
    }
}

/// A function in C is of no crate. Only `unsafe` code can call it.
fn is_harmless(path: &str) -> bool {
    crates_in(path).all(|it| HARMLESS.contains(&it))
}
