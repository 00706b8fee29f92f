//! Lowers the step of one of the library's iterators in place, so that no `Option` is built.
//!
//! NVRTC does not carry a tag from the branch that sets it to the branch that tests it. With an
//! `Option` in between it finds no loop counter, and so neither unrolls nor keeps arrays in
//! registers. Here `return None` becomes a jump to where the caller would have gone.

use super::iterate::Exit;
use crate::facts::FunctionId;
use crate::ir::{Callee, Expr, ExprKind, Label, Site, Stmt, StmtKind};
use crate::lower::Result;
use crate::lower::body::{Body, Source};
use crate::syntax::{self, Pattern};
use std::mem::{replace, take};

/// What the statements of an inlined step refer to in their caller.
struct Caller {
    item: Expr,
    done: Label,
    exit: Exit,
}

impl Body<'_, '_> {
    /// Calls a function that returns an `Option`, and gives what is in it. The arguments are stable.
    pub(super) fn call_for_item(
        &mut self,
        function: FunctionId,
        arguments: Vec<Expr>,
        exit: Exit,
    ) -> Result<Expr> {
        let syntax = self.cx.syntax(function);
        let syntax = self.blame(syntax)?;
        if !syntax.library {
            let option = self.call(function, arguments)?;
            return Ok(self.item_or(option, exit));
        }
        let signature = self.cx.signature(function);
        let (_, option) = self.blame(signature)?;
        let ty = self.types().fields(option, 1)[0];
        let (item, done) = (self.declare("", ty, None), self.label());

        let source = Source {
            facts: &self.cx.unit.functions[function],
            library: true,
            ..self.source
        };
        let outer = (
            replace(&mut self.source, source),
            replace(&mut self.result, option),
            replace(&mut self.track_caller, true),
            take(&mut self.bindings),
            take(&mut self.targets),
            self.returns,
        );
        let lowered = self.nested(|this| this.inlined(&syntax, arguments));
        (
            self.source,
            self.result,
            self.track_caller,
            self.bindings,
            self.targets,
            self.returns,
        ) = outer;

        let caller = Caller { item, done, exit };
        let (body, _) = self.blame(lowered)?;
        let mut body = self.adopt(body, &caller);
        body.pop_if(|last| matches!(last.kind, StmtKind::Break(label) if label == done));
        self.push(StmtKind::Block(done, body));
        Ok(caller.item)
    }

    fn inlined(&mut self, function: &syntax::Function, arguments: Vec<Expr>) -> Result<()> {
        for ((pattern, _), value) in function.signature.parameters.iter().zip(arguments) {
            match pattern {
                Pattern::Bind(variable, None) if !variable.mutable => {
                    self.bindings.insert(variable.binding, value);
                }
                _ => self.bind(pattern, &value, false)?,
            }
        }
        self.leave(&function.body)
    }

    /// Moves statements to the caller's line, and turns their returns into jumps.
    fn adopt(&mut self, body: Vec<Stmt>, caller: &Caller) -> Vec<Stmt> {
        let outer = take(&mut self.out);
        for Stmt { mut kind, .. } in body {
            match &mut kind {
                StmtKind::Return(Expr {
                    kind: ExprKind::Aggregate(0, _),
                    ..
                }) => kind = caller.exit.statement(),
                StmtKind::Return(option) => {
                    let item = self.item_or(option.clone(), caller.exit);
                    self.assign(caller.item.clone(), item);
                    kind = StmtKind::Break(caller.done);
                }
                StmtKind::If(_, then, otherwise) => {
                    *then = self.adopt(take(then), caller);
                    *otherwise = self.adopt(take(otherwise), caller);
                }
                StmtKind::Loop(repeated) => {
                    repeated.body = self.adopt(take(&mut repeated.body), caller)
                }
                StmtKind::Block(_, body) => *body = self.adopt(take(body), caller),
                StmtKind::Panic(_, site @ Site::Caller, _)
                | StmtKind::Call(_, Callee::Function(_, Some(site @ Site::Caller)), _) => {
                    *site = self.site()
                }
                _ => {}
            }
            self.push(kind);
        }
        replace(&mut self.out, outer)
    }

    fn item_or(&mut self, option: Expr, exit: Exit) -> Expr {
        if let ExprKind::Aggregate(1, _) = option.kind {
            return self.field(option, 1, 0);
        }
        let option = self.stable(option);
        let none = self.is_variant(&option, 0);
        self.exit_if(none, exit);
        self.field(option, 1, 0)
    }

    pub(super) fn exit_if(&mut self, condition: Expr, exit: Exit) {
        let (at, kind) = (self.at, exit.statement());
        self.push(StmtKind::If(condition, vec![Stmt { at, kind }], Vec::new()));
    }
}
