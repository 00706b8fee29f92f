//! Parses the IR. It does not verify it.

use super::types::{foreign, layout};
use super::{assembly::assembly, piece::piece};
use crate::ir::*;
use crate::scan::{Result, Scanner};

impl std::str::FromStr for Module {
    type Err = String;

    fn from_str(text: &str) -> Result<Module> {
        let mut parser = Parser {
            module: Module::default(),
            function: None,
            most_ids: text.len(),
        };
        for (number, line) in (1..).zip(text.lines()) {
            let mut line = Scanner::new(line);
            let parsed = parser.line(&mut line).and_then(|()| match line.is_done() {
                true => Ok(()),
                false => line.expected("the end of the line"),
            });
            parsed.map_err(|problem| format!("line {number}: {problem}"))?;
        }
        match parser.function {
            Some(_) => Err("the last function has no `}`".into()),
            None => Ok(parser.module),
        }
    }
}

struct Parser {
    module: Module,
    /// The function that is open, and its latest block.
    function: Option<(Function, Option<BlockId>)>,
    /// A bound on the tables that a stray number could otherwise make huge.
    most_ids: usize,
}

fn id_in<I: Id>(word: &str) -> Option<I> {
    let number: u32 = word.strip_prefix(I::PREFIX)?.parse().ok()?;
    Some(I::new(number as usize))
}

pub(super) fn id<I: Id>(line: &mut Scanner<'_>) -> Result<I> {
    line.read(&format!("`{}` and a number", I::PREFIX), id_in)
}

/// Adds what the rest of the line declares, which starts with the next id.
fn declare<I: Id, T>(
    table: &mut Table<I, T>,
    line: &mut Scanner<'_>,
    rest: impl FnOnce(&mut Scanner<'_>) -> Result<T>,
) -> Result<()> {
    line.expect(&I::new(table.len()).to_string())?;
    table.push(rest(line)?);
    Ok(())
}

impl Parser {
    fn line(&mut self, line: &mut Scanner<'_>) -> Result<()> {
        if line.is_done() {
            Ok(())
        } else if let Some((function, _)) = self.function.take_if(|_| line.eat("}")) {
            self.module.functions.push(function);
            Ok(())
        } else if let Some((function, block)) = &mut self.function {
            let most_ids = self.most_ids.max(1 << 20);
            Body { function, most_ids }.line(block, line)
        } else {
            self.declaration(line)
        }
    }

    fn declaration(&mut self, line: &mut Scanner<'_>) -> Result<()> {
        let module = &mut self.module;
        match line.token() {
            "block" => {
                module.block = Some([line.number()?, line.number()?, line.number()?]);
                Ok(())
            }
            "over" => {
                module.is_over = true;
                Ok(())
            }
            "max_threads" => {
                module.max_threads = Some(line.number()?);
                Ok(())
            }
            "parameter" => declare(&mut module.parameters, line, parameter),
            "data" => declare(&mut module.data, line, data),
            "shared" => declare(&mut module.shared, line, |line| {
                Ok(Shared {
                    size: (!line.eat("dynamic")).then(|| line.number()).transpose()?,
                    align: line.number()?,
                    zeroed: line.eat("zeroed"),
                    role: Role::parse(line)?,
                })
            }),
            "variable" => declare(&mut module.variables, line, |line| {
                Ok(Variable {
                    name: line.text()?,
                    size: line.number()?,
                    align: line.number()?,
                    constant: line.eat("constant"),
                    written: line.eat("written"),
                })
            }),
            "location" => declare(&mut module.locations, line, |line| {
                let (file, line, column) = (line.text()?, line.number()?, line.number()?);
                Ok(Location { file, line, column })
            }),
            "message" => declare(&mut module.messages, line, |line| {
                let purpose = line.read("a purpose", Purpose::from_word)?;
                let pieces = line.expect("[").and_then(|()| line.list("]", piece))?;
                Ok(Message { purpose, pieces })
            }),
            "assembly" => declare(&mut module.assembly, line, assembly),
            "layout" => declare(&mut module.types.layouts, line, layout),
            "view" => {
                module.types.views.push((id(line)?, id(line)?));
                Ok(())
            }
            "foreign" => declare(&mut module.foreign, line, foreign),
            "function" => {
                line.expect(&FunctionId::new(module.functions.len()).to_string())?;
                let function = Function {
                    name: line.text()?,
                    results: line.expect("(").and_then(|()| line.list(")", ty))?,
                    never_inline: line.eat("never_inline"),
                    ..Function::default()
                };
                self.function = Some((function, None));
                line.expect("{")
            }
            other => Err(format!("`{other}` declares nothing")),
        }
    }
}

fn parameter(line: &mut Scanner<'_>) -> Result<Parameter> {
    let name = line.text()?;
    let passing = match line.token() {
        "reads" => Passing::Reads,
        "writes" => Passing::Writes,
        "bytes" => Passing::Bytes {
            size: line.number()?,
            align: line.number()?,
        },
        other => return Err(format!("`{other}` is no way of passing")),
    };
    Ok(Parameter {
        name,
        passing,
        element: line.eat("of").then(|| line.number()).transpose()?,
        specialised: line.eat("specialised"),
        aligned: line.eat("aligned"),
    })
}

fn data(line: &mut Scanner<'_>) -> Result<Data> {
    let pointer = |line: &mut Scanner<'_>| {
        let (offset, (symbol, more)) = (line.number()?, line.read("an address", address)?);
        Ok((offset, symbol, more))
    };
    Ok(Data {
        align: line.number()?,
        bytes: line.bytes()?,
        pointers: line.expect("[").and_then(|()| line.list("]", pointer))?,
    })
}

