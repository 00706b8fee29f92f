//! Patterns, and the values that they are matched against.

use super::Generator;
use super::scope::{Access, Variable};
use super::types::{Form, Shape, Ty};

/// How a pattern's names bind.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Nothing,
    Value,
    /// By value, or with `ref` or `ref mut`.
    Explicit(Access),
    /// The scrutinee is a reference.
    Default(Access),
}

pub struct Scrutinee {
    pub text: String,
    pub ty: Ty,
    pub mode: Mode,
    /// The variable that a guard must leave alone.
    pub root: Option<usize>,
}

impl Generator {
    pub fn scrutinee(&mut self) -> Scrutinee {
        let (mut ty, access, mut root) = (self.ty(), self.access(), None);
        let (text, mode) = match self.random.below(10) {
            0..3 => {
                if let (Ty::Array(item, _), true) = (&ty, self.random.percent(60)) {
                    ty = item.slice();
                }
                (self.reference(&ty, access), Mode::Default(access))
            }
            3 => (self.lent(&ty, access), Mode::Explicit(access)),
            4..7 if let Some(place) = self.place(Access::Read, Ty::is_sized) => {
                (ty, root) = (place.ty, Some(place.root));
                (place.text, Mode::Value)
            }
            _ => (self.temporary(&ty), Mode::Value),
        };
        Scrutinee {
            text,
            ty,
            mode,
            root,
        }
    }

    /// A pattern that can fail and binds nothing.
    pub fn test_pattern(&self, ty: &Ty) -> String {
        self.pattern(ty, Mode::Nothing, true, &mut Vec::new())
    }

    pub fn pattern(
        &self,
        ty: &Ty,
        mode: Mode,
        refutable: bool,
        bound: &mut Vec<Variable>,
    ) -> String {
        let shapes = ty.shapes();
        match (ty, self.random.below(10)) {
            (Ty::Slice(item), _) if refutable => {
                let shape = &item.array(self.random.below(4)).shapes()[0];
                self.fields(ty, shape, mode, true, bound)
            }
            (Ty::Generic | Ty::Slice(_), _) => self.binding(ty, mode, bound),
            (_, 0 | 1) if refutable => self.alternatives(ty, mode, bound),
            (_, 2) if refutable && mode != Mode::Nothing => {
                let name = self.bind(ty, mode, bound);
                format!("{name} @ ({})", self.test_pattern(ty))
            }
            // A constant does not match through a reference.
            (Ty::Int(_), 3)
                if refutable
                    && mode == Mode::Value
                    && let Some(name) = self.constant(ty) =>
            {
                name
            }
            (Ty::Int(_) | Ty::Float(_) | Ty::Char, 3..7) if refutable => self.range_pattern(ty),
            _ if refutable && ty.is_primitive() => self.plain_literal(ty),
            _ if refutable || (shapes.len() == 1 && self.random.percent(50)) => {
                self.fields(ty, &self.random.pick(&shapes), mode, refutable, bound)
            }
            _ => self.binding(ty, mode, bound),
        }
    }

    fn binding(&self, ty: &Ty, mode: Mode, bound: &mut Vec<Variable>) -> String {
        match mode == Mode::Nothing || self.random.percent(15) {
            true => "_".into(),
            false => self.bind(ty, mode, bound),
        }
    }

    fn bind(&self, ty: &Ty, mode: Mode, bound: &mut Vec<Variable>) -> String {
        let (name, coin) = (self.name(bound), self.random.percent(60));
        let (prefix, variable) = match mode {
            Mode::Default(access) => ("", Variable::reference(&name, ty, access)),
            Mode::Explicit(access) if coin => {
                let prefix = if access == Access::Write {
                    "ref mut "
                } else {
                    "ref "
                };
                (prefix, Variable::reference(&name, ty, access))
            }
            _ => (
                if coin { "mut " } else { "" },
                Variable::value(&name, ty, coin),
            ),
        };
        bound.push(variable);
        format!("{prefix}{name}")
    }

    /// The pattern of one shape, in which `..` may stand for some fields.
    pub fn fields(
        &self,
        ty: &Ty,
        shape: &Shape,
        mode: Mode,
        refutable: bool,
        bound: &mut Vec<Variable>,
    ) -> String {
        let count = shape.fields.len();
        let start = self.random.below(count + 1);
        let skipped = self
            .random
            .percent(35)
            .then(|| start..start + self.random.below(count - start + 1));
        let mut parts = Vec::new();
        for (index, field) in shape.fields.iter().enumerate() {
            if !skipped
                .as_ref()
                .is_some_and(|skipped| skipped.contains(&index))
            {
                let part = self.pattern(field, mode, refutable && self.random.percent(45), bound);
                parts.push(match shape.form {
                    Form::Named => format!("{}: {part}", shape.field(index)),
                    _ => part,
                });
            }
        }
        match (skipped, ty) {
            (None, _) => {}
            (Some(_), _) if shape.form == Form::Named => parts.push("..".into()),
            (Some(skipped), Ty::Array(item, _) | Ty::Slice(item)) if mode != Mode::Nothing => {
                let rest = if ty.is_sized() {
                    item.array(skipped.len())
                } else {
                    ty.clone()
                };
                parts.insert(start, format!("{} @ ..", self.bind(&rest, mode, bound)));
            }
            (Some(_), _) => parts.insert(start, "..".into()),
        }
        shape.around(&parts)
    }

    /// An or-pattern, whose sides may bind one name to different fields.
    fn alternatives(&self, ty: &Ty, mode: Mode, bound: &mut Vec<Variable>) -> String {
        let shapes = ty.shapes();
        let mut slots = Vec::new();
        for shape in &shapes {
            slots.extend(
                shape
                    .fields
                    .iter()
                    .enumerate()
                    .map(|(index, field)| (shape, index, field)),
            );
        }
        if slots.is_empty() || mode == Mode::Nothing {
            return format!("({} | {})", self.test_pattern(ty), self.test_pattern(ty));
        }
        let (_, _, wanted) = self.random.pick(&slots);
        slots.retain(|slot| slot.2 == wanted);
        let name = self.bind(wanted, mode, bound);
        let sides = [0; 2].map(|_| {
            let (shape, chosen, _) = self.random.pick(&slots);
            shape.with(shape.fields.iter().enumerate().map(|(index, field)| {
                match index == chosen {
                    true => name.clone(),
                    false => self.pattern(
                        field,
                        Mode::Nothing,
                        self.random.percent(50),
                        &mut Vec::new(),
                    ),
                }
            }))
        });
        format!("({})", sides.join(" | "))
    }

    /// A pattern whose names come into scope.
    pub fn declare(&mut self, ty: &Ty, mode: Mode, refutable: bool) -> String {
        let mut bound = Vec::new();
        let pattern = self.pattern(ty, mode, refutable, &mut bound);
        self.scope.variables.extend(bound);
        pattern
    }
}
