//! Proves that sums of true integers are at least zero. It knows nothing of the IR.
//!
//! It replaces a sum's newest atom by one of that atom's bounds, again and again, until only the
//! launch's numbers are left. To show `len - 1 - (y * w + x) >= 0` from `x < w` and `y < h`, it
//! puts `(h - 1) * w` for the product and `w - 1` for `x`, which leaves `len - h * w`. If that is
//! at least zero for the launch at hand, it is the proof's premise.

mod atoms;
mod bounds;
mod facts;
mod premises;
mod sum;

pub use atoms::Limits;
pub use premises::Given;
pub use sum::{Sum, gcd};

use std::collections::HashMap;
use sum::Atom;

/// A sum, and the premises of what is said about it.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub sum: Sum,
    pub given: Given,
}

impl From<Sum> for Claim {
    fn from(sum: Sum) -> Claim {
        let given = Given::NOTHING;
        Claim { sum, given }
    }
}

/// The steps that one question may take, and that all may. After that only limits are used.
const STEPS_EACH: usize = 400;
const STEPS: usize = 200_000;

/// Whether the question is if some type is large enough.
fn is_about_a_type(sum: Sum) -> bool {
    sum.constant >= 1 << 30
}

#[derive(Default)]
pub struct Solver {
    pub atoms: atoms::Atoms,
    pub premises: premises::Premises,
    /// The sums that are at least zero here, oldest first.
    facts: Vec<Claim>,
    /// The positions of the facts that have each top atom.
    about: HashMap<Atom, Vec<usize>>,
    /// Lower bounds that have been found from the present facts.
    found: HashMap<(Sum, bool), Vec<Claim>>,
    /// Whether a bound has to come from tests, and not from the largest number that a variable can be.
    is_strict: bool,
    /// The greatest rank of a thread's or block's index.
    pub last_position: u32,
    steps: usize,
    last_step: usize,
    depth: usize,
}

impl Solver {
    pub fn is_exhausted(&self) -> bool {
        self.steps >= STEPS
    }

    /// Counts a step of any search towards the budget, and says whether there was room for it.
    pub fn spend(&mut self) -> bool {
        self.steps += 1;
        !self.is_exhausted()
    }

    fn begin_question(&mut self) {
        self.last_step = STEPS.min(self.steps + STEPS_EACH);
    }

    fn step(&mut self) -> bool {
        let has_room = self.steps < self.last_step;
        self.steps += usize::from(has_room);
        has_room
    }

    /// What it takes for `sum` to be at least zero here.
    pub fn prove(&mut self, sum: Sum) -> Option<Given> {
        self.begin_question();
        self.search(sum)
    }

    /// The same, but a premise need not hold for the launch at hand. It is one that a launch which
    /// does not fail is likely to meet.
    pub fn expect(&mut self, sum: Sum) -> Option<Given> {
        let proof = self.prove(sum);
        if proof == Some(Given::NOTHING) || is_about_a_type(sum) || self.atoms.is_negative(sum) {
            return proof;
        }
        self.begin_question();
        self.is_strict = true;
        let bounds = self.lower_bounds(sum);
        self.is_strict = false;
        let is_possible =
            |it: &&Claim| self.atoms.value(it.sum).is_some() && !self.atoms.is_negative(it.sum);
        let possible = bounds.iter().filter(is_possible);
        let Some(bound) = possible.min_by_key(|it| self.atoms.is_far_fetched(it.sum)) else {
            return proof.filter(|_| self.is_certain(sum));
        };
        let premise = match self.surely(bound.sum, 3) {
            Some(given) => given,
            None => self.premises.natural(bound.sum),
        };
        Some(self.premises.both(premise, bound.given))
    }

    /// Whether a proof needs no premise of its own.
    fn is_certain(&mut self, sum: Sum) -> bool {
        self.begin_question();
        let bounds = self.lower_bounds(sum);
        bounds.iter().any(|it| self.surely(it.sum, 3).is_some())
    }

    /// Notes what another launch would need for [`Self::prove`] to succeed.
    pub fn miss(&mut self, sum: Sum, is_urgent: bool) {
        self.begin_question();
        let (bounds, atoms) = (self.lower_bounds(sum), &self.atoms);
        let is_open =
            |&sum: &Sum| atoms.value(sum).is_some_and(|it| it < 0) && !atoms.is_negative(sum);
        if let Some(sum) = bounds.iter().map(|bound| bound.sum).find(is_open) {
            self.premises.miss(sum, is_urgent);
        }
    }

    /// The best lower bound that depends only on the launch.
    pub fn lower_bound(&mut self, sum: Sum) -> Option<Claim> {
        self.begin_question();
        let bounds = self.lower_bounds(sum);
        self.tightest(&bounds).map(|position| bounds[position])
    }

    /// The first of the greatest for the launch at hand.
    fn tightest(&self, bounds: &[Claim]) -> Option<usize> {
        (0..bounds.len())
            .rev()
            .max_by_key(|&position| self.atoms.value(bounds[position].sum))
    }

    fn search(&mut self, sum: Sum) -> Option<Given> {
        let was_strict = std::mem::take(&mut self.is_strict);
        let found = self.search_freely(sum);
        self.is_strict = was_strict;
        found
    }

    fn search_freely(&mut self, sum: Sum) -> Option<Given> {
        if self.atoms.is_natural(sum) {
            return Some(Given::NOTHING);
        } else if self.atoms.is_negative(sum) {
            return None;
        }
        let (bounds, mut best) = (self.lower_bounds(sum), None);
        for bound in &bounds {
            // What is false for this launch can be true only where the launch does not get.
            let is_refuted = self.atoms.value(bound.sum).is_some_and(|value| value < 0);
            if let Some(given) = self.surely(bound.sum, if is_refuted { 1 } else { 3 }) {
                match self.premises.both(given, bound.given) {
                    Given::NOTHING => return Some(Given::NOTHING),
                    given => best = best.or(Some(given)),
                }
            }
        }
        best.or_else(|| {
            let holds = |bound: &&Claim| self.atoms.value(bound.sum) >= Some(0);
            // The widest margin lasts longest.
            let skipped = self.tightest(&bounds).filter(|_| is_about_a_type(sum));
            let bound = bounds[skipped.unwrap_or(0)..].iter().find(holds)?;
            let premise = self.premises.natural(bound.sum);
            Some(self.premises.both(premise, bound.given))
        })
    }

    /// Proves a formula over the launch's numbers without looking at their values.
    fn surely(&mut self, sum: Sum, depth: u32) -> Option<Given> {
        if self.atoms.is_natural(sum) {
            return Some(Given::NOTHING);
        } else if depth == 0 || self.atoms.is_negative(sum) || !self.step() {
            return None;
        }
        let (atom, times) = sum.top()?;
        let by_rule = self
            .rules(atom, times.signum())
            .into_iter()
            .find_map(|rule| {
                let given = self.surely(bounds::cancel(sum, rule.sum).0, depth - 1)?;
                Some(self.premises.both(given, rule.given))
            });
        by_rule.or_else(|| {
            let [a, b] = self.cases(atom, times)?;
            let first = self.surely(sum.with_top(a), depth - 1)?;
            let second = self.surely(sum.with_top(b), depth - 1)?;
            Some(self.premises.both(first, second))
        })
    }
}
