//! Questions about statements, and small constructors.

pub use crate::ir::{breaks_to, each_node, each_stmt, every_node};

use crate::ir::{BinaryOp, Callee, Expr, ExprKind, Local, Stmt, StmtKind, UnaryOp};
use crate::types::Ty;
use std::mem::replace;

pub fn any_node(expr: &mut Expr, test: &dyn Fn(&Expr) -> bool) -> bool {
    test(expr) || (expr.operands().into_iter()).any(|operand| any_node(operand, test))
}

/// Whether control never reaches the end of `body`.
pub fn diverges(body: &[Stmt]) -> bool {
    use StmtKind::*;
    body.last().is_some_and(|last| match &last.kind {
        Break(_) | Continue(_) | Return(_) | Panic(..) | Unreachable => true,
        If(_, then, otherwise) => diverges(then) && diverges(otherwise),
        _ => false,
    })
}

/// Whether every way through `body` is a panic, with nothing done before it.
pub fn only_panics(body: &[Stmt]) -> bool {
    fn harmless(body: &[Stmt]) -> bool {
        body.iter().all(|stmt| match &stmt.kind {
            StmtKind::Let(..) | StmtKind::Panic(..) => true,
            StmtKind::If(_, then, otherwise) => harmless(then) && harmless(otherwise),
            _ => false,
        })
    }
    diverges(body) && harmless(body)
}

/// The local that a statement changes after its declaration, wholly or in part.
pub fn assigned(kind: &StmtKind) -> Option<usize> {
    match kind {
        StmtKind::Assign(place, _) => place.root().local(),
        StmtKind::Loop(repeated) => repeated.counter,
        _ => None,
    }
}

pub fn declared(kind: &StmtKind) -> Option<usize> {
    match kind {
        StmtKind::Let(local, _) | StmtKind::Call(Some(local), ..) => Some(*local),
        _ => None,
    }
}

pub fn new_local(locals: &mut Vec<Local>, name: String, ty: Ty) -> usize {
    locals.push(Local {
        name,
        ty,
        mutable: true,
        hoisted: false,
    });
    locals.len() - 1
}

impl BinaryOp {
    /// The comparison of integers that holds when this one does not.
    pub fn opposite(self) -> Option<BinaryOp> {
        use BinaryOp::*;
        let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)];
        pairs
            .into_iter()
            .find_map(|(op, opposite)| (op == self).then_some(opposite))
    }
}

impl Expr {
    pub fn local(&self) -> Option<usize> {
        match self.kind {
            ExprKind::Local(index) => Some(index),
            _ => None,
        }
    }

    /// The name and arguments of a call to a support function.
    pub fn support(&self) -> Option<(&str, &[Expr])> {
        match &self.kind {
            ExprKind::Call(Callee::Support(name, _), arguments) => Some((name, arguments)),
            _ => None,
        }
    }

    pub fn take(&mut self) -> Expr {
        Expr::new(self.ty, replace(&mut self.kind, ExprKind::Undefined))
    }

    pub fn cast(self, ty: Ty) -> Expr {
        match self.ty == ty {
            true => self,
            false => Expr::new(ty, ExprKind::Cast(self.into())),
        }
    }

    pub fn negated(self) -> Expr {
        Expr::new(self.ty, ExprKind::Unary(UnaryOp::Not, self.into()))
    }

    pub fn combined(self, op: BinaryOp, other: Expr) -> Expr {
        Expr::new(self.ty, ExprKind::Binary(op, self.into(), other.into()))
    }
}
