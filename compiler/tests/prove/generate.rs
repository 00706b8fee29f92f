//! Makes random kernels. Every variable is a parameter of every join, as before `simplify`.

use crate::launch::{INTEGERS, LENGTHS};
use chevrons_compiler::ir::*;
use fastrand::Rng;

pub const VARIABLES: usize = 4;
const TYPES: [Type; VARIABLES] = [Type::I32, Type::I64, Type::I32, Type::I64];
/// The messages of the checks that can be taken out, and of the others.
pub const OPTIONAL: MessageId = MessageId(0);
const NEEDED: MessageId = MessageId(1);
/// A buffer that nothing writes.
pub const TABLE: Operand = Operand::Address(Symbol::Parameter(ParameterId(INTEGERS as u32 + 1)), 0);
const HELPER: FunctionId = FunctionId(1);

pub struct Builder<'a> {
    pub rng: &'a mut Rng,
    pub function: Function,
    locations: &'a mut Table<LocationId, Location>,
    pub is_kernel: bool,
    pub block: BlockId,
    pub buffer: Operand,
    pub variables: Vec<Operand>,
    /// Values that have been tested, and that dominate the block.
    pub recent: Vec<Operand>,
    /// The block after the innermost loop.
    pub after_loop: Option<BlockId>,
}

pub fn kernel(rng: &mut Rng) -> Module {
    kernel_of(rng, |it| {
        let depth = it.rng.u32(1..3);
        match it.rng.bool() {
            true => it.repeat(0),
            false => it.statements(depth),
        }
    })
}

