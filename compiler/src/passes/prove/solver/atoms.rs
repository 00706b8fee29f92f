//! What each atom stands for. Equal formulas get one atom, so what a test shows about a product
//! holds wherever that product is written.

use super::sum::{Atom, Sum, gcd};
use crate::guard::{Input, Operation};
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[expect(clippy::large_enum_variant, reason = "most are the large one")]
pub enum Formula {
    Input(Input),
    /// A number that can differ between threads, or between the rounds of a loop.
    Variable,
    Apply(Operation, Sum, Sum),
}

/// The least and the greatest value in any thread of any launch, where they are known.
pub type Limits = [Option<i128>; 2];

struct Entry {
    formula: Formula,
    limits: Limits,
    /// The value for the launch at hand.
    value: Option<i128>,
    height: u32,
}

/// A formula that nests deeper than this is lost.
const HEIGHT: u32 = 10;

#[derive(Default)]
pub struct Atoms {
    entries: Vec<Entry>,
    known: HashMap<Formula, Atom>,
}

impl Atoms {
    fn add(&mut self, rank: u32, entry: Entry) -> Atom {
        let index = self.entries.len() as u32;
        self.entries.push(entry);
        Atom { rank, index }
    }

    fn leaf(&mut self, rank: u32, formula: Formula, limits: Limits, value: Option<i128>) -> Atom {
        let height = 0;
        let entry = Entry {
            formula,
            limits,
            value,
            height,
        };
        self.add(rank, entry)
    }

    fn entry(&self, atom: Atom) -> &Entry {
        &self.entries[atom.index as usize]
    }

    pub fn variable(&mut self, limits: Limits) -> Sum {
        let rank = self.entries.len() as u32 + 1;
        self.leaf(rank, Formula::Variable, limits, None).into()
    }

    pub fn input(&mut self, input: Input, limits: [i128; 2], value: Option<i128>) -> Sum {
        let formula = Formula::Input(input);
        if !self.known.contains_key(&formula) {
            let atom = self.leaf(0, formula, limits.map(Some), value);
            self.known.insert(formula, atom);
        }
        self.known[&formula].into()
    }

    pub fn formula(&self, atom: Atom) -> Formula {
        self.entry(atom).formula
    }

    fn total(&self, sum: &Sum, each: impl Fn(&Entry, i128) -> Option<i128>) -> Option<i128> {
        let mut total = (!sum.is_lost()).then_some(sum.constant)?;
        for &(atom, times) in sum.parts() {
            let part = each(self.entry(atom), times)?.checked_mul(times)?;
            // The guard adds the parts in another order, which must not overflow either.
            total += (part.unsigned_abs() < 1 << 120).then_some(part)?;
        }
        Some(total)
    }

    /// Its value for the launch at hand, if it depends on nothing else.
    pub fn value(&self, sum: Sum) -> Option<i128> {
        self.total(&sum, |entry, _| entry.value)
    }

    pub fn least(&self, sum: Sum) -> Option<i128> {
        self.total(&sum, |entry, times| entry.limits[usize::from(times < 0)])
    }

    pub fn most(&self, sum: Sum) -> Option<i128> {
        self.total(&sum, |entry, times| entry.limits[usize::from(times > 0)])
    }

    /// Whether its limits alone show that it is at least zero.
    pub fn is_natural(&self, sum: Sum) -> bool {
        self.least(sum) >= Some(0)
    }

    /// Whether its limits alone show that it is below zero.
    pub fn is_negative(&self, sum: Sum) -> bool {
        self.most(sum).is_some_and(|most| most < 0)
    }

    /// Whether few launches would have this sum at least zero: it holds an argument to a constant,
    /// or has the square of a grid's size.
    pub fn is_far_fetched(&self, sum: Sum) -> bool {
        let is_argument = |input| matches!(input, Input::Integer { .. });
        let has_square = |axis| self.degree(sum, &|input| input == Input::Grid(axis)) > 1;
        (sum.parts().iter().all(|it| it.1 < 0) && self.degree(sum, &is_argument) > 0)
            || (0..3).any(has_square)
    }

    /// The most of some inputs that are multiplied together in a sum.
    fn degree(&self, sum: Sum, counts: &dyn Fn(Input) -> bool) -> u32 {
        let of_part = |&(atom, _): &(Atom, _)| match self.formula(atom) {
            Formula::Input(input) => counts(input).into(),
            Formula::Variable => 0,
            Formula::Apply(Operation::Mul, a, b) => self.degree(a, counts) + self.degree(b, counts),
            Formula::Apply(_, a, b) => self.degree(a, counts).max(self.degree(b, counts)),
        };
        sum.parts().iter().map(of_part).max().unwrap_or(0)
    }

