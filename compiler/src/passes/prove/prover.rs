//! What is known at one point of the kernel.
//!
//! An integer's bits are the low bits of its sum, so adding and multiplying need no proof. One is
//! needed only to read the bits as a signed or an unsigned number.

use super::joins::Arrival;
use super::loops::{Guess, Guesses};
use super::solver::{Claim, Given, Solver, Sum};
use super::survey::Survey;
use super::{Aim, Plan};
use crate::ir::*;
use std::collections::{HashMap, HashSet};

/// How the bits of an integer are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// The least and the greatest number of a type of up to 64 bits.
pub fn window(ty: Type, sign: Sign) -> [i128; 2] {
    let size = 1 << ty.bits().min(64);
    match sign {
        Sign::Unsigned => [0, size - 1],
        Sign::Signed => [-size / 2, size / 2 - 1],
    }
}

/// What a proof that fails means for the guard.
#[derive(Clone, Copy, PartialEq)]
pub enum Stake {
    Nothing,
    /// Arithmetic may stay wide.
    Index,
    /// A check stays.
    Check,
}

/// How much had been learnt at some point.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub facts: usize,
    replaced: usize,
}

pub struct Prover<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub survey: &'a Survey<'a>,
    pub aim: Aim<'a>,
    /// The block that is being gone through.
    pub block: BlockId,
    pub solver: Solver,
    /// The premises of all that has been read or proved for the matter in hand.
    pub given: Given,
    pub stake: Stake,
    pub sums: Table<Value, Option<Claim>>,
    /// The sums to put back on leaving the code in which better ones hold.
    pub replaced: Vec<(Value, Option<Claim>)>,
    /// A thread's index and its block's, along each axis.
    pub positions: Vec<[Sum; 2]>,
    pub addresses: HashMap<Symbol, Sum>,
    /// The places in buffers that have been read or written at an even stride.
    pub accessed: HashSet<(ParameterId, Sum, Op)>,
    /// What is known at the end of each block that has been gone through.
    pub ends: Table<BlockId, Mark>,
    pub arrivals: Table<BlockId, Vec<Arrival<'a>>>,
    pub guesses: &'a mut Guesses,
    pub guessed: HashMap<Value, Guess>,
    pub plan: Plan,
}

impl Prover<'_> {
    /// Does something apart from the matter in hand, and gives its premises.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Given) {
        let outer = std::mem::take(&mut self.given);
        let result = work(self);
        (result, std::mem::replace(&mut self.given, outer))
    }

    /// Keeps the premises of `work` only if it succeeds.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> bool) -> bool {
        let (succeeded, given) = self.apart(work);
        if succeeded {
            self.rest_on(given);
        }
        succeeded
    }

    pub fn rest_on(&mut self, given: Given) {
        self.given = self.solver.premises.both(self.given, given);
    }

    pub fn claim(&self, sum: Sum) -> Claim {
        let given = self.given;
        Claim { sum, given }
    }

    pub fn accept(&mut self, claim: Claim) -> Sum {
        self.rest_on(claim.given);
        claim.sum
    }

    /// Whether a sum is at least zero here.
    pub fn holds(&mut self, sum: Sum) -> bool {
        let proof = match (self.aim, self.stake) {
            (Aim::Expected, Stake::Check) => self.solver.expect(sum),
            _ => self.solver.prove(sum),
        };
        match (proof, self.aim) {
            (Some(given), _) => self.rest_on(given),
            (None, Aim::Launch(_)) if self.stake != Stake::Nothing => {
                self.solver.miss(sum, self.stake == Stake::Check);
            }
            (None, _) => {}
        }
        proof.is_some()
    }

    pub fn is_within(&mut self, sum: Sum, [least, most]: [i128; 2]) -> bool {
        self.attempt(|this| this.holds(sum - least) && this.holds(-sum + most))
    }

    /// Notes that a sum is at least zero here.
    pub fn assume(&mut self, sum: Sum) {
        self.solver.assume(self.claim(sum));
    }

    pub fn mark(&self) -> Mark {
        let (facts, replaced) = (self.solver.facts().len(), self.replaced.len());
        Mark { facts, replaced }
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.solver.forget(mark.facts);
        for (value, claim) in self.replaced.drain(mark.replaced..).rev() {
            self.sums[value] = claim;
        }
    }

    /// Gives a value another sum, until what is now known is forgotten.
    pub fn replace(&mut self, value: Value, claim: Claim) {
        self.replaced.push((value, self.sums[value].replace(claim)));
    }

    /// A new variable that may be any number of a type.
    pub fn unknown(&mut self, ty: Type) -> Sum {
        match ty.is_float() || ty.bits() > 64 {
            true => Sum::LOST,
            false => self
                .solver
                .atoms
                .variable(window(ty, Sign::Unsigned).map(Some)),
        }
    }

    /// Works out a value's sum, which is a new variable if nothing better is known.
    pub fn define(&mut self, value: Value, work: impl FnOnce(&mut Self) -> Option<Sum>) {
        let ty = self.function.types[value];
        let (sum, given) = self.apart(|this| (ty.bits() <= 64).then(|| work(this)).flatten());
        self.sums[value] = Some(match sum.filter(|sum| !sum.is_lost()) {
            Some(sum) => Claim { sum, given },
            None => self.unknown(ty).into(),
        });
    }

    /// A sum whose low bits are the operand's.
    pub fn sum(&mut self, operand: Operand) -> Sum {
        match operand {
            Operand::Value(value) => self.sums[value].map_or(Sum::LOST, |it| self.accept(it)),
            Operand::Constant(ty, _) if ty.is_float() || ty.bits() > 64 => Sum::LOST,
            Operand::Constant(ty, bits) => ty.signed(bits).into(),
            Operand::Address(symbol, offset) => self.address(symbol) + i128::from(offset),
        }
    }

    /// The number that the low bits of a sum stand for.
    pub fn wrapped(&mut self, sum: Sum, ty: Type, sign: Sign) -> Sum {
        let [least, most] = window(ty, sign);
        if self.is_within(sum, [least, most]) {
            return sum;
        }
        (self.solver.atoms).remainder(sum - least, (most - least + 1).into()) + least
    }

    /// The number that an operand's bits stand for.
    pub fn number(&mut self, operand: Operand, sign: Sign) -> Sum {
        let before = self.sum(operand);
        let sum = self.wrapped(before, self.function.type_of(operand), sign);
        // What a test shows about the wrapped number then holds of all that is made from it.
        if let Operand::Value(value) = operand
            && let Some(claim) = self.sums[value].filter(|_| sum != before && !sum.is_lost())
        {
            self.replace(value, Claim { sum, ..claim });
        }
        sum
    }
}
