//! Literals and constants.

use super::Generator;
use super::types::Ty;

impl Generator {
    /// A primitive's literal with no suffix, which a pattern can hold too.
    pub fn plain_literal(&self, ty: &Ty) -> String {
        match ty {
            Ty::Int(_) if ty.is_signed() => (self.int_bits(ty) as i128).to_string(),
            Ty::Int(_) => self.int_bits(ty).to_string(),
            Ty::Float(name) => match (self.random.float(), *name) {
                (x, "f32") if (x as f32).is_finite() => format!("{:?}", x as f32),
                (x, "f64") if x.is_finite() => format!("{x:?}"),
                _ => "0.1".into(),
            },
            Ty::Char => format!("{:?}", self.random.char()),
            _ => self.random.percent(50).to_string(),
        }
    }

    /// Extended to 128 bits.
    fn int_bits(&self, ty: &Ty) -> u128 {
        let unused = 128 - ty.bits();
        let top = self.random.integer(ty.bits()) << unused;
        match ty.is_signed() {
            true => (top as i128 >> unused) as u128,
            false => top >> unused,
        }
    }

    /// A constant expression whose type needs no context.
    pub fn literal(&self, ty: &Ty) -> String {
        let named = |names: &[&str]| format!("{ty}::{}", self.random.pick(names));
        match ty {
            Ty::Int(_) if self.random.percent(8) => named(&["MIN", "MAX"]),
            Ty::Float(_) if self.random.percent(10) => named(&[
                "NAN",
                "INFINITY",
                "NEG_INFINITY",
                "MAX",
                "MIN_POSITIVE",
                "EPSILON",
            ]),
            Ty::Int(_) | Ty::Float(_) => match self.plain_literal(ty) {
                negative if negative.starts_with('-') => format!("({negative}{ty})"),
                digits => format!("{digits}{ty}"),
            },
            Ty::Bool | Ty::Char => self.plain_literal(ty),
            Ty::Generic => "T::default()".into(),
            Ty::Array(item, 0) => format!("[{}; 0]", self.literal(item)),
            _ => {
                let shape = self.variant(ty).expect("a slice is not a value");
                format!(
                    "({})",
                    shape.with(shape.fields.iter().map(|f| self.literal(f)))
                )
            }
        }
    }

    pub fn constant(&self, ty: &Ty) -> Option<String> {
        let found = self.constants.iter().find(|constant| constant.1 == *ty)?;
        Some(found.0.clone())
    }

    /// A range pattern that is not empty.
    pub fn range_pattern(&self, ty: &Ty) -> String {
        let mut ends = [0; 2].map(|_| self.plain_literal(ty));
        ends.sort_by(|a, b| match ty {
            Ty::Int(_) if ty.is_signed() => a.parse::<i128>().ok().cmp(&b.parse().ok()),
            Ty::Int(_) => a.parse::<u128>().ok().cmp(&b.parse().ok()),
            _ => (a.parse().unwrap_or(0f64)).total_cmp(&b.parse().unwrap_or(0.0)),
        });
        let [low, high] = ends;
        match self.random.below(4) {
            _ if *ty == Ty::Char => self
                .random
                .pick(&["'a'..='z'", "'0'..'A'", "'\\0'..='f'"])
                .into(),
            0 => format!("({low}..)"),
            1 => format!("(..={high})"),
            2 if low != high && ty.is_int() => format!("{low}..{high}"),
            _ => format!("{low}..={high}"),
        }
    }
}
