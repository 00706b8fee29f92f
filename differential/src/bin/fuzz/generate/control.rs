//! Branches, loops, and the ways out of them.

use super::Generator;
use super::pattern::{Mode, Scrutinee};
use super::scope::{Access, Variable};
use super::text::bare;
use super::types::{Ty, U8, UNIT};

#[derive(Clone)]
pub enum Target {
    /// A loop's label, and the type of what `break` gives it.
    Loop(String, Ty),
    Block(String, Ty),
    /// The condition of a `while`, which only a label can leave.
    Condition,
}

impl Generator {
    pub fn control(&mut self, ty: &Ty) -> String {
        self.scoped(
            |this| match this.random.below(if *ty == UNIT { 18 } else { 12 }) {
                0..4 => this.branch(ty),
                4..8 => this.matching(ty),
                8 => this.block(this.scope.variables.len(), ty),
                9 => {
                    let label = this.unique("'block");
                    let body = this.body(Target::Block(label.clone(), ty.clone()), ty);
                    format!("{label}: {body}")
                }
                10 => this.endless_loop(ty),
                11 => {
                    let (condition, exit) = (this.expr(&Ty::Bool), this.exit());
                    format!(
                        "if {condition} {{ {exit} }} else {{ {} }}",
                        bare(this.expr(ty))
                    )
                }
                12 | 13 => this.while_loop(),
                _ => this.for_loop(),
            },
        )
    }

    /// An expression that does not finish.
    pub fn exit(&mut self) -> String {
        let chosen = self.random.below(self.targets.len() + 1);
        let implied = chosen + 1 == self.targets.len() && self.random.percent(60);
        let (word, label, ty) = match (self.targets.get(chosen).cloned(), self.returns.clone()) {
            (Some(Target::Loop(label, ty)), _) => {
                let label = if implied { String::new() } else { label };
                match self.random.percent(40) {
                    true => ("continue", label, UNIT),
                    false => ("break", label, ty),
                }
            }
            (Some(Target::Block(label, ty)), _) => ("break", label, ty),
            (_, Some(ty)) if !self.dares() => ("return", String::new(), ty),
            _ => {
                let shown = self.primitive(|ty| !matches!(ty, Ty::Float(_)));
                return format!("panic!(\"stopped at {{:?}}\", {})", self.temporary(&shown));
            }
        };
        let value = if ty == UNIT {
            String::new()
        } else {
            self.expr(&ty)
        };
        Vec::from_iter(
            [word, &label, &value]
                .into_iter()
                .filter(|part| !part.is_empty()),
        )
        .join(" ")
    }

    /// A plain condition or a chain of `let`s, whose names come into scope.
    fn condition(&mut self) -> String {
        let mut links = Vec::new();
        for _ in 0..self.random.pick(&[1, 1, 1, 2, 3]) {
            links.push(match self.random.percent(40) {
                true => {
                    let Scrutinee { text, ty, mode, .. } = self.scrutinee();
                    format!("let {} = {text}", self.declare(&ty, mode, true))
                }
                false => self.expr(&Ty::Bool),
            });
        }
        links.join(" && ")
    }

    fn branch(&mut self, ty: &Ty) -> String {
        let first = self.scope.variables.len();
        let then = self.scoped(|this| format!("if {} {}", this.condition(), this.block(first, ty)));
        match self.random.below(6) {
            0 => format!("{then} else {}", self.branch(ty)),
            1..4 if *ty == UNIT => then,
            _ => format!("{then} else {}", self.block(first, ty)),
        }
    }

