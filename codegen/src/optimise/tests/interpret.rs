//! Runs one thread of a generated kernel, and panics at what C++ would leave undefined.

use super::random::{Random, hash};
use crate::guard::Input;
use crate::ir::{BinaryOp, Expr, ExprKind, Function, Label, Module, Stmt, StmtKind};
use crate::lower::fold;
use crate::types::{Int, Type};

/// One dimension of a grid and a block, the view's length, and the other arguments' bits.
#[derive(Clone, Debug)]
pub struct Launch([u64; 6]);

impl Launch {
    pub fn random(module: &Module, random: &Random) -> Launch {
        let mut numbers = [0; 6].map(|_| random.number());
        numbers[2] = random.pick(&[numbers[2], 64, 300, 5000, 1 << 31, 1 << 33]);
        Launch::valid(module, numbers)
    }

    pub fn near(&self, module: &Module, random: &Random) -> Launch {
        let mut numbers = self.0;
        for _ in 0..=random.below(3) {
            let number = &mut numbers[random.below(6) as usize];
            let moved = number.wrapping_add(random.below(7)).wrapping_sub(3);
            *number = random.pick(&[moved, *number / 2, random.number(), random.number()]);
        }
        Launch::valid(module, numbers)
    }

    fn valid(module: &Module, mut numbers: [u64; 6]) -> Launch {
        (numbers[0], numbers[1]) = (
            numbers[0].clamp(1, i32::MAX as u64),
            numbers[1].clamp(1, 1024),
        );
        for (number, local) in numbers[3..].iter_mut().zip(&module.kernel().locals[1..]) {
            *number &= u64::MAX >> (64 - 8 * module.types.layout(local.ty).size);
        }
        Launch(numbers)
    }

    pub fn read(&self, input: Input) -> u64 {
        match input {
            Input::Grid(0) => self.0[0],
            Input::Block(0) => self.0[1],
            Input::Integer { parameter, .. } => self.0[parameter + 1],
            Input::Misalignment(_) | Input::SharedBytes => 0,
            Input::Grid(_) | Input::Block(_) => 1,
        }
    }

    /// A block's index and a thread's.
    pub fn thread(&self, random: &Random) -> [u64; 2] {
        [self.0[0], self.0[1]].map(|size| random.pick(&[0, size - 1, size - 1, random.below(size)]))
    }
}

#[derive(PartialEq, Debug)]
pub enum End {
    Break(Label),
    Continue(Label),
    Return,
    Panic(usize, u128),
    TooLong,
}

struct Thread<'a> {
    module: &'a Module,
    function: &'a Function,
    launch: &'a Launch,
    indices: [u64; 2],
    locals: Vec<Option<u128>>,
    stores: Vec<(u128, u128)>,
    rounds: usize,
}

/// The stores, and how the thread ended.
pub fn run(
    module: &Module,
    function: &Function,
    launch: &Launch,
    indices: [u64; 2],
) -> (Vec<(u128, u128)>, End) {
    let mut locals = Vec::from_iter(launch.0[2..].iter().map(|&bits| Some(bits.into())));
    locals.resize(function.locals.len(), None);
    let mut thread = Thread {
        module,
        function,
        launch,
        indices,
        locals,
        stores: Vec::new(),
        rounds: 0,
    };
    let end = thread
        .statements(&function.body)
        .err()
        .unwrap_or(End::Return);
    (thread.stores, end)
}

impl Thread<'_> {
    fn statements(&mut self, body: &[Stmt]) -> Result<(), End> {
        body.iter().try_for_each(|stmt| self.statement(&stmt.kind))
    }

    fn statement(&mut self, kind: &StmtKind) -> Result<(), End> {
        match kind {
            StmtKind::Let(local, value) => {
                self.locals[*local] = value.as_ref().map(|v| self.value(v))
            }
            StmtKind::Assign(place, value) => match (&place.kind, self.value(value)) {
                (ExprKind::Deref(address), value) => self.stores.push((self.value(address), value)),
                (_, value) => self.locals[place.local().unwrap()] = Some(value),
            },
            StmtKind::If(condition, then, otherwise) => {
                self.statements(if self.value(condition) != 0 {
                    then
                } else {
                    otherwise
                })?;
            }
            StmtKind::Loop(repeated) => {
                while (repeated.condition.iter()).all(|condition| self.value(condition) != 0) {
                    let end = self.statements(&repeated.body);
                    if end == Err(End::Break(repeated.label)) {
                        break;
                    } else if end != Err(End::Continue(repeated.label)) {
                        end?;
                    }
                    self.rounds += 1;
                    if self.rounds > 300 {
                        return Err(End::TooLong);
                    }
                    if let Some(counter) = repeated.counter {
                        let ty = self.module.types[self.function.locals[counter].ty];
                        self.locals[counter] =
                            Some(exact(BinaryOp::Add, ty, self.locals[counter].unwrap(), 1));
                    }
                }
            }
            StmtKind::Break(label) => return Err(End::Break(*label)),
            StmtKind::Continue(label) => return Err(End::Continue(*label)),
            StmtKind::Return(_) => return Err(End::Return),
            StmtKind::Panic(site, _, words) => {
                return Err(End::Panic(*site, self.value(&words[0])));
            }
            _ => unreachable!("nothing else is generated"),
        }
        Ok(())
    }

    fn value(&self, expr: &Expr) -> u128 {
        let types = &self.module.types;
        match &expr.kind {
            ExprKind::Scalar(bits) => *bits,
            ExprKind::Local(local) => {
                assert_eq!(self.function.locals[*local].ty, expr.ty);
                self.locals[*local].unwrap()
            }
            // The view starts at address zero.
            ExprKind::Field(_, _, field) => [0, self.launch.0[2].into()][*field],
            ExprKind::Deref(address) => u128::from(hash(self.value(address) as u32 as u64) as u8),
            ExprKind::Binary(_, _, index) if types.pointee(expr.ty).is_some() => {
                fold::cast(types[index.ty], Type::Int(Int::U64), self.value(index)).unwrap()
            }
            ExprKind::Binary(op, left, right) => {
                assert_eq!(left.ty, right.ty);
                fold::binary(*op, types[left.ty], self.value(left), self.value(right)).unwrap()
            }
            ExprKind::Exact(op, left, right) => {
                exact(*op, types[expr.ty], self.value(left), self.value(right))
            }
            ExprKind::Unary(op, value) => fold::unary(*op, types[expr.ty], self.value(value)),
            ExprKind::Cast(value) => {
                fold::cast(types[value.ty], types[expr.ty], self.value(value)).unwrap()
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.value(if self.value(condition) != 0 {
                    then
                } else {
                    otherwise
                })
            }
            _ => match expr.support().unwrap() {
                ("block_index", _) => self.indices[0].into(),
                ("thread_index", _) => self.indices[1].into(),
                ("grid_size", _) => self.launch.0[0].into(),
                ("block_size", _) => self.launch.0[1].into(),
                ("usually", [holds]) => self.value(holds),
                (name, [a, b]) if let Type::Int(int) = types[a.ty] => {
                    let op = BinaryOp::from_method(name.trim_end_matches("_overflows")).unwrap();
                    fold::overflows(op, int, self.value(a), self.value(b)).into()
                }
                (name, _) => unreachable!("`{name}` is not generated"),
            },
        }
    }
}

fn exact(op: BinaryOp, ty: Type, a: u128, b: u128) -> u128 {
    let Type::Int(int) = ty else { unreachable!() };
    assert!(!fold::overflows(op, int, a, b), "{a} {op:?} {b} overflows");
    fold::binary(op, ty, a, b).unwrap()
}
