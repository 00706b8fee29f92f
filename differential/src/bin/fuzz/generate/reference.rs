//! References and slices. What they borrow stays locked until the scope ends.

use super::Generator;
use super::scope::{Access, Kind, Variable};
use super::text::bare;
use super::types::{Ty, USIZE};

impl Generator {
    pub fn access(&self) -> Access {
        self.random.pick(&[Access::Read, Access::Write])
    }

    /// A `&ty` or a `&mut ty`.
    pub fn reference(&mut self, ty: &Ty, access: Access) -> String {
        let target = match ty {
            Ty::Slice(item) => self.slice(item, access),
            _ => self.lent(ty, access),
        };
        format!("({}{target})", access.borrow())
    }

    fn slice(&mut self, item: &Ty, access: Access) -> String {
        let suits = |ty: &Ty| matches!(ty, Ty::Array(of, 1..) | Ty::Slice(of) if **of == *item);
        let (base, ty) = match self.place(access, suits) {
            Some(place) => {
                self.scope.locks.push((place.root, access));
                (place.text, place.ty)
            }
            None => {
                let ty = item.array(2 + self.random.below(3));
                (self.temporary(&ty), ty)
            }
        };
        let Ty::Array(_, len) = ty else {
            let ranges = if self.dares() {
                ["[1..]", "[..2]"]
            } else {
                ["", "[..]"]
            };
            return base + self.random.pick(&ranges);
        };
        let range = match self.random.below(6) {
            0 => format!("{}..", self.index(len)),
            1 => format!("..={}", self.index(len)),
            2 => format!("{}..{len}", self.index(len)),
            3 if self.dares() => format!("{} % 4..{}", self.expr(&USIZE), self.index(len + 1)),
            _ => "..".into(),
        };
        format!("{base}[{range}]")
    }

    /// A reference that a call returns. No temporary would live long enough for it.
    pub fn chosen_reference(&mut self, ty: &Ty, access: Access) -> Option<String> {
        let mut arguments = vec![bare(self.expr(&Ty::Bool))];
        for _ in 0..2 {
            let place = self.place_of(ty, access)?;
            self.scope.locks.push((place.root, access));
            arguments.push(format!("{}{}", access.borrow(), place.text));
        }
        Some(format!("either({})", arguments.join(", ")))
    }

    pub fn let_reference(&mut self) -> Option<String> {
        let (access, name) = (self.access(), self.name(&[]));
        let ty = match self.ty() {
            Ty::Array(item, _) if self.random.percent(60) => item.slice(),
            ty => ty,
        };
        let mut variable = Variable::reference(&name, &ty, access);
        let value = match self.random.below(7) {
            0 => self.chosen_reference(&ty, access)?,
            1 => {
                let condition = self.expr(&Ty::Bool);
                let [then, otherwise] = [0; 2].map(|_| bare(self.reference(&ty, access)));
                format!("if {condition} {{ {then} }} else {{ {otherwise} }}")
            }
            2 => {
                let (first, condition) = (self.reference(&ty, access), self.expr(&Ty::Bool));
                let second = self.place_of(&ty, access)?;
                self.scope.locks.push((second.root, access));
                let (moved, borrow) = (self.unique("moved"), access.borrow());
                self.scope.variables.push(variable);
                return Some(format!(
                    "let mut {moved} = {first};\nif {condition} {{ {moved} = {borrow}{}; }}\n\
                     let {name} = {moved};",
                    second.text
                ));
            }
            3 => {
                variable.kind = Kind::Reference(format!("{name}.1"));
                format!(
                    "({}, {})",
                    self.expr(&self.ty()),
                    self.reference(&ty, access)
                )
            }
            _ => bare(self.reference(&ty, access)),
        };
        self.scope.variables.push(variable);
        Some(format!("let {name} = {value};"))
    }
}
