//! Translates one function, straight from its lines.

mod arithmetic;
mod build;
mod calls;
mod control;
mod half;
mod host;
mod intrinsics;
mod lanes;
mod lifetimes;
mod markers;
mod memory;
mod wide;
mod wrapping;
mod x86;

use super::host_only::Mention;
use super::{Importer, Problem, detection};
use crate::ir::*;
use crate::rustc::llvm::{Definition, Lane, Text, Ty, Val, name};
use crate::scan::Scanner;
use std::collections::{HashMap, HashSet};

type Result<T> = std::result::Result<T, Problem>;

/// The problem of text that the reader does not know.
pub(super) fn unread(what: String) -> Problem {
    format!("use this code, whose LLVM IR is not supported: {what}").into()
}

/// An error of the reader, or a problem that is already in the user's terms.
enum Stop {
    Unread(String),
    Problem(Problem),
}

type Step<T> = std::result::Result<T, Stop>;

impl<T: Into<String>> From<T> for Stop {
    fn from(what: T) -> Stop {
        Stop::Unread(what.into())
    }
}

fn refuse<T>(what: impl Into<Problem>) -> Step<T> {
    Err(Stop::Problem(what.into()))
}

/// A value of LLVM's: its type, and an operand for each of its lanes.
#[derive(Clone)]
struct Typed {
    ty: Ty,
    lanes: Vec<Lane>,
    operands: Vec<Operand>,
}

impl Typed {
    fn only(&self) -> Step<Operand> {
        match self.operands[..] {
            [only] => Ok(only),
            _ => Err("a vector where a scalar was expected".into()),
        }
    }

    fn each(&self) -> impl Iterator<Item = (Lane, Operand)> {
        self.lanes
            .iter()
            .copied()
            .zip(self.operands.iter().copied())
    }
}

fn types(lanes: &[Lane]) -> Vec<Type> {
    lanes.iter().map(|lane| lane.ty).collect()
}

/// Skips the flags and attributes before a type, and gives them.
fn flags<'a>(line: &mut Scanner<'a>) -> Vec<&'a str> {
    let mut flags = Vec::new();
    while !line.is_done() && !Text::starts_type(line.peek()) {
        flags.push(line.token());
        line.skip_group();
    }
    flags
}

pub(super) struct Header<'a> {
    /// The name and the lanes of each.
    pub parameters: Vec<(&'a str, Vec<Type>)>,
    pub results: Vec<Type>,
}

impl<'a> Header<'a> {
    pub fn parse(text: &Text<'a>, definition: Definition<'a>) -> crate::scan::Result<Header<'a>> {
        let mut line = Scanner::new(definition.header);
        flags(&mut line);
        let results = types(&text.ty(&mut line)?.lanes()?);
        line.expect("@")?;
        name(&mut line);
        line.expect("(")?;
        let parameters = line.list(")", |line| {
            let (lanes, mut label) = (types(&text.ty(line)?.lanes()?), "");
            while !matches!(line.peek(), "," | ")" | "") {
                if line.token() == "%" {
                    label = name(line);
                }
                line.skip_group();
            }
            Ok((label, lanes))
        })?;
        Ok(Header {
            parameters,
            results,
        })
    }
}

struct Body<'i, 'a> {
    importer: &'i mut Importer<'a>,
    id: FunctionId,
    /// The position of the text that has the function, and that text.
    home: usize,
    text: &'a Text<'a>,
    function: Function,
    locals: HashMap<&'a str, Vec<Operand>>,
    blocks: control::Blocks<'a>,
    /// The results of the offsets that may leave their objects.
    wrapping: HashSet<Value>,
    lifetimes: lifetimes::Lifetimes,
    chains: markers::Chains,
    /// Where instructions go, and the line that they are for.
    block: BlockId,
    at: Option<LocationId>,
    node: Option<&'a str>,
}

