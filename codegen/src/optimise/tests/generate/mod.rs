//! Makes kernels in the shapes that the lowering gives to indexing, ranges and `step_by`.

mod statements;

use super::random::Random;
use crate::ir::BinaryOp::{self, *};
use crate::ir::{Callee, Expr, ExprKind, Function, Local, Module, Stmt, StmtKind, UnaryOp};
use crate::optimise::walk::new_local;
use crate::program::Location;
use crate::types::{Int, Ty, Type};

const AT: Location = Location {
    file: "random",
    line: 1,
    column: 1,
};

struct Generator<'a> {
    random: &'a Random,
    module: Module,
    /// The types in use, with repeats for the likelier ones.
    integers: Vec<Ty>,
    locals: Vec<Local>,
    scope: Vec<usize>,
    /// Expressions to repeat, as a test and the index that it guards do.
    recent: Vec<Expr>,
    loops: Vec<usize>,
    labels: usize,
}

/// Its parameters are a view and then integers.
pub fn kernel(random: &Random) -> Module {
    let mut module = Module::default();
    let all = [
        Int::USIZE,
        Int::U32,
        Int::I32,
        Int::U8,
        Int::new(8, true),
        Int::new(64, true),
    ];
    let main = random.pick(&[0, 0, 0, 1, 1, 2, 3, 4]);
    let integers = [main; 12].into_iter().chain(0..all.len());
    let integers: Vec<_> = integers.map(|index| module.types.int(all[index])).collect();
    let (mut locals, item) = (Vec::new(), module.types.int(Int::U8));
    new_local(
        &mut locals,
        "view".into(),
        module.types.intern(Type::View(item)),
    );
    let scope = (0..3).map(|_| new_local(&mut locals, "n".into(), random.pick(&integers)));
    let mut generator = Generator {
        random,
        scope: scope.collect(),
        module,
        integers,
        locals,
        recent: Vec::new(),
        loops: Vec::new(),
        labels: 0,
    };
    let body = generator.block(3, Vec::new());
    let Generator {
        mut module, locals, ..
    } = generator;
    let result = module.types.unit();
    module.functions.push(Function {
        name: "random".into(),
        at: AT,
        locals,
        parameters: 4,
        result,
        body,
        panics: true,
        waits: false,
        track_caller: false,
        pure: false,
        diverges: false,
        library: false,
    });
    module
}

fn stmt(kind: StmtKind) -> Stmt {
    Stmt::new(AT, kind)
}

fn support(name: &str, ty: Ty, arguments: Vec<Expr>) -> Expr {
    Expr::new(
        ty,
        ExprKind::Call(Callee::Support(name.into(), None), arguments),
    )
}

impl Generator<'_> {
    fn constant(&self, ty: Ty, number: u64) -> Expr {
        let Type::Int(int) = self.module.types[ty] else {
            unreachable!()
        };
        Expr::new(ty, ExprKind::Scalar(int.truncate(number.into())))
    }

    fn read(&self, local: usize) -> Expr {
        Expr::new(self.locals[local].ty, ExprKind::Local(local))
    }

    fn view(&mut self, field: usize) -> Expr {
        let types = &mut self.module.types;
        let item = types.int(Int::U8);
        let ty = [
            types.intern(Type::Pointer(item, true)),
            types.int(Int::USIZE),
        ][field];
        Expr::new(ty, ExprKind::Field(self.read(0).into(), 0, field))
    }

    fn element(&mut self, index: Expr) -> Expr {
        let address = self.view(0).combined(Add, index);
        Expr::new(
            self.module.types.int(Int::U8),
            ExprKind::Deref(address.into()),
        )
    }

    fn compare(&mut self, op: BinaryOp, left: Expr, right: Expr) -> Expr {
        Expr::new(
            self.module.types.bool(),
            ExprKind::Binary(op, left.into(), right.into()),
        )
    }

    fn integer(&mut self, ty: Ty, depth: u32) -> Expr {
        let (random, u32) = (self.random, self.module.types.int(Int::U32));
        let value = match random.below(if depth == 0 { 11 } else { 24 }) {
            0..2 => return self.constant(ty, random.number()),
            2..4 => return self.read(random.pick(&self.scope)).cast(ty),
            4..7 => {
                return self
                    .read(random.pick(&self.scope[self.scope.len() - 3..]))
                    .cast(ty);
            }
            7 => {
                let name = random.pick(&["thread_index", "block_index", "block_size", "grid_size"]);
                return support(name, u32, vec![self.constant(u32, 0)]).cast(ty);
            }
            8..11 if !self.recent.is_empty() => return random.pick(&self.recent).cast(ty),
            8..11 => return self.constant(ty, random.below(4)),
            11..18 => {
                let op = random.pick(&[
                    Add, Add, Add, Add, Sub, Sub, Mul, Mul, BitAnd, BitOr, BitXor, Shl, Shr,
                ]);
                self.integer(ty, depth - 1)
                    .combined(op, self.integer(ty, depth - 1))
            }
            18 | 19 => {
                let by = random.below(9);
                let (op, by) = random.pick(&[
                    (Div, by + 1),
                    (Rem, by + 1),
                    (Shr, by),
                    (Shl, by),
                    (BitAnd, !0 << by),
                ]);
                self.integer(ty, depth - 1)
                    .combined(op, self.constant(ty, by))
            }
            20 => {
                let parts = [
                    self.condition(0),
                    self.integer(ty, depth - 1),
                    self.integer(ty, depth - 1),
                ];
                let [condition, then, otherwise] = parts.map(Box::new);
                Expr::new(ty, ExprKind::Select(condition, then, otherwise))
            }
            21 if random.below(2) == 0 => {
                let (start, len) = (self.integer(ty, 0), self.integer(ty, 0));
                start.clone().combined(Add, len).combined(Sub, start)
            }
            21 => self
                .integer(random.pick(&self.integers), depth - 1)
                .cast(ty),
            22 => {
                let op = random.pick(&[UnaryOp::Not, UnaryOp::Neg]);
                Expr::new(ty, ExprKind::Unary(op, self.integer(ty, depth - 1).into()))
            }
            _ => {
                let usize = self.module.types.int(Int::USIZE);
                let index = self.integer(usize, 0);
                self.element(index).cast(ty)
            }
        };
        self.recent.push(value.clone());
        value
    }

    fn condition(&mut self, depth: u32) -> Expr {
        let (random, ty) = (self.random, self.random.pick(&self.integers));
        if depth > 0 && random.below(3) == 0 {
            let (first, second, and) = (
                self.condition(depth - 1),
                self.condition(depth - 1),
                random.below(2),
            );
            let settled = Expr::new(first.ty, ExprKind::Scalar((1 - and).into()));
            let [then, otherwise] = if and == 1 {
                [second, settled]
            } else {
                [settled, second]
            };
            return Expr::new(
                first.ty,
                ExprKind::Select(first.into(), then.into(), otherwise.into()),
            );
        }
        let left = self.integer(ty, 1);
        let right = match random.below(6) {
            0 => self.view(1).cast(ty),
            _ => self.integer(ty, 0),
        };
        self.compare(random.pick(&[Lt, Lt, Lt, Le, Gt, Ge, Eq, Ne]), left, right)
    }
}