    /// Constants and common factors are taken out, so that `(y + 1) * w` is `y * w + w`. The second
    /// factor of the atom has the lesser rank.
    pub fn product(&mut self, a: Sum, b: Sum) -> Sum {
        let (x, y) = (a - a.constant, b - b.constant);
        let rest = a * b.constant + y * a.constant;
        let (p, q) = (x.stride(), y.stride());
        if p == 0 || q == 0 {
            return rest;
        }
        let mut factors = [x.divided(p), y.divided(q)];
        factors.sort_by_key(|factor| (factor.top(), *factor));
        self.apply(Operation::Mul, factors[1], factors[0]) * p * q + rest
    }

    /// It rounds down, and a divisor below one counts as one.
    pub fn quotient(&mut self, a: Sum, b: Sum) -> Sum {
        let Some(divisor @ 1..) = b.as_constant() else {
            return self.apply(Operation::Div, a, b);
        };
        match gcd(a.stride(), divisor) {
            all if all == divisor => a.divided(all),
            common => self.apply(Operation::Div, a.divided(common), b.divided(common)),
        }
    }

    /// What [`Self::quotient`] leaves.
    pub fn remainder(&mut self, a: Sum, b: Sum) -> Sum {
        let Some(divisor @ 1..) = b.as_constant() else {
            return self.apply(Operation::Rem, a, b);
        };
        let a = a.only(|_, times| times % divisor != 0) + a.constant % divisor;
        if self.is_natural(a) && self.is_negative(a - b) {
            return a;
        }
        let common = gcd(a.stride(), divisor);
        let rest = self.apply(Operation::Rem, a.divided(common), b.divided(common));
        rest * common + a.constant.rem_euclid(common)
    }

    pub fn min(&mut self, a: Sum, b: Sum) -> Sum {
        self.extreme(Operation::Min, a, b, a - b)
    }

    pub fn max(&mut self, a: Sum, b: Sum) -> Sum {
        self.extreme(Operation::Max, a, b, b - a)
    }

    fn extreme(&mut self, operation: Operation, a: Sum, b: Sum, lead_of_b: Sum) -> Sum {
        match (self.is_natural(lead_of_b), self.is_natural(-lead_of_b)) {
            (true, _) => b,
            (_, true) => a,
            _ => self.apply(operation, a.min(b), a.max(b)),
        }
    }

    fn apply(&mut self, operation: Operation, a: Sum, b: Sum) -> Sum {
        let formula = Formula::Apply(operation, a, b);
        if let Some(&atom) = self.known.get(&formula) {
            return atom.into();
        }
        let parts = a.parts().iter().chain(b.parts());
        let height = (parts.map(|part| self.entry(part.0).height + 1).max()).unwrap_or(0);
        if a.is_lost() || b.is_lost() || height > HEIGHT {
            return Sum::LOST;
        }
        if let Some((a, b)) = a.as_constant().zip(b.as_constant()) {
            return operation.apply(a, b).map_or(Sum::LOST, Sum::from);
        }
        let [x, y] = [a, b].map(|sum| [self.least(sum), self.most(sum)]);
        let limits = limits_of(operation, x, y);
        if let [Some(least), Some(most)] = limits
            && least == most
        {
            return least.into();
        }
        let value = (self.value(a).zip(self.value(b))).and_then(|(a, b)| operation.apply(a, b));
        let entry = Entry {
            formula,
            limits,
            value,
            height,
        };
        let atom = self.add(a.rank().max(b.rank()), entry);
        self.known.insert(formula, atom);
        atom.into()
    }
}

fn limits_of(operation: Operation, a: Limits, b: Limits) -> Limits {
    let apply = |a: Option<i128>, b: Option<i128>| operation.apply(a?, b?);
    let is_natural = a[0] >= Some(0);
    match operation {
        Operation::Rem => [Some(0), b[1].map(|most| most.max(1) - 1)],
        Operation::Min => [apply(a[0], b[0]), apply(a[1], b[1]).or(a[1]).or(b[1])],
        Operation::Max => [a[0].max(b[0]), apply(a[1], b[1])],
        Operation::Mul if is_natural && b[0] >= Some(0) => [apply(a[0], b[0]), apply(a[1], b[1])],
        Operation::Div if is_natural => {
            [apply(a[0], b[1]).or(Some(0)), apply(a[1], b[0].or(Some(1)))]
        }
        // The others are monotonic in each operand.
        _ => match [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| apply(a[i], b[j])) {
            corners if corners.contains(&None) => [None; 2],
            corners => [
                corners.into_iter().flatten().min(),
                corners.into_iter().flatten().max(),
            ],
        },
    }
}
