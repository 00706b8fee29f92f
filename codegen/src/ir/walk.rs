//! Ways round statements and expressions.

use super::{Expr, Label, Loop, Stmt, StmtKind};
use crate::program::Location;

impl Stmt {
    pub fn new(at: Location, kind: StmtKind) -> Stmt {
        Stmt { at, kind }
    }

    /// Its own expressions, without those of the statements inside it.
    pub fn exprs(&mut self) -> Vec<&mut Expr> {
        use StmtKind::*;
        match &mut self.kind {
            Let(_, value) => value.iter_mut().collect(),
            Assign(place, value) => vec![place, value],
            Call(_, _, operands) | Panic(_, _, operands) => operands.iter_mut().collect(),
            If(value, ..) | Return(value) => vec![value],
            Loop(repeated) => repeated.condition.iter_mut().collect(),
            Block(..) | Break(_) | Continue(_) | Unreachable => vec![],
        }
    }

    pub fn bodies(&mut self) -> Vec<&mut Vec<Stmt>> {
        use StmtKind::*;
        match &mut self.kind {
            If(_, then, otherwise) => vec![then, otherwise],
            Loop(repeated) => vec![&mut repeated.body],
            Block(_, body) => vec![body],
            Let(..) | Assign(..) | Call(..) | Panic(..) => vec![],
            Return(_) | Break(_) | Continue(_) | Unreachable => vec![],
        }
    }
}

/// Whether any statement in `body` breaks to `label`.
pub fn breaks_to(body: &[Stmt], label: Label) -> bool {
    body.iter().any(|stmt| match &stmt.kind {
        StmtKind::Break(target) => *target == label,
        StmtKind::If(_, then, otherwise) => breaks_to(then, label) || breaks_to(otherwise, label),
        StmtKind::Loop(Loop { body, .. }) | StmtKind::Block(_, body) => breaks_to(body, label),
        _ => false,
    })
}

/// Calls `visit` on each outermost expression, with whether it is being assigned to.
pub fn each_expr(body: &mut [Stmt], visit: &mut dyn FnMut(&mut Expr, bool)) {
    each_stmt(body, &mut |stmt| {
        let assigns = matches!(stmt.kind, StmtKind::Assign(..));
        for (position, expr) in stmt.exprs().into_iter().enumerate() {
            visit(expr, assigns && position == 0);
        }
    });
}

/// Visits each statement, and then those inside it.
pub fn each_stmt(body: &mut [Stmt], visit: &mut dyn FnMut(&mut Stmt)) {
    for stmt in body {
        visit(stmt);
        for inner in stmt.bodies() {
            each_stmt(inner, visit);
        }
    }
}

/// Visits each part of an expression, and then the expression.
pub fn each_node(expr: &mut Expr, visit: &mut dyn FnMut(&mut Expr)) {
    for operand in expr.operands() {
        each_node(operand, visit);
    }
    visit(expr);
}

pub fn every_node(body: &mut [Stmt], visit: &mut dyn FnMut(&mut Expr)) {
    each_expr(body, &mut |expr, _| each_node(expr, visit));
}
