//! Removes the checks that cannot fail, and narrows index arithmetic.
//!
//! Each integer has a range whose bounds are formulas over the launch's numbers. With no launch at
//! hand, only what holds for all is used. With one, any inequality that holds for it may be used,
//! and goes into the guard that later launches must pass.

mod expression;
mod followers;
mod inputs;
mod logic;
mod loops;
mod narrow;
mod premises;
mod range;
mod terms;
mod values;

pub use narrow::keep_strides_wrapping;

use super::usage::{Usage, survey};
use super::walk::{assigned, declared, each_stmt, only_panics};
use crate::guard::{Guard, Input};
use crate::ir::{Expr, Function, Label, Stmt, StmtKind};
use crate::types::{Int, Ty, Types};
use inputs::Source;
use std::collections::HashMap;
use std::mem::replace;
use values::{FLAG, Facts, Origin, Table, Value, Values};

/// After half of this much work, loops are no longer searched. After all, the rest is left as it is.
const STEPS: usize = 400_000;

/// What is known at one point of the kernel.
#[derive(Clone)]
struct State {
    /// The locals that change. One that is missing could hold anything.
    variables: Table<usize, Value>,
    facts: Facts,
}

struct Prover<'a> {
    types: &'a Types,
    /// `i32` and `u32`.
    narrow: Ty,
    unsigned: Ty,
    launch: Option<&'a dyn Fn(Input) -> u64>,
    block: Option<[u32; 3]>,
    /// Each Rust parameter's position among the C++ ones, and its type.
    parameters: Vec<(usize, Ty)>,
    local_types: Vec<Ty>,
    usages: Vec<Usage>,
    indexes: Vec<bool>,
    /// The locals of which every value so far fits in an `i32`.
    small: Vec<bool>,
    values: Values,
    sources: HashMap<Source, Value>,
    /// The locals that never change.
    fixed: Vec<Option<Value>>,
    state: State,
    /// The states at the jumps to each label, and whether to continue.
    jumps: HashMap<(Label, bool), State>,
    /// Off while a loop is being tried out.
    rewrites: bool,
}

/// Gives what the rewritten kernel assumes, or `None` if that is too much to check at each launch.
/// The kernel is then of no use. `block` is taken for granted, and not guarded.
pub fn prove(
    types: &Types,
    kernel: &mut Function,
    launch: Option<&dyn Fn(Input) -> u64>,
    block: Option<[u32; 3]>,
) -> Option<Guard> {
    let indexes = narrow::indexes(types, kernel);
    let parameters = kernel
        .passed(types)
        .map(|(position, local)| (position, local.ty));
    let mut prover = Prover {
        types,
        narrow: types.known(Int::I32),
        unsigned: types.known(Int::U32),
        launch,
        block,
        parameters: parameters.collect(),
        local_types: kernel.locals.iter().map(|local| local.ty).collect(),
        usages: survey(kernel),
        small: indexes.clone(),
        indexes,
        values: Values::new(),
        sources: HashMap::new(),
        fixed: vec![None; kernel.locals.len()],
        state: State {
            variables: Table(Vec::new()),
            facts: Table(Vec::new()),
        },
        jumps: HashMap::new(),
        rewrites: true,
    };
    for (local, (position, ty)) in prover.parameters.clone().into_iter().enumerate() {
        let value = (prover.int(ty)).map(|int| prover.argument(position, ty, 0, ty, int));
        prover.small[local] = false;
        prover.define(local, value);
    }
    prover.statements(&mut kernel.body);
    narrow::retype(types, kernel, &prover.small, prover.narrow);
    prover.values.premises.guard()
}

