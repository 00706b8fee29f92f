//! Finds lower bounds that depend only on the launch. An upper bound is one of the negation.

use super::atoms::Formula;
use super::sum::{Atom, Sum, gcd};
use super::{Claim, Solver};
use crate::guard::Operation::{Div, Max, Min, Mul, Rem};

/// How many of the latest facts about an atom are tried, and how many bounds of a sum are kept.
const FACTS: usize = 6;
const BOUNDS: usize = 4;
/// How many atoms are eliminated one after another, which bounds the stack.
const DEPTH: usize = 20;

/// Gives `rest` and `scale`, for which `scale * sum >= rest` if `rule >= 0`. The two have the same
/// top atom, with the same sign, and `rest` does not have it.
pub(super) fn cancel(sum: Sum, rule: Sum) -> (Sum, i128) {
    match (sum.top(), rule.top()) {
        (Some((atom, a)), Some((same, b))) if atom == same && (a > 0) == (b > 0) => {
            let common = gcd(a, b);
            let scale = b.abs() / common;
            (sum * scale - rule * (a.abs() / common), scale)
        }
        _ => (Sum::LOST, 1),
    }
}

impl Solver {
    /// Those that come from the latest tests are first, since they suit the most launches.
    pub(super) fn lower_bounds(&mut self, sum: Sum) -> Vec<Claim> {
        let varying = sum.varying();
        let mut bounds = match (varying.top(), self.found.get(&(varying, self.is_strict))) {
            (None, _) => vec![varying.into()],
            (_, Some(bounds)) => bounds.clone(),
            (Some((atom, times)), None) => match self.depth < DEPTH && self.step() {
                true => {
                    self.depth += 1;
                    let bounds = self.eliminate(varying, atom, times);
                    self.depth -= 1;
                    let bounds = self.best_of(bounds);
                    self.found.insert((varying, self.is_strict), bounds.clone());
                    bounds
                }
                false if self.is_strict => Vec::new(),
                false => Vec::from_iter(self.atoms.least(varying).map(|n| Sum::from(n).into())),
            },
        };
        let rest = sum - varying;
        bounds.retain_mut(|bound| {
            bound.sum = bound.sum + rest;
            !bound.sum.is_lost()
        });
        bounds
    }

    fn eliminate(&mut self, sum: Sum, atom: Atom, times: i128) -> Vec<Claim> {
        let mut bounds = Vec::new();
        for rule in self.rules(atom, times.signum()) {
            let (rest, scale) = cancel(sum, rule.sum);
            for bound in self.lower_bounds(rest) {
                let sum = self.atoms.quotient(bound.sum + (scale - 1), scale.into());
                bounds.push(self.claim(sum, bound, rule));
            }
        }
        if let Some(cases) = self.cases(atom, times) {
            let [first, second] = cases.map(|case| self.lower_bounds(sum.with_top(case)));
            for (a, b) in pairs(&first, &second) {
                let sum = self.atoms.min(a.sum, b.sum);
                bounds.push(self.claim(sum, a, b));
            }
        }
        bounds
    }

    fn claim(&mut self, sum: Sum, a: Claim, b: Claim) -> Claim {
        let given = self.premises.both(a.given, b.given);
        Claim { sum, given }
    }

    fn best_of(&self, bounds: Vec<Claim>) -> Vec<Claim> {
        let is_free = |claim: &Claim| claim.given == super::Given::NOTHING;
        let beats = |a: &Claim, b: &Claim| {
            (is_free(a) || !is_free(b)) && self.atoms.is_natural(a.sum - b.sum)
        };
        let mut kept = Vec::new();
        for bound in bounds {
            if !bound.sum.is_lost() && !kept.iter().any(|other| beats(other, &bound)) {
                kept.retain(|other| !beats(&bound, other));
                kept.push(bound);
            }
        }
        while kept.len() > BOUNDS {
            // The last rests on no test, and so is often the only one that is small.
            let spare = kept.len() - 2;
            kept.remove(spare - usize::from(self.tightest(&kept) == Some(spare)));
        }
        kept
    }

    /// The two values of a minimum that is added, or of a maximum that is subtracted.
    pub(super) fn cases(&self, atom: Atom, times: i128) -> Option<[Sum; 2]> {
        match (self.atoms.formula(atom), times > 0) {
            (Formula::Apply(Min, a, b), true) | (Formula::Apply(Max, a, b), false) => Some([a, b]),
            _ => None,
        }
    }