fn ty(line: &mut Scanner<'_>) -> Result<Type> {
    line.read("a type", Type::from_word)
}

fn address(word: &str) -> Option<(Symbol, i64)> {
    let (name, offset) = match word.find(['+', '-']) {
        Some(sign) => (&word[..sign], word[sign..].parse().ok()?),
        None => (word, 0),
    };
    let symbol = (id_in(name).map(Symbol::Slot))
        .or(id_in(name).map(Symbol::Parameter))
        .or(id_in(name).map(Symbol::Data))
        .or(id_in(name).map(Symbol::Shared))
        .or(id_in(name).map(Symbol::Variable))
        .or(id_in(name).map(Symbol::Function))?;
    Some((symbol, offset))
}

fn operand(line: &mut Scanner<'_>) -> Result<Operand> {
    let word = line.peek();
    let named = (id_in(word).map(Operand::Value))
        .or(word.parse::<bool>().ok().map(Operand::from))
        .or(address(word).map(|(symbol, offset)| Operand::Address(symbol, offset)));
    if let Some(operand) = named {
        line.token();
        return Ok(operand);
    }
    let number = line.read("an operand", |word| match word.strip_prefix("0x") {
        Some(digits) => u128::from_str_radix(digits, 16).ok().map(u128::cast_signed),
        None => word.parse().ok(),
    })?;
    line.expect(":")?;
    Ok(Operand::integer(ty(line)?, number))
}

