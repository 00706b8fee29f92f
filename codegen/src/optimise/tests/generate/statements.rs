//! Random statements.

use super::{Generator, stmt, support};
use crate::ir::BinaryOp::*;
use crate::ir::{Expr, ExprKind, Loop, Site, Stmt, StmtKind, Unroll};
use crate::optimise::walk::new_local;
use crate::types::{Ty, Type};

impl Generator<'_> {
    fn declare(&mut self, value: Expr, out: &mut Vec<Stmt>) -> Expr {
        let local = new_local(
            &mut self.locals,
            self.random.pick(&["", "x"]).into(),
            value.ty,
        );
        if matches!(self.module.types[value.ty], Type::Int(_)) {
            self.scope.push(local);
        }
        out.push(stmt(StmtKind::Let(local, Some(value))));
        self.read(local)
    }

    fn check(&mut self, fails: Expr, shown: Expr, out: &mut Vec<Stmt>) {
        self.labels += 1;
        let panic = stmt(StmtKind::Panic(self.labels, Site::Here(0), vec![shown]));
        out.push(stmt(StmtKind::If(fails, vec![panic], Vec::new())));
    }

    pub(super) fn block(&mut self, depth: u32, mut out: Vec<Stmt>) -> Vec<Stmt> {
        let outer = (self.scope.len(), self.recent.len());
        for _ in 0..1 + self.random.below(3 + u64::from(depth)) {
            self.statement(depth, &mut out);
        }
        self.scope.truncate(outer.0);
        self.recent.truncate(outer.1);
        out
    }

    fn statement(&mut self, depth: u32, out: &mut Vec<Stmt>) {
        let (random, ty) = (self.random, self.random.pick(&self.integers));
        match random.below(if depth == 0 { 12 } else { 18 }) {
            0 | 1 => {
                let value = self.integer(ty, 2);
                self.declare(value, out);
            }
            2..4 => {
                let place = self.read(random.pick(&self.scope));
                let value = match random.pick(&[Add, Add, Add, Sub, BitXor, Mul, Eq]) {
                    Eq => self.integer(place.ty, 2),
                    op => place.clone().combined(op, self.integer(place.ty, 0)),
                };
                out.push(stmt(StmtKind::Assign(place, value)));
            }
            4..9 => {
                let (len, depth) = (self.view(1), random.below(3) as u32);
                let index = self.integer(ty, depth).cast(len.ty);
                let index = self.declare(index, out);
                let outside = self.compare(Ge, index.clone(), len);
                self.check(outside, index.clone(), out);
                let place = self.element(index);
                let value = self.integer(ty, 1).cast(place.ty);
                out.push(stmt(StmtKind::Assign(place, value)));
            }
            9 => {
                let (a, b, bool) = (
                    self.integer(ty, 1),
                    self.integer(ty, 0),
                    self.module.types.bool(),
                );
                let op = random.pick(&[Add, Sub, Mul, Div, Rem]);
                let fails = match op {
                    Div | Rem => self.compare(Le, b.clone(), self.constant(ty, 0)),
                    _ => support(
                        &format!("{}_overflows", op.method()),
                        bool,
                        vec![a.clone(), b.clone()],
                    ),
                };
                self.check(fails, b.clone(), out);
                self.declare(a.combined(op, b), out);
            }
            10 | 11 => {
                let jump = match (random.below(3), &self.loops[..]) {
                    (0, _) | (_, []) => {
                        StmtKind::Return(Expr::new(self.module.types.unit(), ExprKind::Undefined))
                    }
                    (1, loops) => StmtKind::Break(random.pick(loops)),
                    (_, loops) => StmtKind::Continue(random.pick(loops)),
                };
                out.push(stmt(StmtKind::If(
                    self.condition(1),
                    vec![stmt(jump)],
                    Vec::new(),
                )));
            }
            12..15 => {
                let (condition, then) = (self.condition(2), self.block(depth - 1, Vec::new()));
                let otherwise = (random.below(3) == 0).then(|| self.block(depth - 1, Vec::new()));
                out.push(stmt(StmtKind::If(
                    condition,
                    then,
                    otherwise.unwrap_or_default(),
                )));
            }
            _ => self.repeat(ty, depth, out),
        }
    }

    fn repeat(&mut self, ty: Ty, depth: u32, out: &mut Vec<Stmt>) {
        let assign = |place: &Expr, value| stmt(StmtKind::Assign(place.clone(), value));
        let (start, end, step) = (
            self.integer(ty, 0),
            self.integer(ty, 1),
            self.integer(ty, 0),
        );
        let outer = self.scope.len();
        let [end, step, next] = [end, step, start].map(|value| self.declare(value, out));
        let (form, mut head) = (self.random.below(4), Vec::new());
        let mut condition =
            self.compare(if form == 1 { Le } else { Lt }, next.clone(), end.clone());
        // Only a `while` loop's body can change what it tests.
        self.scope
            .truncate(if form == 3 { usize::MAX } else { outer });
        let item = self.declare(next.clone(), &mut head);
        match form {
            0 => {}
            1 => {
                condition = self.declare(condition, out);
                head.push(assign(
                    &next,
                    item.clone().combined(Add, self.constant(ty, 1)),
                ));
                head.push(assign(&condition, self.compare(Lt, item, end)));
            }
            2 => {
                let most = self.constant(ty, self.random.pick(&[127, !0, i32::MAX as u64]));
                let fits = self.compare(Le, step.clone(), most.combined(Sub, item.clone()));
                let fits = support("usually", fits.ty, vec![fits]);
                let stepped =
                    ExprKind::Select(fits.into(), item.combined(Add, step).into(), end.into());
                head.push(assign(&next, Expr::new(ty, stepped)));
            }
            _ => head.push(assign(
                &next,
                item.combined(self.random.pick(&[Add, Add, Sub, Mul]), step),
            )),
        }
        self.labels += 1;
        let label = self.labels;
        self.loops.push(label);
        let body = self.block(depth - 1, head);
        self.loops.pop();
        self.scope.truncate(outer);
        out.push(stmt(StmtKind::Loop(Loop {
            label,
            condition: Some(condition),
            counter: next.local().filter(|_| form == 0),
            unroll: Unroll::Unspecified,
            body,
        })));
    }
}
