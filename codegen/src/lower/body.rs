//! The state of the function being lowered: its locals, its statements and its facts.

use super::{Lowerer, Result, Stop};
use crate::facts::{self, Fact, RecordKind, TypeRef};
use crate::ir::{self, Expr, ExprKind, Local, Stmt, StmtKind};
use crate::program::{Location, Refusal};
use crate::syntax::{self, Binding, Pattern, Position, Signature, Slot};
use crate::types::{Record, Ty, Type, Types};
use std::collections::HashMap;

pub const MISSING_FACT: &str =
    "rustc's answer for this code is missing; this is a bug in `chevrons`";

const LOCAL_BYTES: usize = 512 * 1024;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub facts: &'a facts::Function,
    pub library: bool,
    pub overflow_checks: bool,
}

/// A loop or block that `break` can leave.
pub struct Target {
    pub source: syntax::Label,
    pub label: ir::Label,
    pub result: Option<Expr>,
    pub reached: bool,
}

pub struct Body<'l, 'a> {
    pub cx: &'l mut Lowerer<'a>,
    pub source: Source<'a>,
    pub at: Location,
    start: Location,
    pub locals: Vec<Local>,
    pub parameters: usize,
    pub bindings: HashMap<Binding, Expr>,
    pub out: Vec<Stmt>,
    pub targets: Vec<Target>,
    pub labels: usize,
    pub result: Ty,
    pub track_caller: bool,
    pub panics: bool,
    pub waits: bool,
    pub returns: bool,
    pub impure: bool,
    /// Counts the statements that could change what an expression reads.
    pub writes: usize,
}

impl<'l, 'a> Body<'l, 'a> {
    pub fn new(cx: &'l mut Lowerer<'a>, source: Source<'a>, at: Position) -> Self {
        let at = Location {
            file: source.facts.file,
            line: at.line,
            column: at.column,
        };
        Self {
            result: cx.module.types.unit(),
            cx,
            source,
            at,
            start: at,
            locals: Vec::new(),
            parameters: 0,
            bindings: HashMap::new(),
            out: Vec::new(),
            targets: Vec::new(),
            labels: 0,
            track_caller: false,
            panics: false,
            returns: false,
            impure: false,
            waits: false,
            writes: 0,
        }
    }

    /// Lowers the parameters, after any that exist already, and then the body.
    pub fn define(&mut self, signature: &Signature, body: &syntax::Expr) -> Result<()> {
        self.result = self.ty(signature.result)?;
        let mut values = Vec::new();
        for &(_, slot) in &signature.parameters {
            let ty = self.ty(slot)?;
            values.push(self.local("", ty));
        }
        self.parameters = self.locals.len();
        let (statements, _) = self.nested(|this| {
            for ((pattern, _), value) in signature.parameters.iter().zip(values) {
                this.bind_parameter(pattern, value)?;
            }
            this.leave(body)
        })?;
        self.out = statements;
        let types = &self.cx.module.types;
        let mut held = self
            .locals
            .iter()
            .map(|local| local.ty)
            .chain([self.result]);
        match held.find(|&ty| types.layout(ty).size > LOCAL_BYTES) {
            Some(large) => self.refuse(format!(
                "a `{}` in this function is over CUDA's 512 KiB for a thread; keep it in a buffer",
                self.name(large)
            )),
            None => Ok(()),
        }
    }

    fn bind_parameter(&mut self, pattern: &Pattern, value: Expr) -> Result<()> {
        match (pattern, &value.kind) {
            (Pattern::Bind(variable, None), &ExprKind::Local(index)) if !variable.by_reference => {
                self.locals[index].name = variable.name.clone();
                self.locals[index].mutable = variable.mutable;
                self.bindings.insert(variable.binding, value);
                Ok(())
            }
            _ => self.bind(pattern, &value, false),
        }
    }

    /// Adds the function to the module.
    pub fn finish(self, name: &str) -> usize {
        self.cx.module.functions.push(ir::Function {
            name: name.into(),
            at: self.start,
            locals: self.locals,
            parameters: self.parameters,
            result: self.result,
            body: self.out,
            panics: self.panics,
            track_caller: self.track_caller && self.panics,
            waits: self.waits,
            pure: self.returns && !self.impure && !self.panics,
            diverges: !self.returns,
            library: self.source.library,
        });
        self.cx.module.functions.len() - 1
    }

    pub fn types(&mut self) -> &mut Types {
        &mut self.cx.module.types
    }

    pub fn kind(&self, ty: Ty) -> Type {
        self.cx.module.types[ty]
    }

    pub fn name(&self, ty: Ty) -> String {
        self.cx.module.types.name(ty)
    }

    pub fn refuse<T>(&self, message: impl Into<String>) -> Result<T> {
        let (message, location) = (message.into(), self.at);
        Err(Stop::Refused(
            Refusal { message, location },
            self.source.library,
        ))
    }

    /// Refuses an operation that `ty` does not have in device code.
    pub fn unsupported<T>(&self, what: &str, ty: Ty) -> Result<T> {
        let advice = match self.kind(ty) {
            Type::Opaque(_) => {
                "mark the type `#[device]`, or if it is marked, name it in a `let` or a signature"
            }
            _ => "device code cannot go through a user's `Deref`, so name the inner value",
        };
        self.refuse(format!("cannot {what} `{}`: {advice}", self.name(ty)))
    }

