//! Writes random programs that rustc accepts and that end.
//!
//! An expression is made for a wanted type, as text that any operator can be applied to. References,
//! pointers and closures are never values of such a type: they are variables that lock what they
//! borrow, and that is enough for the borrow checker. Calls go only to earlier functions, and loops count.
//!
//! A function hashes its result and the values that it computes on the way. A seed gives the same program as long
//! as the generator and the locked version of `fastrand` stay the same.
//!
//! Nothing generated has `half`'s types, unions, `Drop`, recursion, macros, modules, function pointers,
//! transcendental functions or comparisons of addresses, or shows a NaN's bits.

mod call;
mod closure;
mod control;
mod definition;
mod expr;
mod function;
mod iterator;
mod literal;
mod method;
mod method_table;
mod operator;
mod pattern;
mod place;
mod pointer;
mod reference;
mod scope;
mod statement;
pub mod text;
mod types;

use call::Signature;
use control::Target;
use differential::Random;
use scope::Scope;
use types::{Shape, Ty};

struct Generator {
    random: Random,
    overflow_checks: bool,
    /// The primitive types that the module favours. Each new type costs rustc many instantiations.
    favoured: Vec<Ty>,
    items: String,
    records: Vec<Ty>,
    /// The structs whose operator impls are complete.
    overloaded: Vec<Ty>,
    constants: Vec<(String, Ty)>,
    functions: Vec<Signature>,

    /// The few types that this function favours, so that its variables meet.
    palette: Vec<Ty>,
    scope: Scope,
    targets: Vec<Target>,
    returns: Option<Ty>,
    /// The longest chain of calls below this function.
    height: usize,
    /// How many more expressions may be other than leaves.
    fuel: usize,
    /// How many indices enclose this place. A leaf can be indexed, so fuel does not bound that.
    indices: usize,
    names: usize,
}

/// A module with `functions` functions, and a `run` that calls the one that its input chooses.
pub fn module(seed: u64, functions: usize, overflow_checks: bool) -> String {
    let (random, mut others) = (Random::new(seed), types::primitives());
    let favoured = (0..4).map(|_| others.swap_remove(random.below(others.len())));
    let mut generator = Generator {
        favoured: favoured.collect(),
        random,
        overflow_checks,
        items: String::new(),
        records: Vec::new(),
        overloaded: Vec::new(),
        constants: Vec::new(),
        functions: Vec::new(),
        palette: Vec::new(),
        scope: Scope::default(),
        targets: Vec::new(),
        returns: None,
        height: 0,
        fuel: 0,
        indices: 0,
        names: 0,
    };
    generator.definitions();
    (0..functions).for_each(|_| generator.function());
    generator.dispatcher();
    include_str!("../template/support.rs").to_owned() + &text::indent(&generator.items)
}

impl Generator {
    fn start_function(&mut self) {
        self.palette = Vec::from_iter((0..2).map(|_| self.random.pick(&self.favoured)));
        (self.scope, self.returns) = (Scope::default(), None);
        (self.height, self.fuel, self.names) = (0, 0, 0);
    }

    fn ty(&self) -> Ty {
        let in_scope = self.scope.types();
        match in_scope.is_empty() || self.random.percent(55) {
            true => self.new_ty(2),
            false => self.random.pick(&in_scope),
        }
    }

    fn new_ty(&self, depth: usize) -> Ty {
        let generic = self.palette.contains(&Ty::Generic);
        let nests = self.random.percent(40);
        let inner = || self.new_ty(if nests { depth - 1 } else { 0 });
        match self.random.below([1, 48, 24][depth]) {
            4..11 if generic => Ty::Generic,
            1 => Ty::Tuple(
                (0..self.random.pick(&[0, 1, 2, 2, 2, 3]))
                    .map(|_| inner())
                    .collect(),
            ),
            2 | 3 => inner().array(self.random.pick(&[0, 1, 2, 2, 3, 3, 3, 4])),
            4 | 5 => inner().option(),
            6 => Ty::Result(inner().into(), self.new_ty(0).into()),
            7 => Ty::Pair(self.new_ty(0).into()),
            8..11 if !self.records.is_empty() => self.random.pick(&self.records),
            _ => self.random.pick(&self.palette),
        }
    }

    /// One of the ways to build a `ty`, more often not `None`.
    fn variant(&self, ty: &Ty) -> Option<Shape> {
        let mut shapes = ty.shapes();
        shapes.extend(shapes.get(1).cloned());
        (!shapes.is_empty()).then(|| self.random.pick(&shapes))
    }

    /// A primitive type that passes `test`, from the palette if possible.
    fn primitive(&self, test: impl Fn(&Ty) -> bool) -> Ty {
        let mut choices = self.palette.clone();
        choices.retain(|ty| ty.is_primitive() && test(ty));
        if choices.is_empty() || self.random.percent(20) {
            choices = types::primitives().into_iter().filter(test).collect();
        }
        self.random.pick(&choices)
    }

    /// Whether to leave out what keeps an operation from panicking.
    fn dares(&self) -> bool {
        self.random.percent(7)
    }
}
