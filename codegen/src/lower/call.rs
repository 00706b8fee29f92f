//! Calls of functions, methods and callable values.

use super::Result;
use super::body::{Body, MISSING_FACT};
use super::place::Access;
use crate::facts::{Fact, FunctionId, hidden_message};
use crate::ir::{Callee, Expr, ExprKind, StmtKind};
use crate::syntax::{self, Slot};
use crate::type_name;
use crate::types::{Ty, Type};

impl Body<'_, '_> {
    pub fn call_expr(
        &mut self,
        slot: Slot,
        receiver: Option<&syntax::Expr>,
        arguments: &[syntax::Expr],
    ) -> Result<Expr> {
        let Fact::Callee(function) = *self.fact(slot)? else {
            return self.refuse(MISSING_FACT);
        };
        let signature = self.cx.signature(function);
        let (parameters, result) = self.blame(signature)?;
        self.check_not_hidden(function, parameters.first().copied(), result)?;
        let all: Vec<_> = receiver.into_iter().chain(arguments).collect();
        if all.len() != parameters.len() {
            return self.refuse(MISSING_FACT);
        }
        let arguments = self.operands(all.len(), |this, index| match (index, receiver) {
            (0, Some(receiver)) => this.receiver(receiver, parameters[0]),
            _ => this.value_as(all[index], parameters[index]),
        })?;
        self.call(function, arguments)
    }

    /// Refuses a call whose `Self`, which is that of its receiver or else its result, may have an
    /// unmarked method of the same name.
    fn check_not_hidden(
        &mut self,
        function: FunctionId,
        first: Option<Ty>,
        result: Ty,
    ) -> Result<()> {
        let (unit, callee) = (self.cx.unit, self.cx.syntax(function)?);
        let by_core = callee.library && !self.source.library;
        for &(ty, method) in unit.hidden.iter().filter(|hidden| hidden.1 == callee.name) {
            let types = &mut self.cx.module.types;
            let ty = types.resolve(unit, ty);
            let subject = first.map_or(result, |first| types.pointee(first).unwrap_or(first));
            if by_core && (subject == ty || method == "from" && result == ty) {
                return self.refuse(hidden_message(&self.name(ty), method));
            }
        }
        Ok(())
    }

    /// Redoes rustc's auto-deref and auto-ref, now that the method it chose is known.
    fn receiver(&mut self, receiver: &syntax::Expr, wanted: Ty) -> Result<Expr> {
        let borrowed = match self.kind(wanted) {
            Type::Reference(to, mutable) => Some((to, mutable)),
            _ => None,
        };
        let mut place = self.place(receiver, Access::of(borrowed.is_some_and(|b| b.1)))?;
        loop {
            if place.ty == wanted {
                return Ok(place);
            }
            if let Some((to, mutable)) = borrowed
                && (place.ty == to || self.unsizes(place.ty, to))
            {
                let reference = self.borrow(place, mutable)?;
                return self.coerce(reference, wanted);
            }
            place = match self.kind(place.ty) {
                _ if let Some(inner) = self.auto_deref(&place)? => inner,
                Type::Pointer(..) => return self.coerce(place, wanted),
                _ => return self.unsupported("call this method on", place.ty),
            };
        }
    }

    pub fn call(&mut self, function: FunctionId, arguments: Vec<Expr>) -> Result<Expr> {
        let lowered = self.cx.function(function, self.source.overflow_checks);
        let index = self.blame(lowered)?;
        self.call_lowered(index, arguments)
    }

    fn call_lowered(&mut self, index: usize, arguments: Vec<Expr>) -> Result<Expr> {
        let callee = &self.cx.module.functions[index];
        let (result, pure, diverges) = (callee.result, callee.pure, callee.diverges);
        let parameters = callee.locals[..callee.parameters].iter().map(|p| p.ty);
        let parameters: Vec<_> = parameters.collect();
        self.panics |= callee.panics;
        self.waits |= callee.waits;
        let site = callee.track_caller.then(|| self.site());
        let arguments = arguments.into_iter().zip(parameters);
        let arguments = arguments.map(|(value, ty)| self.coerce(value, ty));
        let arguments = arguments.collect::<Result<_>>()?;
        let callee = Callee::Function(index, site);
        if pure {
            return Ok(Expr::new(result, ExprKind::Call(callee, arguments)));
        }
        let value = self.effect(callee, result, arguments);
        if diverges {
            self.unreachable()
        } else {
            Ok(value)
        }
    }

    /// Emits a call that has to happen here.
    pub fn effect(&mut self, callee: Callee, result: Ty, arguments: Vec<Expr>) -> Expr {
        self.writes += 1;
        self.impure = true;
        self.push(StmtKind::Call(Some(self.locals.len()), callee, arguments));
        self.local("", result)
    }

    pub fn apply_expr(
        &mut self,
        result: Slot,
        callee: &syntax::Expr,
        arguments: &[syntax::Expr],
    ) -> Result<Expr> {
        let result = self.ty(result)?;
        let callee = self.place(callee, Access::Read)?;
        let callee = self.peel(callee)?;
        let callee = match callee.root().kind {
            // This cannot be `call_mut`. If it is `call_once` of a `Copy` closure, then what that
            // changes in its captures must not last.
            ExprKind::Local(index) if !self.locals[index].mutable => self.variable(callee),
            _ => self.pin(callee),
        };
        let mut arguments = self.values(arguments)?;
        let record = self.cx.module.types.record(callee.ty);
        if let Some(function) = record.and_then(|record| record.host_closure) {
            arguments.insert(0, self.field(callee, 0, 0));
            return self.call(function, arguments);
        }
        if let Some(&index) = self.cx.closures.get(&callee.ty) {
            arguments.insert(0, self.borrow(callee, true)?);
            return self.call_lowered(index, arguments);
        }
        match self.kind(callee.ty) {
            Type::Function(function) => self.call(function, arguments),
            Type::Opaque(name) if let Some(variant) = self.constructor(name, result) => {
                let fields = arguments
                    .into_iter()
                    .zip(self.types().fields(result, variant));
                let fields = fields.map(|(value, ty)| self.coerce(value, ty));
                let fields = fields.collect::<Result<_>>()?;
                Ok(Expr::new(result, ExprKind::Aggregate(variant, fields)))
            }
            _ => self.refuse(format!(
                "device code cannot call this `{}`; call a `#[device]` function, or a closure \
                 that is written earlier in device code or in `device_fn!`",
                self.name(callee.ty)
            )),
        }
    }

    /// The variant of `result` that the function item called `name` builds, if it is a constructor.
    fn constructor(&self, name: &str, result: Ty) -> Option<usize> {
        let record = self.cx.module.types.record(result)?;
        let mut path = type_name::bare_path(name);
        path.retain(|segment| *segment != "{{constructor}}");
        let variant = match record.is_enum() {
            true => path
                .pop()
                .and_then(|last| record.variants.iter().position(|v| v.name == last))?,
            false => 0,
        };
        (path == type_name::bare_path(record.name)).then_some(variant)
    }
}
