//! Functions, and their blocks and instructions.

use super::*;

/// A function. One with no blocks is only an address, which nothing calls.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Function {
    /// Its Rust path, for people to read.
    pub name: String,
    /// The types of what it returns.
    pub results: Vec<Type>,
    /// Whether it is `#[inline(never)]`.
    pub never_inline: bool,
    /// Its local memory.
    pub slots: Table<SlotId, Slot>,
    /// The first is [`Function::ENTRY`].
    pub blocks: Table<BlockId, Block>,
    /// The type of each value. Some may no longer have a definition.
    pub types: Table<Value, Type>,
}

/// Memory that lasts for one call.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Slot {
    /// Its size.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
}

impl Slot {
    /// Whether it shares memory with others when it can. A small one may yet become registers.
    pub fn is_large(self) -> bool {
        self.size >= 1024
    }

    /// One that can stand for either.
    pub fn or(self, other: Slot) -> Slot {
        Slot {
            size: self.size.max(other.size),
            align: self.align.max(other.align),
        }
    }
}

/// Instructions that run one after another.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Block {
    /// Each edge that leads here gives these their values.
    pub parameters: Vec<Value>,
    /// What it does.
    pub instructions: Vec<Instruction>,
    /// Where it goes next.
    pub terminator: Terminator,
}

/// One step.
#[derive(Clone, PartialEq, Debug)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// What it does that to.
    pub operands: Vec<Operand>,
    /// The values that it defines.
    pub results: Vec<Value>,
    /// Its line in the user's code.
    pub at: Option<LocationId>,
}

/// The end of a block.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Terminator {
    /// What it does.
    pub exit: Exit,
    /// The condition, the results or the message's words.
    pub operands: Vec<Operand>,
    /// Where it can go.
    pub edges: Vec<Edge>,
    /// Its line in the user's code. For a panic it is the one that Rust reports.
    pub at: Option<LocationId>,
}

/// What a terminator does.
#[derive(Clone, Default, PartialEq, Debug)]
pub enum Exit {
    /// Takes its one edge.
    Jump,
    /// Takes the first edge if its operand is true, and otherwise the second.
    Branch,
    /// Takes the edge of the case that equals its operand. One more edge, the last, is the default.
    Switch(Vec<u128>),
    /// Returns its operands.
    Return,
    /// Ends the thread with a message.
    Panic(MessageId),
    /// Is never reached.
    #[default]
    Unreachable,
}

/// A way from one block to another.
#[derive(Clone, PartialEq, Debug)]
pub struct Edge {
    /// The block that it leads to.
    pub to: BlockId,
    /// The values of that block's parameters.
    pub arguments: Vec<Operand>,
}

/// What an instruction is given.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    /// A value of the function.
    Value(Value),
    /// These bits, of which those beyond the type's width are zero.
    Constant(Type, u128),
    /// This many bytes from the start of something.
    Address(Symbol, i64),
}

/// Something that has an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Symbol {
    /// Local memory.
    Slot(SlotId),
    /// What [`Passing`] says. Only the kernel's own function may name one.
    Parameter(ParameterId),
    /// Constant bytes.
    Data(DataId),
    /// Shared memory.
    Shared(SharedId),
    /// A `#[device]` static.
    Variable(VariableId),
    /// A function. Its address can only be compared and called.
    Function(FunctionId),
}

impl Operand {
    /// The constant that has the low bits of `number`.
    pub fn integer(ty: Type, number: impl Into<i128>) -> Operand {
        Operand::Constant(ty, number.into().cast_unsigned() & ty.mask())
    }

    /// Its bits, if it is a constant.
    pub fn constant(self) -> Option<u128> {
        match self {
            Operand::Constant(_, bits) => Some(bits),
            Operand::Value(_) | Operand::Address(..) => None,
        }
    }

    /// Its value, if it is one.
    pub fn value(self) -> Option<Value> {
        match self {
            Operand::Value(value) => Some(value),
            Operand::Constant(..) | Operand::Address(..) => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand::Value(value)
    }
}

impl From<bool> for Operand {
    fn from(truth: bool) -> Operand {
        Operand::Constant(Type::Bool, truth.into())
    }
}

impl Edge {
    /// An edge to a block that has these parameters.
    pub fn new(to: BlockId, arguments: impl Into<Vec<Operand>>) -> Edge {
        let arguments = arguments.into();
        Edge { to, arguments }
    }
}

impl Terminator {
    /// One with no location.
    pub fn new(exit: Exit, operands: Vec<Operand>, edges: Vec<Edge>) -> Terminator {
        let at = None;
        Terminator {
            exit,
            operands,
            edges,
            at,
        }
    }

    /// One that always takes `edge`.
    pub fn jump(edge: Edge) -> Terminator {
        Terminator::new(Exit::Jump, Vec::new(), vec![edge])
    }

    /// One that takes `then` if `condition` is true.
    pub fn branch(condition: Operand, then: Edge, otherwise: Edge) -> Terminator {
        Terminator::new(Exit::Branch, vec![condition], vec![then, otherwise])
    }

    /// The edge that it takes if its operand has these bits. A jump needs none.
    pub fn edge_for(&self, bits: Option<u128>) -> Option<&Edge> {
        self.edges.get(match (&self.exit, bits) {
            (Exit::Jump, _) => 0,
            (Exit::Branch, Some(bits)) => usize::from(bits == 0),
            (Exit::Switch(cases), Some(bits)) => {
                (cases.iter().position(|&case| case == bits)).unwrap_or(cases.len())
            }
            _ => return None,
        })
    }