impl Prover<'_> {
    fn local(&mut self, local: usize) -> Option<Value> {
        match self.usages[local].fixed {
            true => self.fixed[local],
            false => self.state.variables.get(local),
        }
    }

    fn define(&mut self, local: usize, value: Option<Value>) {
        let usage = self.usages[local];
        let value = value.filter(|_| !usage.escapes);
        if self.rewrites && self.small[local] {
            let wide = matches!(
                self.int(self.local_types[local]),
                Some(Int { bits: 32.., .. })
            );
            let is_integer = self.types.pointee(self.local_types[local]).is_none();
            self.small[local] = wide && is_integer && value.is_some_and(|value| self.fits(value));
        }
        match value {
            Some(value) if !usage.fixed => self.state.variables.set(local, value),
            Some(_) => self.fixed[local] = value,
            // In a loop, its fields are not what they were in the last round.
            None => (self.sources)
                .retain(|source, _| !matches!(source, Source::Part(of, _) if *of == local)),
        }
    }

    /// Goes through `body`, and says whether control can reach its end.
    fn statements(&mut self, body: &mut [Stmt]) -> bool {
        let mut reached = true;
        for stmt in body.iter_mut() {
            match reached {
                true => reached = self.statement(stmt),
                false => self.skip(std::slice::from_mut(stmt)),
            }
        }
        reached
    }

    /// Leaves code as it is.
    fn skip(&mut self, body: &mut [Stmt]) {
        each_stmt(body, &mut |stmt| {
            if let Some(local) = declared(&stmt.kind).or(assigned(&stmt.kind)) {
                self.small[local] &= !self.rewrites;
            }
        });
    }

    fn statement(&mut self, stmt: &mut Stmt) -> bool {
        if self.values.steps > STEPS {
            self.skip(std::slice::from_mut(stmt));
            self.state.variables.0.clear();
            return true;
        }
        match &mut stmt.kind {
            StmtKind::Let(local, None) => {
                self.small[*local] &= !self.usages[*local].escapes;
                self.state.variables.0.retain(|entry| entry.0 != *local);
            }
            StmtKind::Let(local, Some(value)) => self.assign(*local, value),
            StmtKind::Assign(place, value) if let Some(local) = place.local() => {
                self.assign(local, value);
            }
            StmtKind::If(condition, then, otherwise) => {
                return self.branch(condition, then, otherwise);
            }
            StmtKind::Loop(repeated) => return self.repeat(repeated),
            StmtKind::Block(label, body) => {
                let reached = self.statements(body);
                return self.land(*label, false, reached);
            }
            StmtKind::Break(label) => return self.jump(*label, false),
            StmtKind::Continue(label) => return self.jump(*label, true),
            StmtKind::Return(_) | StmtKind::Panic(..) | StmtKind::Unreachable => return false,
            _ => {
                for expr in stmt.exprs() {
                    self.evaluate(expr, false);
                }
                if let Some(local) = declared(&stmt.kind) {
                    let result = self.int(self.local_types[local]);
                    let value = result.map(|int| self.values.unknown(int));
                    self.small[local] = false;
                    self.define(local, value);
                }
            }
        }
        true
    }

    fn assign(&mut self, local: usize, expr: &mut Expr) {
        let value = self.evaluate(expr, self.indexes[local]);
        self.define(local, value);
    }

    fn branch(&mut self, condition: &mut Expr, then: &mut [Stmt], otherwise: &mut [Stmt]) -> bool {
        let flag = self.condition(condition);
        if only_panics(then) {
            if !(self.rewrites && self.settle(condition, flag, false)) {
                self.values.assume(flag, false, &mut self.state.facts);
            }
            self.skip(then);
            return self.statements(otherwise);
        }
        if let Origin::Constant(number) = self.values.origin(flag) {
            let (live, dead) = if number == 0 {
                (otherwise, then)
            } else {
                (then, otherwise)
            };
            self.skip(dead);
            return self.statements(live);
        }
        let before = self.state.clone();
        self.values.assume(flag, true, &mut self.state.facts);
        let first = self.statements(then);
        let other = replace(&mut self.state, before.clone());
        self.values.assume(flag, false, &mut self.state.facts);
        match (first, self.statements(otherwise)) {
            (false, reached) => return reached,
            (true, false) => self.state = other,
            (true, true) => {
                self.join(&other, Some(flag));
                self.state.facts = before.facts;
            }
        }
        true
    }

    fn condition(&mut self, condition: &mut Expr) -> Value {
        let flag = self.evaluate(condition, false);
        flag.unwrap_or_else(|| self.values.unknown(FLAG))
    }

    fn jump(&mut self, label: Label, continues: bool) -> bool {
        self.land(label, continues, true);
        self.jumps.insert((label, continues), self.state.clone());
        false
    }

    /// Takes in the jumps to here. `reached` says whether the current state gets here as well.
    fn land(&mut self, label: Label, continues: bool, reached: bool) -> bool {
        match self.jumps.remove(&(label, continues)) {
            Some(other) if reached => self.join(&other, None),
            Some(other) => self.state = other,
            None => return reached,
        }
        true
    }

    /// Keeps what also holds in `other`. After a branch on `flag`, that is the state if it is set,
    /// and the facts are left to the caller.
    fn join(&mut self, other: &State, flag: Option<Value>) {
        self.values.steps += other.facts.0.len() + other.variables.0.len();
        let mut variables = std::mem::take(&mut self.state.variables.0);
        variables.retain_mut(|(local, value)| {
            let Some(theirs) = other.variables.get(*local) else {
                return false;
            };
            *value = match (flag, self.int(self.local_types[*local])) {
                _ if theirs == *value => theirs,
                (Some(flag), Some(FLAG)) => {
                    let [a, b] =
                        [(theirs, 1), (*value, 0)].map(|(value, known)| match value == flag {
                            true => self.values.constant(known),
                            false => value,
                        });
                    self.derive(Origin::Select(flag, a, b))
                }
                _ => {
                    let (a, b) = (self.values.range(theirs, &other.facts), self.range(*value));
                    let range = self.values.premises.union(a, b);
                    self.values.fresh(range)
                }
            };
            true
        });
        self.state.variables.0 = variables;
        if flag.is_none() {
            self.state.facts.0.retain_mut(|(value, range)| {
                let theirs = other.facts.get(*value);
                theirs
                    .inspect(|&theirs| *range = self.values.premises.union(*range, theirs))
                    .is_some()
            });
        }
    }
}
