//! Random kernels. Every block takes all of the variables as parameters, so any jump is valid.

use chevrons_compiler::ir::*;
use fastrand::Rng;

/// The bytes of the output, and of the slot, that each thread has to itself.
pub const OWN: u64 = 48;
pub const VARIABLES: usize = 4;

const START: &str = r#"
parameter p0 "out" writes
parameter p1 "numbers" reads
location l0 "k.rs" 1 1
location l1 "k.rs" 2 1
message t0 index ["index ", usize display]
function f0 "k" () {
slot s0 48 16
b0:
  return
}
function f1 "waits" (i32) {
b0(v0: i32):
  v1: bool = ult v0, 40:i32
  branch v1 -> b1, b2
b1:
  barrier
  jump -> b2
b2:
  return v0
}
function f2 "checks" (i32) {
b0(v0: i32):
  v1: bool = eq v0, 5:i32
  branch v1 -> b1, b2
b1:
  panic t0 5:i64 @l1
b2:
  return v0
}
function f3 "peeks" (i32) {
b0(v0: i32):
  v1: i32 = load 4 m1+4
  return v1
}
function f4 "doubles" (i32) {
b0(v0: i32):
  v1: i32 = add v0, v0
  return v1
}
"#;

pub struct Maker {
    pub rng: Rng,
    pub function: Function,
    pub block: BlockId,
    pub threads: u32,
    pub rank: Operand,
    /// The last is the number of jumps back that a thread may still make.
    pub variables: [Operand; VARIABLES + 1],
    /// Where a `goto` can lead, and whether that is backwards.
    targets: Vec<(BlockId, bool)>,
    /// Out of 8, how likely a choice is to differ between threads.
    wildness: u32,
    /// A kernel has only a few kinds of statement and of wait, so that it has those often.
    statements: Vec<u32>,
    waits: [u32; 2],
}

pub fn word(number: u32) -> Operand {
    Operand::integer(Type::I32, number)
}

pub fn kernel(seed: u64, shape: [u32; 3]) -> Module {
    let mut module: Module = START.parse().unwrap();
    let (threads, mut rng) = (shape.iter().product::<u32>(), Rng::with_seed(seed));
    for words in [threads, 8] {
        let size = Some(4 * u64::from(words));
        module.shared.push(Shared {
            role: Role::Plain,
            size,
            align: 16,
            zeroed: true,
        });
    }
    let mut maker = Maker {
        wildness: [1, 2, 4, 6][rng.usize(..4)],
        statements: (0..rng.u32(3..9))
            .map(|_| rng.u32(..22))
            .chain([3, 14])
            .collect(),
        waits: [[3, 3], [0, 3], [1, 1], [2, 2], [2, 3], [1, 3]][rng.usize(..6)],
        rng,
        function: std::mem::take(&mut module.functions[Module::KERNEL]),
        block: Function::ENTRY,
        threads,
        rank: word(0),
        variables: [0, 1, 2, 3, 3].map(word),
        targets: Vec::new(),
    };
    for axis in (0..3).rev() {
        let size = maker.intrinsic(Intrinsic::BlockSize, &[word(axis)]);
        let index = maker.intrinsic(Intrinsic::ThreadIndex, &[word(axis)]);
        let above = maker.binary(Binary::Mul, maker.rank, size);
        maker.rank = maker.binary(Binary::Add, above, index);
    }
    maker.variables[0] = maker.rank;
    let end = maker.label();
    maker.targets.push((end, false));
    (0..maker.rng.u32(2..8)).for_each(|_| maker.statement(3));
    if maker.rng.bool() {
        maker.wait(maker.waits[0]);
    }
    maker.go_on_at(end);
    maker.report();
    maker.end(Terminator::new(Exit::Return, Vec::new(), Vec::new()));
    module.functions[Module::KERNEL] = maker.function;
    if !module.functions[Module::KERNEL]
        .callees()
        .any(|it| it == FunctionId(3))
    {
        module.functions[FunctionId(3)].blocks = Table::default();
    }
    module
}

impl Maker {
    pub fn append(&mut self, op: Op, operands: &[Operand], ty: Type) -> Operand {
        self.function.append(self.block, op, operands, ty)
    }

    pub fn effect(&mut self, op: Op, operands: &[Operand]) {
        let instruction = self.function.instruction(op, operands, &[]);
        self.function.blocks[self.block]
            .instructions
            .push(instruction);
    }