    fn matching(&mut self, ty: &Ty) -> String {
        let scrutinee = self.scrutinee();
        let mut text = format!("match {} {{\n", scrutinee.text);
        let (of, mode) = (&scrutinee.ty, scrutinee.mode);
        for _ in 0..1 + self.random.below(2) {
            text += &self.scoped(|this| {
                let first = this.scope.variables.len();
                let mut pattern = this.declare(of, mode, this.random.percent(90));
                if this.random.percent(40) {
                    pattern += &this.guard(first, scrutinee.root);
                }
                match this.random.percent(10) {
                    true => format!("{pattern} => {},\n", this.exit()),
                    false => format!("{pattern} => {},\n", this.block(first, ty)),
                }
            });
        }
        let shapes = Some(of.shapes()).filter(|s| s.len() > 1 && self.random.percent(40));
        for shape in shapes.map_or(vec![None], |shapes| shapes.into_iter().map(Some).collect()) {
            text += &self.scoped(|this| {
                let (first, mut bound) = (this.scope.variables.len(), Vec::new());
                let pattern = match &shape {
                    Some(shape) => this.fields(of, shape, mode, false, &mut bound),
                    None => this.pattern(of, mode, false, &mut bound),
                };
                this.scope.variables.extend(bound);
                format!("{pattern} => {},\n", this.block(first, ty))
            });
        }
        text + "}"
    }

    fn guard(&mut self, first_bound: usize, root: Option<usize>) -> String {
        self.scoped(|this| {
            let frozen = (first_bound..this.scope.variables.len()).chain(root);
            this.scope
                .locks
                .extend(frozen.map(|index| (index, Access::Read)));
            this.fuel += usize::from(this.random.percent(40));
            format!(" if {}", this.expr(&Ty::Bool))
        })
    }

    fn body(&mut self, target: Target, ty: &Ty) -> String {
        self.body_from(self.scope.variables.len(), target, ty)
    }

    fn body_from(&mut self, first: usize, target: Target, ty: &Ty) -> String {
        self.targets.push(target);
        self.fuel += usize::from(self.targets.len() < 3);
        let body = self.block(first, ty);
        self.targets.pop();
        body
    }

    /// A variable that only its loop writes.
    fn counter(&mut self) -> String {
        let name = self.unique("n");
        self.scope
            .variables
            .push(Variable::value(&name, &U8, false));
        name
    }

    fn endless_loop(&mut self, ty: &Ty) -> String {
        let (count, label) = (self.counter(), self.unique("'loop"));
        self.targets.push(Target::Condition);
        let last = self.expr(ty);
        self.targets.pop();
        let body = self.body(Target::Loop(label.clone(), ty.clone()), &UNIT);
        format!(
            "{{\nlet mut {count} = 0u8;\n{label}: loop {{\n{count} += 1;\n\
             if {count} > 3 {{ break {last}; }}\n{body}\n}}\n}}"
        )
    }

    fn while_loop(&mut self) -> String {
        let first = self.scope.variables.len();
        self.targets.push(Target::Condition);
        let condition = self.condition();
        self.targets.pop();
        // Only now, or the condition could hold a borrow of it while it is written.
        let (count, label) = (self.counter(), self.unique("'while"));
        let body = self.body_from(first, Target::Loop(label.clone(), UNIT), &UNIT);
        format!(
            "{{\nlet mut {count} = 0u8;\n\
             {label}: while {count} < 3 && {condition} {{\n{count} += 1;\n{body}\n}}\n}}"
        )
    }

    fn for_loop(&mut self) -> String {
        let (label, access) = (self.unique("'for"), self.access());
        let (items, ty, mode) = match self.random.below(4) {
            0 => {
                let (ty, method) = (
                    self.ty(),
                    if access == Access::Write {
                        ".iter_mut()"
                    } else {
                        ".iter()"
                    },
                );
                let items = self.reference(&ty.slice(), access) + self.random.pick(&["", method]);
                (items, ty, Mode::Default(access))
            }
            1 => {
                let chain = self.chain();
                (chain.text, chain.item, Mode::Value)
            }
            _ => {
                let ty = self.primitive(Ty::is_int);
                (bare(self.range(&ty)), ty, Mode::Value)
            }
        };
        let first = self.scope.variables.len();
        let pattern = self.declare(&ty, mode, false);
        let body = self.body_from(first, Target::Loop(label.clone(), UNIT), &UNIT);
        format!("{label}: for {pattern} in {items} {body}")
    }
}