    /// Moves a callee's refusal to this line, if the user has no line of their own in it.
    pub fn blame<T>(&self, result: Result<T>) -> Result<T> {
        match result {
            Err(Stop::Refused(refusal, true)) => self.refuse(refusal.message),
            other => other,
        }
    }

    pub fn fact(&self, slot: Slot) -> Result<&'a Fact> {
        match self.source.facts.facts.get(&slot) {
            Some(Fact::Refusal(reason)) => self.refuse(reason),
            Some(fact) => Ok(fact),
            None => self.refuse(MISSING_FACT),
        }
    }

    pub fn ty(&mut self, slot: Slot) -> Result<Ty> {
        match *self.fact(slot)? {
            Fact::Type(ty) => self.resolve(ty),
            _ => self.refuse(MISSING_FACT),
        }
    }

    pub fn resolve(&mut self, ty: TypeRef) -> Result<Ty> {
        let ty = self.cx.module.types.resolve(self.cx.unit, ty);
        let types = &self.cx.module.types;
        // Tuples and `core`'s types need it only for their parts, which are looked at too.
        let own_drop = |r: &Record| {
            r.needs_drop && r.kind != RecordKind::Tuple && !r.name.starts_with("core::")
        };
        if types.contains(ty, &|ty| types.record(ty).is_some_and(own_drop)) {
            return self.refuse(format!(
                "`{}` needs `Drop`, which device code never runs; use a type without it",
                self.name(ty)
            ));
        }
        Ok(ty)
    }

    /// Runs `lower` with errors and statements placed at `at`.
    pub fn located<T>(&mut self, at: Position, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.at;
        (self.at.line, self.at.column) = (at.line, at.column);
        let result = lower(self);
        self.at = outer;
        result
    }

    pub fn push(&mut self, kind: StmtKind) {
        self.out.push(Stmt { at: self.at, kind });
    }

    /// Collects the statements of `lower` apart, with its result unless it diverges.
    pub fn nested<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<Stmt>, Option<T>)> {
        let outer = std::mem::take(&mut self.out);
        let result = lower(self);
        let inner = std::mem::replace(&mut self.out, outer);
        match result {
            Ok(value) => Ok((inner, Some(value))),
            Err(Stop::Diverged) => Ok((inner, None)),
            Err(refused) => Err(refused),
        }
    }

    pub fn label(&mut self) -> ir::Label {
        self.labels += 1;
        self.labels
    }

    /// A new local that no statement declares yet. A temporary has no name.
    pub fn local(&mut self, name: &str, ty: Ty) -> Expr {
        self.locals.push(Local {
            name: name.into(),
            ty,
            mutable: false,
            hoisted: false,
        });
        Expr::new(ty, ExprKind::Local(self.locals.len() - 1))
    }

    pub fn declare(&mut self, name: &str, ty: Ty, value: Option<Expr>) -> Expr {
        self.push(StmtKind::Let(self.locals.len(), value));
        self.local(name, ty)
    }

    /// A temporary that will be assigned to.
    pub fn variable(&mut self, value: Expr) -> Expr {
        let index = self.locals.len();
        let variable = self.declare("", value.ty, Some(value));
        self.locals[index].mutable = true;
        variable
    }

    pub fn assign(&mut self, place: Expr, value: Expr) {
        self.writes += 1;
        self.impure |= !matches!(place.root().kind, ExprKind::Local(_));
        self.push(StmtKind::Assign(place, value));
    }

    /// Whether reading `value` later, or twice, is cheap and gives the same.
    fn is_stable(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Local(index) => !self.locals[*index].mutable,
            ExprKind::Field(base, ..) => self.is_stable(base),
            ExprKind::Address(place) => matches!(place.kind, ExprKind::Local(_)),
            ExprKind::Scalar(_) | ExprKind::Undefined | ExprKind::Constant(_) => true,
            _ => false,
        }
    }

    /// Evaluates `value` here, and gives an expression that keeps the result.
    pub fn stable(&mut self, value: Expr) -> Expr {
        match value.kind {
            _ if self.is_stable(&value) => value,
            ExprKind::Deref(pointer)
                if matches!(self.kind(value.ty), Type::Slice(_) | Type::Str) =>
            {
                let pointer = self.stable(*pointer);
                Expr::new(value.ty, ExprKind::Deref(pointer.into()))
            }
            _ => self.declare("", value.ty, Some(value)),
        }
    }

    /// Lowers `count` operands from left to right. Expressions are evaluated only where they are
    /// used, so an operand is saved first if a later one writes anything.
    pub fn operands(
        &mut self,
        count: usize,
        mut lower: impl FnMut(&mut Self, usize) -> Result<Expr>,
    ) -> Result<Vec<Expr>> {
        let mut lowered = Vec::new();
        for index in 0..count {
            let value = lower(self, index)?;
            lowered.push((value, self.out.len(), self.writes));
        }
        let mut values = Vec::new();
        for (mut value, position, writes) in lowered.into_iter().rev() {
            if writes != self.writes && !value.is_constant() {
                let later = self.out.split_off(position);
                value = self.stable(value);
                self.out.extend(later);
            }
            values.push(value);
        }
        values.reverse();
        Ok(values)
    }

    pub fn unreachable<T>(&mut self) -> Result<T> {
        self.push(StmtKind::Unreachable);
        Err(Stop::Diverged)
    }
}