/// Items with commas between them, until the edges, the location or the end.
fn loose_list<T>(
    line: &mut Scanner<'_>,
    item: fn(&mut Scanner<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    if !line.is_done() && !matches!(line.peek(), "->" | "@") {
        items.push(item(line)?);
        while line.eat(",") {
            items.push(item(line)?);
        }
    }
    Ok(items)
}

fn edge(line: &mut Scanner<'_>) -> Result<Edge> {
    let to = id(line)?;
    let arguments = line.eat("(").then(|| line.list(")", operand)).transpose()?;
    Ok(Edge::new(to, arguments.unwrap_or_default()))
}

fn op(line: &mut Scanner<'_>) -> Result<Op> {
    Ok(match line.token() {
        "select" => Op::Select,
        "offset" => Op::Offset(line.number()?),
        "load" => Op::Load(line.number()?),
        "store" => Op::Store(line.number()?),
        "call" => Op::Call(id(line)?),
        "call_indirect" => Op::CallIndirect,
        "call_foreign" => Op::Foreign(id(line)?),
        "assembly" => Op::Assembly(id(line)?),
        "pure_assembly" => Op::PureAssembly(id(line)?),
        "print" => Op::Print(id(line)?),
        word => (Binary::from_word(word).map(Op::Binary))
            .or(Compare::from_word(word).map(Op::Compare))
            .or(Overflow::from_word(word).map(Op::Overflow))
            .or(Cast::from_word(word).map(Op::Cast))
            .or_else(|| Intrinsic::from_word(word).map(Op::Intrinsic))
            .ok_or_else(|| format!("`{word}` is no operation"))?,
    })
}

fn exit(line: &mut Scanner<'_>) -> Result<Option<Exit>> {
    let mut rest = *line;
    let exit = match rest.token() {
        "jump" => Exit::Jump,
        "branch" => Exit::Branch,
        "switch" => {
            Exit::Switch((rest.expect("[")).and_then(|()| rest.list("]", Scanner::number))?)
        }
        "return" => Exit::Return,
        "panic" => Exit::Panic(id(&mut rest)?),
        "unreachable" => Exit::Unreachable,
        _ => return Ok(None),
    };
    *line = rest;
    Ok(Some(exit))
}

fn location(line: &mut Scanner<'_>) -> Result<Option<LocationId>> {
    line.eat("@").then(|| id(line)).transpose()
}

struct Body<'a> {
    function: &'a mut Function,
    most_ids: usize,
}

/// Makes the table long enough for `id`.
fn reach<I: Id, T: Clone>(table: &mut Table<I, T>, id: I, filler: T, most: usize) -> Result<()> {
    if id.index() > most {
        return Err(format!("the number of {id} is too large"));
    }
    while table.len() <= id.index() {
        table.push(filler.clone());
    }
    Ok(())
}

impl Body<'_> {
    fn definition(&mut self, line: &mut Scanner<'_>) -> Result<Value> {
        let value = id(line)?;
        reach(&mut self.function.types, value, Type::Bool, self.most_ids)?;
        line.expect(":")?;
        self.function.types[value] = ty(line)?;
        Ok(value)
    }

    fn line(&mut self, current: &mut Option<BlockId>, line: &mut Scanner<'_>) -> Result<()> {
        if line.eat("slot") {
            return declare(&mut self.function.slots, line, |line| {
                let (size, align) = (line.number()?, line.number()?);
                Ok(Slot { size, align })
            });
        }
        if id_in::<BlockId>(line.peek()).is_some() {
            let (block, most) = (*current.insert(id(line)?), self.most_ids);
            reach(&mut self.function.blocks, block, Block::default(), most)?;
            if line.eat("(") {
                let parameters = line.list(")", |line| self.definition(line))?;
                self.function.blocks[block].parameters = parameters;
            }
            return line.expect(":");
        }
        let block = current.ok_or("an instruction needs a block that has not ended")?;
        if let Some(exit) = exit(line)? {
            let operands = loose_list(line, operand)?;
            let edges = line.eat("->").then(|| loose_list(line, edge)).transpose()?;
            self.function.blocks[block].terminator = Terminator {
                at: location(line)?,
                ..Terminator::new(exit, operands, edges.unwrap_or_default())
            };
            *current = None;
            return Ok(());
        }
        let has_results = id_in::<Value>(line.peek()).is_some();
        let results = has_results.then(|| line.list("=", |line| self.definition(line)));
        let instruction = Instruction {
            results: results.transpose()?.unwrap_or_default(),
            op: op(line)?,
            operands: loose_list(line, operand)?,
            at: location(line)?,
        };
        self.function.blocks[block].instructions.push(instruction);
        Ok(())
    }
}
