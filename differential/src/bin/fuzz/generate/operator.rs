//! Operators, casts and assignments.

use super::Generator;
use super::scope::Access;
use super::text::bare;
use super::types::{Form, Ty, U8};

const ARITHMETIC: [&str; 5] = ["+", "-", "*", "/", "%"];
const BITWISE: [&str; 3] = ["&", "|", "^"];

impl Generator {
    /// Whether `ty` meets the bounds of a generic function's `T`.
    pub fn is_arithmetic(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Pair(item) => self.is_arithmetic(item),
            _ => ty.is_number() || *ty == Ty::Generic || self.overloaded.contains(ty),
        }
    }

    pub fn operation(&mut self, ty: &Ty) -> Option<String> {
        let text = match ty {
            Ty::Bool => self.logic(),
            _ if !self.is_arithmetic(ty) => return None,
            Ty::Int(_) if self.random.percent(8) => format!("!{}", self.expr(ty)),
            Ty::Float(_) | Ty::Struct(_) if self.random.percent(12) => {
                format!("-{}", self.expr(ty))
            }
            _ if ty.is_signed() && self.random.percent(8) => format!("-{}", self.expr(ty)),
            Ty::Int(_) | Ty::Float(_) => {
                let operator = self.operator(ty);
                let left = self.expr(ty);
                let left = match operator {
                    _ if !self.overflow_checks || !ty.is_int() || self.dares() => left,
                    "-" if !ty.is_signed() => format!("({left} | 64)"),
                    "+" | "-" => format!("({left} >> 1)"),
                    "*" => format!("({left} >> 4)"),
                    _ => left,
                };
                let borrow = if self.random.percent(4) { "&" } else { "" };
                format!(
                    "{left} {operator} {borrow}{}",
                    self.right_operand(operator, ty)
                )
            }
            _ => format!(
                "{} {} {}",
                self.expr(ty),
                self.random.pick(&["+", "*"]),
                self.expr(ty)
            ),
        };
        Some(format!("({text})"))
    }

    fn operator(&self, ty: &Ty) -> &'static str {
        match (ty, self.random.below(10)) {
            (Ty::Bool, _) | (Ty::Int(_), 0..3) => self.random.pick(&BITWISE),
            (Ty::Int(_), 3..5) => self.random.pick(&["<<", ">>"]),
            _ => self.random.pick(&ARITHMETIC),
        }
    }

    fn right_operand(&mut self, operator: &str, left: &Ty) -> String {
        let shifts = matches!(operator, "<<" | ">>");
        let ty = if shifts {
            self.primitive(Ty::is_int)
        } else {
            left.clone()
        };
        let right = self.expr(&ty);
        match operator {
            _ if !ty.is_int() || self.dares() => right,
            "/" | "%" => format!("({right} | 1)"),
            _ if !self.overflow_checks => right,
            "+" | "-" | "*" => format!("({right} % 13)"),
            _ if shifts => format!("({right} & {})", left.bits() - 1),
            _ => right,
        }
    }

    fn logic(&mut self) -> String {
        let comparison = self.random.pick(&["==", "!=", "<", "<=", ">", ">="]);
        let ty = self.ty();
        match self.random.below(10) {
            0 => format!("!{}", self.expr(&Ty::Bool)),
            1..4 => {
                let operator = self.random.pick(&["&&", "||", "&&", "||", "&", "|", "^"]);
                format!(
                    "{} {operator} {}",
                    self.expr(&Ty::Bool),
                    self.expr(&Ty::Bool)
                )
            }
            4 => format!(
                "matches!({}, {})",
                self.temporary(&ty),
                self.test_pattern(&ty)
            ),
            5 => {
                let ty = if self.random.percent(40) {
                    ty.slice()
                } else {
                    ty
                };
                let [left, right] = [0; 2].map(|_| self.reference(&ty, Access::Read));
                format!("{left} {comparison} {right}")
            }
            _ if ty.is_primitive() => format!("{} {comparison} {}", self.expr(&ty), self.expr(&ty)),
            _ => format!(
                "{} {comparison} {}",
                self.lent(&ty, Access::Read),
                self.expr(&ty)
            ),
        }
    }

    pub fn cast(&mut self, ty: &Ty) -> Option<String> {
        let plain = |ty: &&Ty| matches!(ty, Ty::Enum(e) if e.1.iter().all(|variant| variant.form == Form::Unit));
        let from = match (ty, self.records.iter().find(plain)) {
            (Ty::Int(_), Some(plain)) if self.random.percent(10) => plain.clone(),
            (Ty::Int(_), _) => self.primitive(|from| from != ty),
            (Ty::Float(_), _) => self.primitive(|from| from != ty && from.is_number()),
            (Ty::Char, _) => U8,
            _ => return None,
        };
        Some(format!("({} as {ty})", self.expr(&from)))
    }

    pub fn assignment(&mut self) -> Option<String> {
        self.scoped(|this| {
            let place = this.place(Access::Write, Ty::is_sized)?;
            let (target, ty) = (bare(place.text), &place.ty);
            Some(match this.random.below(10) {
                0 => {
                    let other = this.place(Access::Write, Ty::is_sized)?;
                    let both = Ty::Tuple(vec![ty.clone(), other.ty]);
                    format!("({target}, {}) = {};", other.text, bare(this.expr(&both)))
                }
                1 => format!("[.., {target}, _] = {};", bare(this.expr(&ty.array(3)))),
                2..8 if ty.is_number() || *ty == Ty::Bool => {
                    let operator = this.operator(ty);
                    // With a reference on the right it is a call, so the place comes first.
                    let borrow = this.random.percent(8).then(|| {
                        this.scope.locks.push((place.root, Access::Write));
                        "&"
                    });
                    let right = this.right_operand(operator, ty);
                    format!(
                        "{target} {operator}= {}{right};",
                        borrow.unwrap_or_default()
                    )
                }
                2..8 if this.is_arithmetic(ty) => {
                    this.scope.locks.push((place.root, Access::Write));
                    format!("{target} -= {};", bare(this.expr(ty)))
                }
                _ => format!("{target} = {};", this.expected(ty)),
            })
        })
    }
}