    /// Its operands, and the arguments of its edges.
    pub fn uses(&self) -> impl Iterator<Item = &Operand> {
        let arguments = self.edges.iter().flat_map(|edge| &edge.arguments);
        self.operands.iter().chain(arguments)
    }

    /// The same, to change.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let arguments = self.edges.iter_mut().flat_map(|edge| &mut edge.arguments);
        self.operands.iter_mut().chain(arguments)
    }
}

impl Block {
    /// Every operand and argument in it.
    pub fn uses(&self) -> impl Iterator<Item = &Operand> {
        let operands = self.instructions.iter().flat_map(|it| &it.operands);
        operands.chain(self.terminator.uses())
    }

    /// The same, to change.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let operands = self.instructions.iter_mut().flat_map(|it| &mut it.operands);
        operands.chain(self.terminator.uses_mut())
    }

    /// Its parameters, and the results of its instructions.
    pub fn definitions(&self) -> impl Iterator<Item = Value> {
        let results = self.instructions.iter().flat_map(|it| &it.results);
        self.parameters.iter().chain(results).copied()
    }

    /// The blocks that it can go to, perhaps with repeats.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.terminator.edges.iter().map(|edge| edge.to)
    }
}

impl Function {
    /// The block that it starts in.
    pub const ENTRY: BlockId = BlockId(0);

    /// The type of one of its operands.
    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.types[value],
            Operand::Constant(ty, _) => ty,
            Operand::Address(..) => Type::Ptr,
        }
    }

    /// The types of some operands.
    pub fn types_of<O: Copy + Into<Operand>>(&self, operands: &[O]) -> Vec<Type> {
        Vec::from_iter(operands.iter().map(|&it| self.type_of(it.into())))
    }

    /// The types of its parameters, if it has a body.
    pub fn parameters(&self) -> Option<Vec<Type>> {
        Some(self.types_of(&self.blocks.get(Function::ENTRY)?.parameters))
    }

    /// Every instruction, block by block.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.values().flat_map(|block| &block.instructions)
    }

    /// Every operand and argument in it.
    pub fn uses(&self) -> impl Iterator<Item = &Operand> {
        self.blocks.values().flat_map(Block::uses)
    }

    /// The same, to change.
    pub fn uses_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.blocks.values_mut().flat_map(Block::uses_mut)
    }

    /// Replaces each use of a value for which `with` has a replacement.
    pub fn substitute(&mut self, with: impl Fn(Value) -> Option<Operand>) {
        for operand in self.uses_mut() {
            *operand = operand.value().and_then(&with).unwrap_or(*operand);
        }
    }

    /// The functions that it calls by name, perhaps with repeats.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.instructions().filter_map(|it| match it.op {
            Op::Call(callee) => Some(callee),
            _ => None,
        })
    }

    /// The instruction that defines each value. A block's parameter has none.
    pub fn definitions(&self) -> Table<Value, Option<&Instruction>> {
        let mut definitions = self.types.alongside(None);
        for instruction in self.instructions() {
            for &result in &instruction.results {
                definitions[result] = Some(instruction);
            }
        }
        definitions
    }

    /// The values that reach a terminator's operand or one that `roots` picks, through edges and
    /// through the instructions that `passes_on`.
    pub fn reaching(
        &self,
        roots: impl Fn(&Instruction) -> &[Operand],
        passes_on: impl Fn(Op) -> bool,
    ) -> Table<Value, bool> {
        let mut sources = self.types.alongside(Vec::new());
        let mut pending: Vec<&Operand> = Vec::new();
        for block in self.blocks.values() {
            for instruction in &block.instructions {
                pending.extend(roots(instruction));
                if passes_on(instruction.op) {
                    for &result in &instruction.results {
                        sources[result].extend(&instruction.operands);
                    }
                }
            }
            pending.extend(&block.terminator.operands);
            for edge in &block.terminator.edges {
                let pairs = self.blocks[edge.to].parameters.iter().zip(&edge.arguments);
                pairs.for_each(|(&parameter, argument)| sources[parameter].push(argument));
            }
        }
        let mut reaches = self.types.alongside(false);
        while let Some(operand) = pending.pop() {
            if let Operand::Value(value) = *operand {
                reaches[value] = true;
                pending.append(&mut sources[value]);
            }
        }
        reaches
    }

    /// Adds an empty block that has parameters of these types.
    pub fn add_block(&mut self, parameters: &[Type]) -> BlockId {
        let parameters = Vec::from_iter(parameters.iter().map(|&ty| self.types.push(ty)));
        self.blocks.push(Block {
            parameters,
            ..Block::default()
        })
    }

    /// Moves all but the parameters of a block to a new one, and gives that.
    pub fn split_off_body(&mut self, block: BlockId) -> BlockId {
        let mut body = std::mem::take(&mut self.blocks[block]);
        self.blocks[block].parameters = std::mem::take(&mut body.parameters);
        self.blocks.push(body)
    }

    /// Makes an instruction with new results of these types. It is in no block yet.
    pub fn instruction(&mut self, op: Op, operands: &[Operand], results: &[Type]) -> Instruction {
        Instruction {
            op,
            operands: operands.into(),
            results: results.iter().map(|&ty| self.types.push(ty)).collect(),
            at: None,
        }
    }

    /// Adds an instruction that has one result to the end of a block.
    pub fn append(&mut self, block: BlockId, op: Op, operands: &[Operand], ty: Type) -> Operand {
        let instruction = self.instruction(op, operands, &[ty]);
        let result = instruction.results[0];
        self.blocks[block].instructions.push(instruction);
        result.into()
    }
}
