//! Calls of generated functions.

use super::Generator;
use super::scope::Access;
use super::text::bare;
use super::types::Ty;

/// Keeps the work of one call, and what NVRTC inlines, small.
const TALLEST: usize = 2;

#[derive(Clone)]
pub struct Signature {
    pub name: String,
    /// Each one's type, and how it is borrowed. The log follows them.
    pub parameters: Vec<(Ty, Option<Access>)>,
    pub result: Ty,
    /// The type or trait that it is a method of, with its first parameter as `self`.
    pub owner: Option<String>,
    pub generic: bool,
    pub height: usize,
}

impl Generator {
    pub fn call(&mut self, ty: &Ty) -> Option<String> {
        let generic = if self.is_arithmetic(ty) {
            ty.clone()
        } else {
            self.generic_argument()
        };
        let callee = self.callee(|callee| callee.result.instantiate(&generic) == *ty)?;
        Some(self.call_of(&callee, &generic))
    }

    pub fn any_call(&mut self) -> Option<(String, Ty)> {
        let (callee, generic) = (self.callee(|_| true)?, self.generic_argument());
        let call = self.scoped(|this| this.call_of(&callee, &generic));
        Some((call, callee.result.instantiate(&generic)))
    }

    fn callee(&self, test: impl Fn(&Signature) -> bool) -> Option<Signature> {
        let suitable = Vec::from_iter(
            self.functions
                .iter()
                .filter(|f| f.height < TALLEST && test(f)),
        );
        (!suitable.is_empty()).then(|| self.random.pick(&suitable).clone())
    }

    pub fn generic_argument(&self) -> Ty {
        let number = self
            .primitive(|ty| matches!(ty, Ty::Float(_)) || (ty.is_int() && !self.overflow_checks));
        match self.random.below(6) {
            0 => Ty::Pair(number.into()),
            1 if !self.overloaded.is_empty() => self.random.pick(&self.overloaded),
            2 => self.primitive(Ty::is_int),
            _ => number,
        }
    }

    pub fn call_of(&mut self, callee: &Signature, generic: &Ty) -> String {
        self.height = self.height.max(callee.height + 1);
        let dotted = callee.owner.is_some() && self.random.percent(75);
        let mut arguments = Vec::new();
        for (ty, access) in &callee.parameters {
            let ty = ty.instantiate(generic);
            arguments.push(match (*access, dotted && arguments.is_empty()) {
                (Some(access), true) => self.lent(&ty, access),
                (Some(access), false) => bare(self.reference(&ty, access)),
                (None, true) => self.expr(&ty),
                (None, false) if callee.owner.is_some() => bare(self.expr(&ty)),
                (None, false) => self.expected(&ty),
            });
        }
        arguments.push(self.log().unwrap_or("&mut 0").into());
        let name = &callee.name;
        let path = match &callee.owner {
            Some(_) if dotted => format!("{}.{name}", arguments.remove(0)),
            Some(owner) => format!("{owner}::{name}"),
            None if callee.generic => format!("{name}::<{generic}>"),
            None => name.clone(),
        };
        format!("{path}({})", arguments.join(", "))
    }
}