    /// Sums that are at least zero, and whose top is `atom` with this sign.
    pub(super) fn rules(&mut self, atom: Atom, sign: i128) -> Vec<Claim> {
        let facts = self.about.get(&atom).into_iter().flatten().rev();
        let facts = facts.take(4 * FACTS).map(|&position| self.facts[position]);
        let has_sign = |fact: &Claim| fact.sum.top().is_some_and(|top| top.1.signum() == sign);
        let mut rules = Vec::from_iter(facts.filter(has_sign).take(FACTS));
        let (this, zero) = (Sum::from(atom), Sum::from(0));
        let mut add = |solver: &mut Solver, sum: Sum, condition: Sum| {
            rules.extend(solver.search(condition).map(|given| Claim { sum, given }));
        };
        match (self.atoms.formula(atom), sign) {
            (Formula::Apply(Min, a, b), -1) | (Formula::Apply(Max, a, b), 1) => {
                add(self, (this - a) * sign, zero);
                add(self, (this - b) * sign, zero);
            }
            (Formula::Apply(Div, a, b), _) if let Some(divisor @ 1..) = b.as_constant() => {
                let left = a - this * divisor;
                add(self, if sign < 0 { left } else { b - 1 - left }, zero);
            }
            (Formula::Apply(Div, a, b), -1) => {
                add(self, a - this, a);
                rules.extend(self.quotient_rules(this, a, b));
            }
            (Formula::Apply(Div, a, _), _) => add(self, this, a),
            (Formula::Apply(Rem, a, b), -1) => {
                add(self, b - 1 - this, b - 1);
                add(self, a - this, a);
            }
            (Formula::Apply(Rem, a, b), _) => add(self, this - a, b - 1 - a),
            (Formula::Apply(Mul, a, b), _) if atom.rank > 0 => {
                rules.extend(self.product_rules(this, sign, a, b));
            }
            _ => {}
        }
        let is_allowed = sign > 0 || !self.is_strict || self.reaches_its_limit(atom);
        let limit = self.atoms.least(this * sign).filter(|_| is_allowed);
        rules.extend(limit.map(|limit| Claim::from(this * sign - limit)));
        rules
    }

    /// Whether some thread is likely to have the largest value that an atom can have.
    fn reaches_its_limit(&self, atom: Atom) -> bool {
        match self.atoms.formula(atom) {
            _ if atom.rank <= self.last_position => true,
            Formula::Apply(Rem, _, by) => by.as_constant().is_some(),
            Formula::Apply(Div, a, by) if by.as_constant().is_some() => {
                a.parts().iter().all(|it| self.reaches_its_limit(it.0))
            }
            _ => false,
        }
    }

    /// Upper bounds of `this`, which is `a / b`.
    fn quotient_rules(&mut self, this: Sum, a: Sum, b: Sum) -> Vec<Claim> {
        let mut rules = Vec::new();
        if this.rank() > 0 {
            for (top, bottom) in pairs(&self.lower_bounds(-a), &self.lower_bounds(b)) {
                let dividend = match b.rank() {
                    0 => -top.sum,
                    _ => self.atoms.max(-top.sum, 0.into()),
                };
                let most = self.atoms.quotient(dividend, bottom.sum);
                rules.push(self.claim(most - this, top, bottom));
            }
        }
        rules
    }

    /// Bounds of `this`, which is `a * b`.
    fn product_rules(&mut self, this: Sum, sign: i128, a: Sum, b: Sum) -> Vec<Claim> {
        let side = |side| Some((side, self.search(b * side)?));
        let Some((side, mut given)) = [1, -1].into_iter().find_map(side) else {
            return Vec::new();
        };
        let (a, b) = (a * side, b * side);
        let mut seconds = vec![Claim::from(b * sign)];
        if b.rank() > 0 {
            let Some(natural) = self.search(a) else {
                return Vec::new();
            };
            given = self.premises.both(given, natural);
            seconds = self.lower_bounds(b * sign);
        }
        let mut rules = Vec::new();
        for (first, second) in pairs(&self.lower_bounds(a * sign), &seconds) {
            let mut factor = second.sum * sign;
            if b.rank() > 0 && sign > 0 {
                // Two lower bounds that are negative would have a positive product.
                factor = self.atoms.max(factor, 0.into());
            }
            let sum = (this - self.atoms.product(first.sum * sign, factor)) * sign;
            let rule = self.claim(sum, first, second);
            rules.push(self.claim(sum, rule, Claim { sum, given }));
        }
        rules
    }
}

/// Each of one list with the first of the other, and then the two last.
fn pairs(a: &[Claim], b: &[Claim]) -> Vec<(Claim, Claim)> {
    let is_chosen =
        |&(i, j): &(usize, usize)| i == 0 || j == 0 || (i + 1, j + 1) == (a.len(), b.len());
    let all = (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j)));
    all.filter(is_chosen).map(|(i, j)| (a[i], b[j])).collect()
}
