//! Expressions of a wanted type.

use super::Generator;
use super::scope::Access;
use super::text::bare;
use super::types::{Form, Ty, U8};

impl Generator {
    pub fn expr(&mut self, ty: &Ty) -> String {
        if (self.fuel == 0 || self.random.percent(30))
            && self.random.percent(90)
            && let Some(place) = self.place_of(ty, Access::Read)
        {
            return place.text;
        }
        self.temporary(ty)
    }

    /// For where rustc already expects `ty`, and no operator follows.
    pub fn expected(&mut self, ty: &Ty) -> String {
        match ty.is_number() && self.random.percent(12) {
            true => self.plain_literal(ty),
            false => bare(self.expr(ty)),
        }
    }

    /// An expression that is no part of a variable, so that borrowing it locks nothing.
    pub fn temporary(&mut self, ty: &Ty) -> String {
        if self.fuel == 0 {
            return self.leaf(ty);
        }
        self.fuel -= 1;
        loop {
            if let Some(text) = self.scoped(|this| this.attempt(ty)) {
                return text;
            }
        }
    }

    fn attempt(&mut self, ty: &Ty) -> Option<String> {
        match self.random.below(50) {
            0..12 => self.operation(ty),
            12..15 => self.cast(ty),
            15..19 => self.construct(ty),
            19..21 => self.projection(ty),
            21..24 => {
                let log = self.log()?;
                Some(format!("note({}, {log})", bare(self.expr(ty))))
            }
            24..27 => Some(format!(
                "({{ {} {} }})",
                self.assignment()?,
                bare(self.expr(ty))
            )),
            27..29 => self.call(ty),
            29..32 => self.closure_call(Some(ty)).map(|call| call.0),
            32 => Some(self.closure_argument(ty)),
            33..39 => self.method(ty),
            39 => self.consumer(ty),
            40..42 => self.question_mark(ty),
            _ => Some(format!("({})", self.control(ty))),
        }
    }

    fn leaf(&mut self, ty: &Ty) -> String {
        let made = match self.random.below(10) {
            0 => self.constant(ty),
            1 if !ty.any(&|part| matches!(part, Ty::Result(..))) && !ty.is_primitive() => {
                Some(format!("<{ty}>::default()"))
            }
            _ if !ty.is_primitive() => self.construct(ty),
            1..4 => None,
            _ if *ty == Ty::Bool => self.place(Access::Read, Ty::is_number).map(|place| {
                let operator = self.random.pick(&["<", ">", "!="]);
                format!("({} {operator} {})", place.text, self.literal(&place.ty))
            }),
            _ if *ty == Ty::Char => None,
            _ => (self.place(Access::Read, Ty::is_number)).map(|p| format!("({} as {ty})", p.text)),
        };
        made.unwrap_or_else(|| self.literal(ty))
    }

    fn construct(&mut self, ty: &Ty) -> Option<String> {
        if let Ty::Array(item, len) = ty
            && (*len == 0 || self.random.percent(20))
        {
            return Some(format!("[{}; {len}]", bare(self.expr(item))));
        }
        let shape = self.variant(ty)?;
        if shape.form != Form::Named {
            return Some(shape.with(Vec::from_iter(
                shape.fields.iter().map(|f| bare(self.expr(f))),
            )));
        }
        // Fields run in the order written, and a base after them all.
        let mut order = Vec::from_iter(0..shape.fields.len());
        order.rotate_left(self.random.below(shape.fields.len()));
        let base = !matches!(ty, Ty::Enum(_)) && self.fuel > 0 && self.random.percent(30);
        let mut parts = Vec::new();
        for &index in &order[usize::from(base)..] {
            let value = bare(self.expr(&shape.fields[index]));
            parts.push(format!("{}: {value}", shape.field(index)));
        }
        parts.extend(base.then(|| format!("..{}", self.expr(ty))));
        Some(format!("({})", shape.around(&parts)))
    }

    /// Part of a temporary, or what a reference from a call points at.
    fn projection(&mut self, ty: &Ty) -> Option<String> {
        Some(match self.random.below(4) {
            0 => format!("{}[{}]", self.temporary(&ty.array(2)), self.index(2)),
            1 => format!(
                "{}.1",
                self.temporary(&Ty::Tuple(vec![self.ty(), ty.clone()]))
            ),
            2 => format!("({{ *{} }})", self.chosen_reference(ty, Access::Read)?),
            _ => {
                let holds = |record: &&Ty| matches!(record, Ty::Struct(s) if s.fields.contains(ty));
                let record = self.records.iter().find(holds)?.clone();
                let shape = &record.shapes()[0];
                let index = shape.fields.iter().position(|field| field == ty)?;
                format!("{}.{}", self.temporary(&record), shape.field(index))
            }
        })
    }

    fn question_mark(&mut self, ty: &Ty) -> Option<String> {
        let wrapped = match self.returns.as_ref()? {
            Ty::Option(_) => ty.option(),
            Ty::Result(_, error) if error.is_number() && error.bits() > 8 => Ty::Result(
                ty.clone().into(),
                self.random.pick(&[U8, Ty::clone(error)]).into(),
            ),
            Ty::Result(_, error) => Ty::Result(ty.clone().into(), error.clone()),
            _ => return None,
        };
        Some(format!("{}?", self.expr(&wrapped)))
    }
}
