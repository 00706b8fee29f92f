//! Chains of iterator adapters, and what consumes them.

use super::Generator;
use super::scope::Access;
use super::types::{Ty, UNIT, USIZE};

pub struct Chain {
    pub text: String,
    pub item: Ty,
    reversible: bool,
    /// Whether it is an `ExactSizeIterator`.
    exact: bool,
}

impl Generator {
    /// A range of a few integers, perhaps at an end of their type.
    pub fn range(&mut self, ty: &Ty) -> String {
        let dots = self.random.pick(&["..", "..="]);
        match self.random.below(6) {
            0 => format!("({ty}::MAX - ({} & 3){dots}{ty}::MAX)", self.expr(ty)),
            1 => format!("({ty}::MIN{dots}{ty}::MIN + ({} & 3))", self.expr(ty)),
            2 => format!("({} % 3{dots}{} % 5)", self.expr(ty), self.expr(ty)),
            _ => format!("(0{ty}{dots}{} & 3)", self.expr(ty)),
        }
    }

    fn source(&mut self, item: Ty) -> Chain {
        let (text, exact) = match self.random.below(8) {
            0..4 if item.is_int() => (self.range(&item), false),
            0 | 4 | 5 => {
                let ty = item.array(1 + self.random.below(4));
                (format!("{}.into_iter()", self.expr(&ty)), true)
            }
            6 => (format!("{}.into_iter()", self.expr(&item.option())), true),
            _ => {
                let slice = self.reference(&item.slice(), Access::Read);
                (
                    format!(
                        "{slice}.iter().{}()",
                        self.random.pick(&["copied", "cloned"])
                    ),
                    true,
                )
            }
        };
        Chain {
            text,
            item,
            reversible: true,
            exact,
        }
    }

    /// What it borrows stays locked.
    pub fn chain(&mut self) -> Chain {
        let mut chain = self.source(self.ty());
        for _ in 0..self.random.below(3) {
            chain = self.adapt(chain);
        }
        chain
    }

    fn lambda(&mut self, borrowed: bool, from: &Ty, to: &Ty) -> String {
        self.callback(&[(borrowed, from.clone())], to)
    }

    fn adapt(&mut self, chain: Chain) -> Chain {
        let Chain {
            text,
            item,
            reversible,
            exact,
        } = chain;
        let (other, both) = (self.ty(), reversible && exact);
        let (call, item, reversible, exact) = match self.random.below(14) {
            0 | 1 if reversible => ("rev()".into(), item, true, exact),
            2 => (
                "enumerate()".into(),
                Ty::Tuple(vec![USIZE, item]),
                both,
                exact,
            ),
            3 | 4 => {
                let name = self.random.pick(&["skip", "take"]);
                (
                    format!("{name}({} % 4)", self.expr(&USIZE)),
                    item,
                    both,
                    exact,
                )
            }
            5 => (
                format!("step_by({} % 3 + 1)", self.expr(&USIZE)),
                item,
                both,
                exact,
            ),
            6 => {
                let second = self.source(other);
                let (item, exact) = (Ty::Tuple(vec![item, second.item]), exact && second.exact);
                (
                    format!("zip({})", second.text),
                    item,
                    reversible && exact,
                    exact,
                )
            }
            7 => (
                format!("chain({})", self.source(item.clone()).text),
                item,
                reversible,
                false,
            ),
            8 | 9 => {
                let name = self
                    .random
                    .pick(&["filter", "filter", "take_while", "skip_while"]);
                let call = format!("{name}({})", self.lambda(true, &item, &Ty::Bool));
                (call, item, reversible && name == "filter", false)
            }
            10 => {
                let name = self.random.pick(&["filter_map", "map_while", "flat_map"]);
                let call = format!("{name}({})", self.lambda(false, &item, &other.option()));
                (call, other, reversible && name == "filter_map", false)
            }
            _ => (
                format!("map({})", self.lambda(false, &item, &other)),
                other,
                reversible,
                exact,
            ),
        };
        Chain {
            text: format!("{text}.{call}"),
            item,
            reversible,
            exact,
        }
    }

    fn chain_of(&mut self, item: &Ty) -> String {
        let chain = self.chain();
        match chain.item == *item {
            true => chain.text,
            false => format!(
                "{}.map({})",
                chain.text,
                self.lambda(false, &chain.item, item)
            ),
        }
    }

    pub fn consumer(&mut self, ty: &Ty) -> Option<String> {
        let coin = self.random.percent(50);
        if let (Ty::Option(item), true) = (ty, self.random.percent(80)) {
            let chain = self.chain_of(item);
            let ordered = item.is_primitive() && !matches!(**item, Ty::Float(_));
            let call = match self.random.below(7) {
                0 if ordered => self.random.pick(&["min()", "max()"]).into(),
                1 => format!("nth({} % 4)", self.expr(&USIZE)),
                2 => format!("find({})", self.lambda(true, item, &Ty::Bool)),
                3 => {
                    let (name, key) =
                        (if coin { "min" } else { "max" }, self.primitive(Ty::is_int));
                    format!("{name}_by_key({})", self.lambda(true, item, &key))
                }
                4 => {
                    let operand = (false, Ty::clone(item));
                    format!(
                        "reduce({})",
                        self.callback(&[operand.clone(), operand], item)
                    )
                }
                5 if **item == USIZE => {
                    format!("position({})", self.lambda(false, item, &Ty::Bool))
                }
                _ => self.random.pick(&["last()", "next()"]).into(),
            };
            return Some(format!("{chain}.{call}"));
        }
        if ty.is_number() && self.random.percent(30) {
            let name = if coin || self.overflow_checks {
                "sum"
            } else {
                "product"
            };
            return Some(format!("{}.{name}::<{ty}>()", self.chain_of(ty)));
        }
        let Chain { text, item, .. } = self.chain();
        let call = match ty {
            Ty::Bool => {
                let name = if coin { "any" } else { "all" };
                format!("{name}({})", self.lambda(false, &item, ty))
            }
            _ if *ty == USIZE && coin => "count()".into(),
            _ if *ty == UNIT => format!("for_each({})", self.lambda(false, &item, ty)),
            _ => {
                let start = self.expr(ty);
                format!(
                    "fold({start}, {})",
                    self.callback(&[(false, ty.clone()), (false, item)], ty)
                )
            }
        };
        Some(format!("{text}.{call}"))
    }
}
