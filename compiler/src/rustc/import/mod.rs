//! Turns the kernels in LLVM's text into modules.
//!
//! A function is translated when something first reaches it. What cannot be translated becomes a
//! call of a function that stands for the reason, so the kernel is refused only if that call is
//! still there once constants have been folded and panics decoded.

mod body;
mod detection;
mod globals;
mod host_only;
mod refusal;
mod sort;

pub use refusal::{Call, Refusal};

use super::llvm::{Definition, Text, Ty, Val};
use super::panics;
use crate::ir::*;
use crate::passes::{inline, prune, simplify::simplify};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// A function with this in it is a kernel's entry.
const KERNEL_MARKER: &str = "\"/*chevrons kernel ";
/// The instructions of a function that never returns and is inlined, so that its panic can be read.
const SMALL: usize = 200;

/// One instantiation of a kernel.
#[derive(Debug)]
pub struct Kernel {
    /// The operands of its marker: the bits of a `TypeId` that the real build can work out too.
    pub id: u128,
    /// Its translation.
    pub module: Result<Module, Refusal>,
}

impl Kernel {
    /// The symbols for want of which it is refused.
    pub(super) fn missing(&self) -> &[String] {
        self.module.as_ref().err().map_or(&[], |it| &it.missing)
    }
}

/// Translates each kernel of the first text, in the order of their symbols. The other texts
/// define what the first only declares.
pub fn import(texts: &[&str]) -> Vec<Kernel> {
    import_again(texts, Vec::new())
}

/// The same, given an `earlier` result for the same first text. Only the kernels that lacked
/// definitions then are translated.
pub(super) fn import_again(texts: &[&str], earlier: Vec<Kernel>) -> Vec<Kernel> {
    let texts = Vec::from_iter(texts.iter().map(|text| Text::index(text)));
    let functions = texts.iter().take(1).flat_map(|text| &text.functions);
    let entries = functions.filter(|(_, it)| it.body.is_some_and(|it| it.contains(KERNEL_MARKER)));
    let mut symbols = Vec::from_iter(entries.map(|(&symbol, _)| symbol));
    symbols.sort();
    let kernel = |symbol| {
        let mut importer = Importer {
            texts: &texts,
            ..Importer::default()
        };
        importer.function(0, symbol);
        let module = importer.complete();
        let id = importer.id;
        Kernel { id, module }
    };
    let is_settled = |it: &Kernel| it.missing().is_empty();
    let mut earlier = earlier.into_iter();
    let settled = |symbol| (earlier.next().filter(is_settled)).unwrap_or_else(|| kernel(symbol));
    symbols.into_iter().map(settled).collect()
}

/// A symbol, and the position of the text that has it.
type Key<'a> = (usize, &'a str);

