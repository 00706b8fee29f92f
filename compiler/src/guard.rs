//! What a specialised kernel assumes of its launch, in a form that the host checks before each one.

/// CUDA's largest grid. Proofs rely on this and on [`BLOCK`], so every launch is checked against them.
pub const GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// CUDA's largest block along each axis.
pub const BLOCK: [u32; 3] = [1024, 1024, 64];

/// A number that is the same for every thread of a launch.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Input {
    /// The grid's size along an axis.
    Grid(usize),
    /// The block's size along an axis.
    Block(usize),
    /// The bytes of dynamic shared memory.
    SharedBytes,
    /// An integer in one of the C++ parameters.
    Integer {
        /// The parameter's position.
        parameter: usize,
        /// Where the integer is in it.
        offset: usize,
        /// 1, 2, 4 or 8.
        bytes: usize,
        /// Whether its top bit is a sign.
        signed: bool,
    },
    /// The remainder by 16 of the address in this C++ parameter.
    Misalignment(usize),
}

impl Input {
    /// The number that these zero-extended bits stand for.
    pub fn value(self, bits: u64) -> i128 {
        match self {
            Input::Integer {
                bytes,
                signed: true,
                ..
            } => ((bits << (64 - 8 * bytes)) as i64 >> (64 - 8 * bytes)).into(),
            _ => bits.into(),
        }
    }
}

/// Arithmetic on true integers. A divisor below one counts as one, and division rounds down.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operation {
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The product.
    Mul,
    /// The quotient.
    Div,
    /// The remainder, which is never negative.
    Rem,
    /// Down to a multiple.
    Round,
    /// The lesser.
    Min,
    /// The greater.
    Max,
}

impl Operation {
    /// `None` if the result is too large to hold.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Operation::Add => a.checked_add(b),
            Operation::Sub => a.checked_sub(b),
            Operation::Mul => a.checked_mul(b),
            Operation::Div => Some(a.div_euclid(b.max(1))),
            Operation::Rem => Some(a.rem_euclid(b.max(1))),
            Operation::Round => a.checked_sub(a.rem_euclid(b.max(1))),
            Operation::Min => Some(a.min(b)),
            Operation::Max => Some(a.max(b)),
        }
    }
}

/// Operands are the positions of earlier steps.
#[derive(Clone, Debug)]
pub enum Step {
    /// This number.
    Constant(i128),
    /// A position in [`Guard::inputs`].
    Input(usize),
    /// The result of an operation.
    Apply(Operation, usize, usize),
}

/// How well a specialised kernel suits a launch.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fit {
    /// It must not run.
    Wrong,
    /// It can run, but one specialised for this launch might be faster.
    Loose,
    /// Nothing would be gained by specialising again.
    Tight,
}

/// Inequalities between a launch's numbers.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// The numbers that it depends on: at most [`Guard::INPUTS`].
    pub inputs: Vec<Input>,
    /// The formulas over them: at most [`Guard::STEPS`].
    pub steps: Vec<Step>,
    /// The first of each pair of steps must be at most the second.
    pub required: Vec<(usize, usize)>,
    /// Those that would have helped, but did not hold for the launch that was specialised for.
    pub missed: Vec<(usize, usize)>,
    /// What [`Self::require`] has put in `required`. Most guards that a launch fails, it fails here.
    pub exact: Vec<(Input, i128)>,
}

impl Guard {
    /// The most inputs of a guard.
    pub const INPUTS: usize = 48;
    /// The most steps of a guard.
    pub const STEPS: usize = 416;
    /// The most inputs whose values are compiled in, apart from the block's shape.
    pub const VALUES: usize = 16;

    /// Whether there is room for it, with what [`Self::require`] adds for those and for the shape.
    pub fn is_small(&self) -> bool {
        let more = Guard::VALUES + 3;
        self.steps.len() + 2 * more <= Guard::STEPS && self.inputs.len() + more <= Guard::INPUTS
    }

    /// Accepts only the launches in which `input` has this value.
    pub fn require(&mut self, input: Input, value: i128) {
        let first = self.steps.len();
        self.steps
            .extend([Step::Input(self.inputs.len()), Step::Constant(value)]);
        self.inputs.push(input);
        self.exact.push((input, value));
        self.required
            .extend([(first, first + 1), (first + 1, first)]);
    }

    /// Judges a launch by the zero-extended bits of each of [`Self::inputs`].
    pub fn fit(&self, inputs: &[u64]) -> Fit {
        let mut values = [0; Guard::STEPS];
        for (position, step) in self.steps.iter().enumerate() {
            values[position] = match *step {
                Step::Constant(value) => value,
                Step::Input(index) => self.inputs[index].value(inputs[index]),
                Step::Apply(operation, a, b) => match operation.apply(values[a], values[b]) {
                    Some(value) => value,
                    None => return Fit::Wrong,
                },
            };
        }
        let holds = |&(a, b): &(usize, usize)| values[a] <= values[b];
        if !self.required.iter().all(holds) {
            Fit::Wrong
        } else if self.missed.iter().any(holds) {
            Fit::Loose
        } else {
            Fit::Tight
        }
    }
}