pub(super) fn translate<'a>(
    importer: &mut Importer<'a>,
    id: FunctionId,
    home: usize,
    definition: Definition<'a>,
) -> Result<Function> {
    let text = &importer.texts[home];
    let header = Header::parse(text, definition).map_err(unread)?;
    let mut function = Function {
        name: importer.path(id).into(),
        results: header.results,
        // The nested build gave `half`'s functions the attribute.
        never_inline: text.has_attribute(definition, "noinline")
            && !crate::rustc::half::is_kept(importer.path(id)),
        ..Function::default()
    };
    let all = Vec::from_iter(header.parameters.iter().flat_map(|it| it.1.iter().copied()));
    let block = function.add_block(&all);
    let mut values = function.blocks[block]
        .parameters
        .iter()
        .map(|&it| it.into());
    let local = |(label, lanes): &(&'a str, Vec<Type>)| {
        (*label, values.by_ref().take(lanes.len()).collect())
    };
    let locals: HashMap<_, _> = header.parameters.iter().map(local).collect();
    // An entry with no label has the first number that no parameter took.
    let unnamed = locals.keys().filter(|it| it.parse::<u32>().is_ok()).count();
    let mut body = Body {
        blocks: control::Blocks::split(definition.body.unwrap_or_default(), unnamed),
        importer,
        id,
        home,
        text,
        function,
        locals,
        wrapping: HashSet::new(),
        lifetimes: Default::default(),
        chains: Default::default(),
        block,
        at: None,
        node: None,
    };
    if let Some(op) = detection::native(&body.function.name) {
        let parameters = body.function.blocks[block].parameters.iter();
        let operands = Vec::from_iter(parameters.map(|&it| it.into()));
        let results = body.emit(Op::Intrinsic(op), &operands, &body.function.results.clone());
        body.end(Terminator::new(Exit::Return, results, Vec::new()));
        return Ok(body.function);
    }
    // A block is begun only once an edge reaches it, so all that dominate it are done.
    while let Some((block, label, lines)) = body.blocks.pending.pop() {
        body.block = block;
        if let Err(stop) = lines.iter().try_for_each(|line| body.line(label, line)) {
            body.give_up(stop);
        }
    }
    for line in body.blocks.unreached() {
        body.importer.note_unwinding(id, home, line);
    }
    wrapping::lower(&mut body.function, &body.wrapping);
    body.lifetimes.share_slots(&mut body.function);
    Ok(body.function)
}