#[derive(Default)]
pub(super) struct Importer<'a> {
    texts: &'a [Text<'a>],
    pub module: Module,
    id: u128,
    sources: Table<FunctionId, Source<'a>>,
    globals: HashMap<Key<'a>, Result<Operand, Problem>>,
    /// The first line of each function that has one.
    headers: HashMap<FunctionId, (usize, Definition<'a>)>,
    /// The constants that have an address and no bytes yet, each with the position of its text.
    unfilled: Vec<(DataId, usize, Ty, Val<'a>)>,
    is_filling: bool,
    /// The kernel's parameters, by position.
    parameters: HashMap<usize, Parameter>,
    /// Whether it writes a variable, and it is not known which.
    writes_any_variable: bool,
    /// The shared array of each place.
    sites: HashMap<&'a str, Symbol>,
    locations: HashMap<Location, LocationId>,
    /// The location of each node of a line table.
    lines: HashMap<Key<'a>, Option<LocationId>>,
    messages: HashMap<Message, MessageId>,
    /// The node of the first call from one function to another.
    calls: HashMap<(FunctionId, FunctionId), Key<'a>>,
    mentions: Vec<host_only::Mention<'a>>,
}

/// What is behind a function of the module.
struct Source<'a> {
    origin: Result<(usize, Definition<'a>), Problem>,
    never_returns: bool,
    /// Whether it is a method from outside the standard library, whose path may still start with a type of that.
    is_disguised: bool,
    /// Its translation, in which panics are still calls. It is empty while that is being made.
    raw: Option<Rc<Function>>,
}

/// Why something cannot be translated.
#[derive(Clone)]
pub(super) struct Problem {
    /// What a kernel cannot do.
    what: String,
    /// The symbol whose definition would solve it.
    missing: Option<String>,
}

impl<T: Into<String>> From<T> for Problem {
    fn from(what: T) -> Problem {
        let (what, missing) = (what.into(), None);
        Problem { what, missing }
    }
}

impl Importer<'_> {
    pub fn location(&mut self, location: Location) -> LocationId {
        let entry = self.locations.entry(location);
        *entry.or_insert_with_key(|it| self.module.locations.push(it.clone()))
    }

    pub fn message(&mut self, message: Message) -> MessageId {
        let entry = self.messages.entry(message);
        *entry.or_insert_with_key(|it| self.module.messages.push(it.clone()))
    }

    /// A function with no body, which has this path. To call it is a problem.
    pub fn stand_in(&mut self, path: &str, problem: Problem) -> FunctionId {
        self.sources.push(Source {
            origin: Err(problem),
            never_returns: false,
            is_disguised: false,
            raw: None,
        });
        self.module.functions.push(Function {
            name: path.into(),
            ..Function::default()
        })
    }

    /// Gives a stand-in the problem of another function.
    pub fn blame(&mut self, stand_in: FunctionId, cause: FunctionId) {
        if let Err(problem) = &self.sources[cause].origin {
            self.sources[stand_in].origin = Err(problem.clone());
        }
    }

    pub fn path(&self, id: FunctionId) -> &str {
        &self.module.functions[id].name
    }

    pub fn is_disguised(&self, id: FunctionId) -> bool {
        self.sources[id].is_disguised
    }

    pub fn never_returns(&self, id: FunctionId) -> bool {
        self.sources[id].never_returns
    }

    /// The body of a function, in which panics are still calls.
    pub fn raw(&mut self, id: FunctionId) -> Option<Rc<Function>> {
        if self.sources[id].raw.is_none() {
            let (text, definition) = self.sources[id].origin.clone().ok()?;
            self.sources[id].raw = Some(Rc::default());
            match body::translate(self, id, text, definition) {
                Ok(function) => {
                    let replacement = self.sort_in_windows(&function, text, definition);
                    let function = self.tidy(replacement.unwrap_or(function));
                    self.sources[id].raw = Some(function.into());
                }
                Err(problem) => self.sources[id].origin = Err(problem),
            }
        }
        (self.sources[id].raw.clone()).filter(|function| !function.blocks.is_empty())
    }

    /// Inlines the likes of `assert_failed`, which get the parts of a panic from their callers.
    fn tidy(&mut self, mut function: Function) -> Function {
        simplify(&mut function, &self.module.data);
        let mut bodies = HashMap::new();
        for callee in function.callees() {
            if self.never_returns(callee)
                && !panics::is_panic(self, callee)
                && let Some(body) = self.raw(callee)
                && body.instructions().count() <= SMALL
            {
                bodies.insert(callee, body);
            }
        }
        if !bodies.is_empty() {
            inline::inline_calls(&mut function, |callee| bodies.get(&callee).map(|it| &**it));
            simplify(&mut function, &self.module.data);
        }
        function
    }

    /// Translates all that the kernel reaches.
    fn complete(&mut self) -> Result<Module, Refusal> {
        // Each function that is reached, with the one that first calls it.
        let mut reached = vec![(Module::KERNEL, Module::KERNEL)];
        let (mut seen, mut next) = (HashSet::from([Module::KERNEL]), 0);
        while let Some(&(id, _)) = reached.get(next) {
            if let Some(raw) = self.raw(id) {
                let mut function = Function::clone(&raw);
                panics::decode(self, &mut function);
                simplify(&mut function, &self.module.data);
                let callees = function.callees().filter(|&callee| seen.insert(callee));
                reached.extend(callees.map(|callee| (callee, id)));
                self.module.functions[id] = function;
            }
            next += 1;
            if next == reached.len() {
                let targets = self.indirect_targets(&reached).into_iter();
                reached.extend(targets.filter(|&(target, _)| seen.insert(target)));
            }
        }
        reached.extend(self.search_host_only(&reached));
        self.refusal(&reached).map_or_else(|| self.finish(), Err)
    }

    /// The functions whose addresses are in use and that fit an indirect call, each with its caller.
    fn indirect_targets(
        &self,
        reached: &[(FunctionId, FunctionId)],
    ) -> Vec<(FunctionId, FunctionId)> {
        let mut callers = HashMap::new();
        for &(id, _) in reached {
            let function = &self.module.functions[id];
            for call in (function.instructions()).filter(|it| it.op == Op::CallIndirect) {
                let parameters = function.types_of(&call.operands[1..]);
                (callers.entry((parameters, function.types_of(&call.results)))).or_insert(id);
            }
        }
        let taken = prune::addressed(&self.module, reached.iter().map(|it| it.0)).functions;
        let fitting = |id| Some((id, *callers.get(&self.signature(id)?)?));
        taken
            .ids()
            .filter(|&id| taken[id])
            .flat_map(fitting)
            .collect()
    }

    fn finish(&mut self) -> Result<Module, Refusal> {
        let mut module = std::mem::take(&mut self.module);
        for position in 0..self.parameters.len() {
            let parameter = self.parameters.remove(&position);
            let skipped = || Refusal::plain(format!("parameter {position} has no marker"));
            module.parameters.push(parameter.ok_or_else(skipped)?);
        }
        (module.variables.values_mut()).for_each(|it| it.written |= self.writes_any_variable);
        let broken = |why| Refusal::plain(format!("chevrons has misread rustc's output: {why}"));
        prune::run(&mut module);
        verify(&module).map_err(broken).map(|()| module)
    }
}