    pub fn binary(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        self.append(Op::Binary(op), &[a, b], Type::I32)
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Operand]) -> Operand {
        self.append(Op::Intrinsic(intrinsic), operands, Type::I32)
    }

    pub fn below(&mut self, a: Operand, b: Operand) -> Operand {
        self.append(Op::Compare(Compare::ULt), &[a, b], Type::Bool)
    }

    /// Variable 0 tends to differ between threads, and the others only if a branch makes them.
    pub fn number(&mut self) -> Operand {
        match (self.rng.u32(..8) < self.wildness, self.rng.u32(..5)) {
            (true, 0) => self.variables[0],
            (true, 1) if self.rng.bool() => {
                let (factor, by) = (self.number(), [16, 32, 96][self.rng.usize(..3)]);
                let whole = self.binary(Binary::Mul, factor, word(by));
                let sum = self.binary(Binary::Add, whole, self.rank);
                let bits = self.rng.u32(4..7);
                self.binary(Binary::LShr, sum, word(bits))
            }
            (true, 1) => self.binary(Binary::LShr, self.rank, word(5)),
            (true, 2) => self.binary(Binary::And, self.rank, word(31)),
            (true, _) => self.rank,
            (false, 0) => self.intrinsic(Intrinsic::BlockIndex, &[word(0)]),
            (false, 1) => {
                let address =
                    Operand::Address(Symbol::Parameter(ParameterId(1)), 4 * self.rng.i64(0..4));
                self.append(Op::Load(4), &[address], Type::I32)
            }
            (false, _) => self.variables[self.rng.usize(1..VARIABLES)],
        }
    }

    fn condition(&mut self) -> Operand {
        let (number, limit) = (
            self.number(),
            [1, 1, 2, 3, 5, 16, 32, 62][self.rng.usize(..8)],
        );
        match self.rng.bool() {
            true => self.below(number, word(limit)),
            false => self.below(word(limit - 1), number),
        }
    }

    /// Keeps a value that may differ between threads.
    pub fn absorb(&mut self, value: Operand) {
        let mixed = self.binary(Binary::Mul, self.variables[0], word(3));
        self.variables[0] = self.binary(Binary::Add, mixed, value);
    }

    fn label(&mut self) -> BlockId {
        self.function.add_block(&[Type::I32; VARIABLES + 1])
    }

    fn end(&mut self, terminator: Terminator) {
        self.function.blocks[self.block].terminator = terminator;
    }

    fn start(&mut self, label: BlockId) {
        let parameters = &self.function.blocks[label].parameters;
        (self.block, self.variables) = (label, std::array::from_fn(|it| parameters[it].into()));
    }

    fn go_on_at(&mut self, label: BlockId) {
        self.end(Terminator::jump(Edge::new(label, self.variables)));
        self.start(label);
    }

    fn jump_if(&mut self, condition: Operand, to: BlockId) {
        let next = self.label();
        let [then, otherwise] = [to, next].map(|to| Edge::new(to, self.variables));
        self.end(Terminator::branch(condition, then, otherwise));
        self.start(next);
    }

    pub fn choose(&mut self, condition: Operand, mut arm: impl FnMut(&mut Self, bool)) {
        let [then, after] = [self.label(), self.label()];
        self.jump_if(condition, then);
        arm(self, false);
        self.go_on_at(after);
        self.start(then);
        arm(self, true);
        self.go_on_at(after);
    }

    fn statements(&mut self, depth: u32) {
        (0..self.rng.u32(..3)).for_each(|_| self.statement(depth));
    }

    pub fn barrier(&mut self) {
        self.effect(Op::Intrinsic(Intrinsic::Barrier), &[]);
    }

    fn wait(&mut self, kind: u32) {
        let (value, target) = (self.number(), self.rng.usize(..VARIABLES));
        let live = |this: &mut Self| this.intrinsic(Intrinsic::LiveLanes, &[word(u32::MAX)]);
        match kind {
            0 => self.variables[target] = self.intrinsic(Intrinsic::BarrierCount, &[value]),
            1 => {
                let operands = [
                    live(self),
                    self.variables[0],
                    Operand::integer(Type::I64, 5),
                ];
                self.variables[0] = self.intrinsic(Intrinsic::ShuffleXor, &operands);
            }
            2 => {
                let operands = [live(self), value];
                let sum = self.intrinsic(Intrinsic::WarpSum, &operands);
                self.variables[target] = self.binary(Binary::LShr, sum, word(5));
            }
            _ => self.barrier(),
        }
    }

    fn statement(&mut self, depth: u32) {
        let (kind, target) = (self.waits[self.rng.usize(..2)], self.rng.usize(..VARIABLES));
        match self.statements[self.rng.usize(..self.statements.len())] {
            0..3 => {
                let op = [Binary::Add, Binary::Xor, Binary::UMin][self.rng.usize(..3)];
                let (a, b) = (self.number(), word(self.rng.u32(..4)));
                self.variables[target] = self.binary(op, a, b);
            }
            3..6 => self.wait(kind),
            7..9 if depth > 1 => self.exchange(),
            6..9 => self.shared_step(),
            9 => self.own_accesses(),
            10 => {
                let (argument, callee) = (self.number(), FunctionId(self.rng.u32(1..5)));
                self.variables[target] = self.append(Op::Call(callee), &[argument], Type::I32);
            }
            11 => {
                let (condition, failure) = (self.condition(), self.label());
                let index =
                    self.append(Op::Cast(Cast::ZeroExtend), &[self.variables[0]], Type::I64);
                let panic = Terminator::new(Exit::Panic(MessageId(0)), vec![index], Vec::new());
                let at = Some(LocationId(self.rng.u32(..2)));
                self.function.blocks[failure].terminator = Terminator { at, ..panic };
                self.jump_if(condition, failure);
            }
            12..14 => self.goto(),
            _ if depth == 0 => self.variables[target] = word(self.rng.u32(..4)),
            14..17 => {
                let condition = self.condition();
                self.choose(condition, |this, _| this.statements(depth - 1));
            }
            17..19 => {
                let (condition, waits) = (self.condition(), self.rng.u32(1..3));
                self.choose(condition, |this, _| {
                    for _ in 0..waits {
                        this.statements(depth / 3);
                        this.wait(kind);
                    }
                    this.statements(0);
                });
            }
            19 => {
                let (number, after) = (self.number(), self.label());
                let arms = [self.label(), self.label(), self.label()];
                let edges = arms.map(|to| Edge::new(to, self.variables)).into();
                self.end(Terminator::new(
                    Exit::Switch(vec![0, 1]),
                    vec![number],
                    edges,
                ));
                for arm in arms {
                    self.start(arm);
                    self.statements(depth - 1);
                    self.go_on_at(after);
                }
            }
            _ => self.repeat(depth),
        }
    }

    fn goto(&mut self) {
        let (to, is_back) = self.targets[self.rng.usize(..self.targets.len())];
        let condition = self.condition();
        self.jump_while_fuelled(condition, to, is_back);
    }

    fn jump_while_fuelled(&mut self, mut condition: Operand, to: BlockId, is_back: bool) {
        if is_back {
            let fuel = self.binary(Binary::UMax, self.variables[VARIABLES], word(1));
            let has_fuel = self.below(word(0), self.variables[VARIABLES]);
            self.variables[VARIABLES] = self.binary(Binary::Sub, fuel, word(1));
            condition = self.append(Op::Binary(Binary::And), &[condition, has_fuel], Type::Bool);
        }
        self.jump_if(condition, to);
    }

    /// A loop, which may have a second way in.
    fn repeat(&mut self, depth: u32) {
        let [header, middle, after] = [self.label(), self.label(), self.label()];
        if self.rng.u32(..4) == 0 {
            let condition = self.condition();
            self.jump_if(condition, middle);
        }
        self.go_on_at(header);
        self.targets.extend([(header, true), (after, false)]);
        self.statements(depth - 1);
        self.go_on_at(middle);
        self.statements(depth - 1);
        self.targets.truncate(self.targets.len() - 2);
        self.variables[1] = self.binary(Binary::Add, self.variables[1], word(1));
        let condition = self.condition();
        self.jump_while_fuelled(condition, header, true);
        self.go_on_at(after);
    }

    /// Fills an array, perhaps not wholly, and reads what other threads wrote.
    fn exchange(&mut self) {
        let (array, condition) = (self.rng.u32(..2), self.condition());
        match self.rng.u32(..4) {
            0 => self.choose(condition, |this, _| this.fill(array)),
            1 => self.choose(condition, |this, holds| {
                (0..u32::from(holds)).for_each(|_| this.fill(array))
            }),
            _ => self.fill(array),
        }
        self.statements(1);
        self.barrier();
        self.peek(array);
        self.barrier();
    }
}