impl<'a> Body<'_, 'a> {
    fn line(&mut self, label: usize, text: &'a str) -> Step<()> {
        self.node = Text::debug_node(text);
        self.at = self.node.and_then(|node| self.locate(node));
        let mut line = Scanner::new(text);
        let result = line.eat("%").then(|| name(&mut line));
        line.eat("=");
        let operands = match line.token() {
            "phi" => return Ok(()),
            "br" | "switch" | "ret" | "unreachable" | "resume" => return self.exit(label, text),
            "tail" | "musttail" | "notail" | "call" => self.call(&mut line)?,
            "invoke" => {
                let results = self.call(&mut line)?;
                self.locals.extend(result.map(|name| (name, results)));
                return self.after_invoke(label, line);
            }
            opcode => self.instruction(opcode, &mut line)?,
        };
        self.locals.extend(result.map(|name| (name, operands)));
        Ok(())
    }

    fn instruction(&mut self, opcode: &str, line: &mut Scanner<'a>) -> Step<Vec<Operand>> {
        match opcode {
            "alloca" => self.alloca(line),
            "load" => self.load(line),
            "store" => self.store(line),
            "getelementptr" => self.element_address(line),
            "atomicrmw" => self.read_modify_write(line),
            "cmpxchg" => self.compare_exchange(line),
            "fence" => self.fence(line),
            "icmp" | "fcmp" => self.comparison(opcode == "fcmp", line),
            "select" => self.selection(line),
            "freeze" => Ok(self.operand(line)?.operands),
            "extractvalue" | "insertvalue" => self.field(opcode == "insertvalue", line),
            "extractelement" | "insertelement" => self.element(opcode == "insertelement", line),
            "shufflevector" => self.shuffle(line),
            "fneg" => {
                flags(line);
                let value = self.operand(line)?;
                self.per_lane(&[value], |body, lane, it| {
                    body.intrinsic(Intrinsic::Negate, it, lane.ty)
                })
            }
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp"
            | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" => {
                self.conversion(opcode, line)
            }
            _ => self.arithmetic(opcode, line),
        }
    }

    /// The innermost line of the user's own, or else the outermost.
    fn locate(&mut self, node: &'a str) -> Option<LocationId> {
        if let Some(&known) = self.importer.lines.get(&(self.home, node)) {
            return known;
        }
        let mut chosen = None;
        for frame in self.text.frames(node).filter(|it| it.location.line > 0) {
            if chosen.insert(frame).is_users() {
                break;
            }
        }
        let id = chosen.map(|frame| self.importer.location(frame.location));
        self.importer.lines.insert((self.home, node), id);
        id
    }

    /// Ends the block with a call that stands for the reason.
    fn give_up(&mut self, stop: Stop) {
        let problem = match stop {
            Stop::Unread(what) => unread(what),
            Stop::Problem(problem) => problem,
        };
        self.defer(problem, &[]);
        self.end(Terminator::default());
    }

    /// Has the kernel refused if it gets here, and lets the reading go on with made-up `results`.
    fn defer(&mut self, problem: Problem, results: &[Type]) -> Vec<Operand> {
        let reason = self.importer.stand_in("", problem);
        self.call_function(reason, &[], results)
    }

    /// A static that is defined elsewhere does not end the block, so that all that a kernel lacks
    /// is found at once.
    fn address(&mut self, symbol: &'a str) -> Step<Operand> {
        self.importer.mentions.push(Mention {
            by: self.id,
            symbol: (self.home, symbol),
            node: self.node,
            is_unwinding: false,
        });
        match self.importer.address(self.home, symbol) {
            Err(problem) if problem.missing.is_some() => Ok(self.defer(problem, &[Type::Ptr])[0]),
            found => found.map_err(Stop::Problem),
        }
    }

    /// A type and a value.
    fn operand(&mut self, line: &mut Scanner<'a>) -> Step<Typed> {
        let (ty, value) = self.text.typed(line)?;
        self.evaluate(ty, &value)
    }

    /// The same after a comma.
    fn next_operand(&mut self, line: &mut Scanner<'a>) -> Step<Typed> {
        line.expect(",")?;
        self.operand(line)
    }

    /// Two values, of which only the first is given its type.
    fn pair(&mut self, line: &mut Scanner<'a>) -> Step<[Typed; 2]> {
        let first = self.operand(line)?;
        line.expect(",")?;
        let second = self.text.value(line, &first.ty)?;
        let second = self.evaluate(first.ty.clone(), &second)?;
        Ok([first, second])
    }

    fn evaluate(&mut self, ty: Ty, value: &Val<'a>) -> Step<Typed> {
        let lanes = ty.lanes()?;
        let constant = |lane: &Lane, bits: u128| Operand::Constant(lane.ty, bits & lane.mask());
        let operands = match value {
            Val::Local(name) => self.locals.get(name).cloned().unwrap_or_default(),
            Val::Zero => lanes.iter().map(|lane| constant(lane, 0)).collect(),
            Val::Bits(bits) => lanes.iter().map(|lane| constant(lane, *bits)).collect(),
            Val::Bytes(bytes) => {
                let number = |it: &[u8]| it.iter().rfold(0, |bits, &it| bits << 8 | u128::from(it));
                let each = bytes.chunks(if ty.is_wide() { 8 } else { 1 }).map(number);
                (lanes.iter().zip(each).map(|(lane, it)| constant(lane, it))).collect()
            }
            Val::Binary(op, pair) => {
                let a = self.evaluate(Ty::Integer(64), &pair[0])?.only()?;
                let b = self.evaluate(Ty::Integer(64), &pair[1])?.only()?;
                let bits = self.binary(*op, a, b);
                self.reinterpret(&[(Lane::of(Type::I64), bits)], &lanes)?
            }
            &Val::Global(symbol, offset) => {
                let start = self.address(symbol)?;
                let address = self.advance(start, offset);
                self.reinterpret(&[(Lane::of(Type::Ptr), address)], &lanes)?
            }
            Val::Parts(_) | Val::Splat(_) => {
                let mut operands = Vec::new();
                for (index, (_, ty)) in ty.parts().enumerate() {
                    let part = match value {
                        Val::Parts(parts) => parts.get(index).ok_or("too few parts")?,
                        Val::Splat(part) => part,
                        other => other,
                    };
                    operands.extend(self.evaluate(ty.clone(), part)?.operands);
                }
                operands
            }
        };
        if self.function.types_of(&operands) != types(&lanes) {
            return Err(format!("{value:?} is no {ty:?}").into());
        }
        Ok(Typed {
            ty,
            lanes,
            operands,
        })
    }
}