/// One whose own function has what `fill` adds.
pub fn kernel_of(rng: &mut Rng, fill: fn(&mut Builder<'_>)) -> Module {
    let mut text = String::from("message t0 index [usize display]\nparameter p0 \"y\" writes\n");
    (1..=INTEGERS).for_each(|it| text += &format!("parameter p{it} \"n\" bytes 8 8\n"));
    text += &format!("parameter p{} \"table\" reads of 4\n", INTEGERS + 1);
    text += &format!("parameter p{} \"table_len\" bytes 8 8\n", INTEGERS + 2);
    text += "message t1 panic [usize display]\n";
    if rng.u8(..4) == 0 {
        text += "shared m0 4 4\n";
    }
    let mut module: Module = text.parse().unwrap();
    for is_kernel in [true, false] {
        let mut builder = Builder {
            rng,
            function: Function::default(),
            locations: &mut module.locations,
            is_kernel,
            block: Function::ENTRY,
            buffer: Operand::Address(Symbol::Parameter(ParameterId(0)), 0),
            variables: TYPES.map(|ty| Operand::integer(ty, 1)).into(),
            recent: Vec::new(),
            after_loop: None,
        };
        builder.body(fill);
        module.functions.push(builder.function);
    }
    module
}

impl Builder<'_> {
    fn body(&mut self, fill: fn(&mut Builder<'_>)) {
        if self.is_kernel {
            self.function.add_block(&[]);
            (0..VARIABLES).for_each(|it| self.variables[it] = self.expression(TYPES[it], 1));
            fill(self);
        } else {
            let entry = self.join(&[Type::Ptr]);
            self.buffer = self.resume(entry, 0)[0];
            self.function.results = TYPES.into();
            self.function.never_inline = self.rng.u8(..4) == 0;
            let depth = self.rng.u32(..2);
            self.statements(depth);
        }
        let results = self.variables[..self.function.results.len()].to_vec();
        self.end(Terminator::new(Exit::Return, results, Vec::new()));
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }

    /// A block that takes the variables, and then some more values.
    pub fn join(&mut self, more: &[Type]) -> BlockId {
        self.function.add_block(&[&TYPES, more].concat())
    }

    pub fn edge(&self, to: BlockId, more: &[Operand]) -> Edge {
        Edge::new(to, [&self.variables, more].concat())
    }

    /// Goes on in a join, with so many recent values, and gives its further parameters.
    pub fn resume(&mut self, join: BlockId, recent: usize) -> Vec<Operand> {
        self.block = join;
        self.recent.truncate(recent);
        self.variables = Vec::from_iter(
            self.function.blocks[join]
                .parameters
                .iter()
                .map(|&it| it.into()),
        );
        self.variables.split_off(VARIABLES)
    }

    /// Goes on if the condition holds, and otherwise takes the edge.
    pub fn unless(&mut self, mut condition: Operand, otherwise: Edge) {
        let next = self.function.add_block(&[]);
        let mut edges = vec![Edge::new(next, []), otherwise];
        if self.rng.u8(..3) == 0 {
            condition = self.by(Binary::Xor, condition, 1);
            edges.reverse();
        }
        self.end(Terminator::new(Exit::Branch, vec![condition], edges));
        self.block = next;
    }

    pub fn check(&mut self, condition: Operand, shown: Operand) {
        self.check_with(OPTIONAL, condition, shown);
    }

    /// The check of a divisor, without which the kernel would be undefined.
    pub fn check_divisor(&mut self, divisor: Operand) {
        let zero = Operand::integer(self.function.type_of(divisor), 0);
        let is_safe = self.compare(Compare::Ne, divisor, zero);
        self.check_with(NEEDED, is_safe, divisor);
    }

    /// Compares two values that the prover has just had to think about.
    pub fn probe(&mut self) {
        let a = self.recent_value();
        let ty = self.pick(&[self.function.type_of(a), Type::I64]);
        let b = match self.rng.u8(..4) {
            0 => self.parameter(0..INTEGERS, ty),
            1 => Operand::integer(ty, self.rng.i8(-1..12)),
            _ => self.recent_value(),
        };
        let (a, b) = (self.convert(a, ty), self.convert(b, ty));
        let op = self.pick(&[Compare::ULt, Compare::ULe, Compare::SLe, Compare::Ne]);
        let holds = if self.rng.bool() {
            self.compare(op, a, b)
        } else {
            self.compare(op, b, a)
        };
        self.check(holds, a);
    }

    fn check_with(&mut self, message: MessageId, condition: Operand, shown: Operand) {
        let (here, panic) = (self.block, self.function.add_block(&[]));
        self.block = panic;
        let (file, line, column) = (String::new(), self.locations.len() as u32 + 1, 1);
        let at = Some(self.locations.push(Location { file, line, column }));
        let words = vec![self.convert(shown, Type::I64)];
        self.end(Terminator {
            at,
            ..Terminator::new(Exit::Panic(message), words, Vec::new())
        });
        self.block = here;
        self.unless(condition, Edge::new(panic, []));
    }

    /// The address of an element, after its bounds check.
    fn element(&mut self) -> Operand {
        let (ty, depth) = (self.integer_type(), self.rng.u32(..3));
        let index = self.expression(ty, depth);
        let index = self.convert(index, Type::I64);
        let len = match self.rng.u8(..6) {
            0 => Operand::integer(Type::I64, self.rng.u8(1..40)),
            _ => self.parameter(0..LENGTHS, Type::I64),
        };
        let is_inside = self.compare(Compare::ULt, index, len);
        self.check(is_inside, index);
        self.emit(Op::Offset(4), &[self.buffer, index], Type::Ptr)
    }

    fn store(&mut self, address: Operand) {
        let operands = [address, self.leaf(Type::I64)];
        let store = self.function.instruction(Op::Store(8), &operands, &[]);
        self.function.blocks[self.block].instructions.push(store);
    }

    pub fn statements(&mut self, depth: u32) {
        (0..self.rng.u8(..5)).for_each(|_| self.probe());
        (0..self.rng.u8(1..3)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: u32) {
        let which = self.rng.usize(..VARIABLES);
        match self.rng.u8(..if depth == 0 { 14 } else { 36 }) {
            0..3 => {
                let ty = self.integer_type();
                let value = self.expression(ty, 2);
                self.recent.push(value);
                (0..3).for_each(|_| self.probe());
            }
            3..6 => {
                let address = self.element();
                self.store(address);
            }
            6 => {
                let address = self.element();
                self.variables[which] = self.emit(Op::Load(8), &[address], TYPES[which]);
            }
            7 => self.variables[which] = self.expression(TYPES[which], 2),
            8 | 9 => {
                let step = self.leaf(TYPES[which]);
                self.variables[which] = self.binary(Binary::Add, self.variables[which], step);
            }
            10 | 11 => {
                let condition = self.condition(1);
                self.check(condition, self.variables[which]);
            }
            12 => {
                let address = self.element();
                let address = self.emit(Op::Cast(Cast::Bits), &[address], Type::I64);
                let mask = self.pick(&[3, 7, 12, 15]);
                let low = self.by(Binary::And, address, mask);
                let is_aligned = self.compare(Compare::Eq, low, Operand::integer(Type::I64, 0));
                self.check(is_aligned, low);
            }
            13 if let Some(after) = self.after_loop => {
                let condition = self.condition(1);
                self.unless(condition, self.edge(after, &[]));
            }
            13 | 14 if self.is_kernel => {
                let operands = [&self.variables[..], &[self.buffer]].concat();
                let call = self
                    .function
                    .instruction(Op::Call(HELPER), &operands, &TYPES);
                self.variables = Vec::from_iter(call.results.iter().map(|&it| it.into()));
                self.function.blocks[self.block].instructions.push(call);
            }
            13 | 14 => self.store(self.buffer),
            15..19 => self.branch(depth - 1),
            19 | 20 => self.option(depth - 1),
            21 => self.switch(depth - 1),
            22 => self.tangle(depth - 1),
            _ => self.repeat(depth - 1),
        }
    }

    fn branch(&mut self, depth: u32) {
        let (condition, otherwise, after) = (self.condition(2), self.join(&[]), self.join(&[]));
        let recent = self.recent.len();
        self.unless(condition, self.edge(otherwise, &[]));
        for next in [otherwise, after] {
            self.statements(if next == after { 0 } else { depth });
            self.end(Terminator::jump(self.edge(after, &[])));
            self.resume(next, recent);
        }
    }

    /// A value and a tag that says whether it is there, and then a test of the tag.
    fn option(&mut self, depth: u32) {
        let (tag, ty) = (self.pick(&[Type::Bool, Type::I32]), self.integer_type());
        let (join, after, recent) = (self.join(&[tag, ty]), self.join(&[]), self.recent.len());
        let (condition, none) = (self.condition(1), Operand::integer(tag, 0));
        self.unless(
            condition,
            self.edge(join, &[none, Operand::integer(ty, -1)]),
        );
        let value = self.expression(ty, 1);
        let some = if self.rng.bool() {
            Operand::integer(tag, 1)
        } else {
            self.condition(0)
        };
        let some = self.convert(some, tag);
        self.end(Terminator::jump(self.edge(join, &[some, value])));
        let found = self.resume(join, recent);
        self.recent.push(found[1]);
        let is_some = match self.rng.u8(..4) {
            0 => condition,
            1 => self.convert(found[0], Type::Bool),
            2 => self.compare(Compare::Eq, found[0], none),
            _ => self.compare(Compare::Ne, found[0], none),
        };
        self.unless(is_some, self.edge(self.after_loop.unwrap_or(after), &[]));
        self.statements(depth);
        self.end(Terminator::jump(self.edge(after, &[])));
        self.resume(after, recent);
    }

    fn switch(&mut self, depth: u32) {
        let (tested, joins) = (
            self.expression(Type::I32, 1),
            [(); 3].map(|()| self.join(&[])),
        );
        self.recent.push(tested);
        let (recent, edges) = (self.recent.len(), joins.map(|it| self.edge(it, &[])));
        self.end(Terminator::new(
            Exit::Switch(vec![2, 0]),
            vec![tested],
            edges.into(),
        ));
        for case in 0..2 {
            self.resume(joins[case], recent);
            self.statements(depth);
            let next = self.pick(&joins[case + 1..]);
            self.end(Terminator::jump(self.edge(next, &[])));
        }
        self.resume(joins[2], recent);
    }
}
