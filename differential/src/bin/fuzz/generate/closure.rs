//! Closures, and what their captures lock.

use super::Generator;
use super::pattern::Mode;
use super::scope::{Access, Kind, Variable};
use super::text::bare;
use super::types::Ty;
use std::mem;

impl Generator {
    /// A closure, and whether calling it writes. A parameter marked `true` is behind a `&`.
    fn closure(&mut self, parameters: &[(bool, Ty)], result: &Ty, typed: bool) -> (String, bool) {
        let (outside, earlier) = (self.scope.variables.len(), self.scope.uses.len());
        let moves = self.random.percent(35);
        let targets = mem::take(&mut self.targets);
        let returns = self.returns.replace(result.clone());
        let text = self.scoped(|this| {
            if moves {
                this.hide_what_would_move();
            }
            let (mut bound, mut list) = (Vec::new(), Vec::new());
            for (borrowed, ty) in parameters {
                let pattern = this.pattern(ty, Mode::Value, false, &mut bound);
                list.push(match (borrowed, typed) {
                    (true, true) => format!("&({pattern}): &{ty}"),
                    (true, false) => format!("&({pattern})"),
                    (false, true) => format!("{pattern}: {ty}"),
                    (false, false) => pattern,
                });
            }
            this.scope.variables.extend(bound);
            let count = this.random.below(2);
            let body = this.block_of(count, None, outside, result);
            format!(
                "{}|{}| -> {result} {body}",
                if moves { "move " } else { "" },
                list.join(", ")
            )
        });
        (self.targets, self.returns) = (targets, returns);

        let captures = &self.scope.uses[earlier..];
        if !moves {
            self.scope.locks.extend(captures);
        }
        (text, captures.iter().any(|used| used.1 == Access::Write))
    }

    /// A closure for a method whose bound tells rustc the parameters' types.
    pub fn callback(&mut self, parameters: &[(bool, Ty)], result: &Ty) -> String {
        self.closure(parameters, result, self.random.percent(30)).0
    }

    fn hide_what_would_move(&mut self) {
        for (index, variable) in self.scope.variables.iter().enumerate() {
            let copied = match variable.kind {
                Kind::Value => true,
                Kind::Reference(_) => !variable.mutable,
                _ => false,
            };
            self.scope
                .locks
                .extend((!copied).then_some((index, Access::Write)));
        }
    }

    pub fn let_closure(&mut self) -> String {
        let parameters = Vec::from_iter((0..self.random.below(3)).map(|_| self.ty()));
        let (name, ty) = (self.name(&[]), self.ty());
        let by_value = Vec::from_iter(parameters.iter().map(|ty| (false, ty.clone())));
        self.fuel -= 1;
        let (closure, mutable) = self.closure(&by_value, &ty, true);
        let text = format!(
            "let {}{name} = {closure};",
            if mutable { "mut " } else { "" }
        );
        let kind = Kind::Closure(parameters);
        self.scope.variables.push(Variable {
            name,
            ty,
            kind,
            mutable,
        });
        text
    }

    /// A call of the latest closure that gives `wanted`, or anything.
    pub fn closure_call(&mut self, wanted: Option<&Ty>) -> Option<(String, Ty)> {
        let mut variables = self.scope.variables.iter().cloned().enumerate().rev();
        let (used, name, ty, parameters) = variables.find_map(|(index, variable)| {
            let Variable {
                name,
                ty,
                kind: Kind::Closure(parameters),
                mutable,
            } = variable
            else {
                return None;
            };
            let access = if mutable { Access::Write } else { Access::Read };
            let suits =
                wanted.is_none_or(|wanted| *wanted == ty) && self.scope.allows(index, access);
            suits.then_some(((index, access), name, ty, parameters))
        })?;
        self.scope.uses.push(used);
        self.scope.locks.push(used);
        let arguments = Vec::from_iter(parameters.iter().map(|ty| self.expected(ty))).join(", ");
        let call = match parameters.len() == 1 && self.random.percent(30) {
            true => format!("apply({}{name}, {arguments})", used.1.borrow()),
            false => format!("{name}({arguments})"),
        };
        Some((call, ty))
    }

    /// A closure that is called where it stands, or handed to a generic function.
    pub fn closure_argument(&mut self, ty: &Ty) -> String {
        let function = self.random.pick(&["", "apply", "twice"]);
        let from = if function == "twice" {
            ty.clone()
        } else {
            self.ty()
        };
        let (closure, _) = self.closure(&[(false, from.clone())], ty, true);
        match (function, bare(self.expr(&from))) {
            ("", argument) => format!("({closure})({argument})"),
            (_, argument) => format!("{function}({closure}, {argument})"),
        }
    }
}
