//! Variables, and their fields and elements.

use super::Generator;
use super::scope::{Access, Kind};
use super::text::bare;
use super::types::{Ty, USIZE};

pub struct Place {
    pub text: String,
    pub ty: Ty,
    pub root: usize,
}

#[derive(Clone)]
enum Step {
    Field(String),
    /// Into an array of this length, or a slice.
    Index(Option<usize>),
}

fn paths(ty: &Ty, path: Vec<Step>, found: &mut dyn FnMut(Vec<Step>, &Ty)) {
    let mut enter = |step, inner: &Ty| paths(inner, [&path[..], &[step]].concat(), found);
    match ty {
        Ty::Array(item, len @ 1..) => enter(Step::Index(Some(*len)), item),
        Ty::Slice(item) => enter(Step::Index(None), item),
        Ty::Tuple(_) | Ty::Pair(_) | Ty::Struct(_) => {
            let shape = &ty.shapes()[0];
            for (index, field) in shape.fields.iter().enumerate() {
                enter(Step::Field(shape.field(index)), field);
            }
        }
        _ => {}
    }
    found(path, ty);
}

impl Generator {
    pub fn place_of(&mut self, ty: &Ty, access: Access) -> Option<Place> {
        self.place(access, |found| found == ty)
    }

    /// A place whose type passes `test`, more often of a recent variable.
    pub fn place(&mut self, access: Access, test: impl Fn(&Ty) -> bool) -> Option<Place> {
        let mut choices = Vec::new();
        for (root, variable) in self.scope.variables.iter().enumerate() {
            if variable.is_place() && self.scope.allows(root, access) {
                paths(&variable.ty, Vec::new(), &mut |path, ty| {
                    choices.extend(test(ty).then(|| (root, path, ty.clone())));
                });
            }
        }
        let count = Some(choices.len()).filter(|&count| count > 0 && self.indices < 24)?;
        let chosen = self.random.below(count).max(self.random.below(count));
        let (root, path, ty) = choices.swap_remove(chosen);
        self.scope.uses.push((root, access));

        let variable = self.scope.variables[root].clone();
        let mut text = match variable.kind {
            Kind::Reference(text) if path.is_empty() || self.random.percent(20) => {
                format!("(*{text})")
            }
            Kind::Reference(text) => text,
            _ => variable.name,
        };
        self.indices += 1;
        self.scoped(|this| {
            // An index may write to the array that it selects from, but not to a slice.
            if !variable.ty.is_sized() {
                this.scope.locks.push((root, Access::Read));
            }
            for step in path {
                text += &match step {
                    Step::Field(name) => format!(".{name}"),
                    Step::Index(Some(len)) => format!("[{}]", this.index(len)),
                    Step::Index(None) => format!("[{} % {text}.len()]", this.expr(&USIZE)),
                };
            }
        });
        self.indices -= 1;
        Some(Place { text, ty, root })
    }

    pub fn index(&mut self, len: usize) -> String {
        if self.random.percent(45) {
            return self.random.below(len).to_string();
        }
        let limit = len + usize::from(self.dares());
        bare(format!("({} % {limit})", self.expr(&USIZE)))
    }

    /// A place or a temporary that is about to be borrowed. It stays locked.
    pub fn lent(&mut self, ty: &Ty, access: Access) -> String {
        match self.random.percent(85).then(|| self.place_of(ty, access)) {
            Some(Some(place)) => {
                self.scope.locks.push((place.root, access));
                place.text
            }
            _ => self.temporary(ty),
        }
    }
}
