//! The numbers of a launch, for kernels whose parameters are a buffer and then some integers.

use chevrons_compiler::guard::{BLOCK, Fit, GRID, Guard, Input};
use fastrand::Rng;

/// The integer parameters: lengths first, and then arguments. Each is eight bytes.
pub const LENGTHS: usize = 2;
pub const INTEGERS: usize = LENGTHS + 3;

/// The block, the grid, the buffer's misalignment, and the integers.
#[derive(Clone, Copy, Debug)]
pub struct Launch([u64; 7 + INTEGERS]);

/// Small, or near to where some type wraps.
pub fn awkward(rng: &mut Rng) -> u64 {
    match rng.u8(..12) {
        0 => (1u64 << [8, 16, 30, 31, 32, 63][rng.usize(..6)]).wrapping_add_signed(rng.i64(-3..3)),
        1 => rng.i64(-4..0).cast_unsigned(),
        2 => 1 << rng.u8(..7),
        _ => rng.u64(..13),
    }
}

impl Launch {
    pub fn random(rng: &mut Rng) -> Launch {
        Launch(std::array::from_fn(|position| match position {
            0..6 => rng.u64(1..5),
            6 => 4 * u64::from(rng.u8(..8) == 0),
            _ if position < 7 + LENGTHS => [40, 5000, 1 << 33][rng.usize(..3)],
            _ => awkward(rng),
        }))
    }

    pub fn read(&self, input: Input) -> u64 {
        match input {
            Input::Block(axis) => self.0[axis],
            Input::Grid(axis) => self.0[3 + axis],
            Input::Misalignment(0) => self.0[6],
            Input::Misalignment(_) => 0,
            Input::SharedBytes => 0,
            Input::Integer {
                parameter,
                offset,
                bytes,
                ..
            } => self.0[6 + parameter] >> (8 * offset) & u64::MAX >> (64 - 8 * bytes),
        }
    }

    pub fn fit(&self, guard: &Guard) -> Fit {
        guard.fit(&Vec::from_iter(
            guard.inputs.iter().map(|&it| self.read(it)),
        ))
    }

    /// Moves one number, other than a length, towards a random one.
    pub fn stretch(&mut self, guard: &Guard, rng: &mut Rng) {
        let (axis, number) = (rng.usize(..3), awkward(rng));
        match rng.u8(..8) {
            0 => self.approach(guard, axis, number.clamp(1, BLOCK[axis].into())),
            1 => self.approach(guard, 3 + axis, number.clamp(1, GRID[axis].into())),
            2 => self.approach(guard, 6, 4 * rng.u64(..4)),
            _ => self.approach(guard, rng.usize(7 + LENGTHS..self.0.len()), number),
        }
    }

    /// With each length that the guard bounds as short as it allows.
    pub fn tightened(mut self, guard: &Guard) -> Launch {
        for position in 7..7 + LENGTHS {
            let before = self.0[position];
            self.approach(guard, position, 0);
            if self.0[position] == 0 {
                self.0[position] = before;
            }
        }
        self
    }

    /// Moves a number as far as the guard allows. One that is too weak shows at its edge.
    fn approach(&mut self, guard: &Guard, position: usize, target: u64) {
        let (mut good, mut bad) = (self.0[position], target);
        self.0[position] = target;
        if self.fit(guard) != Fit::Wrong {
            return;
        }
        while good.abs_diff(bad) > 1 {
            self.0[position] = good.midpoint(bad);
            *(if self.fit(guard) == Fit::Wrong {
                &mut bad
            } else {
                &mut good
            }) = self.0[position];
        }
        self.0[position] = good;
    }

    /// A thread's index and then its block's, most often at an edge.
    pub fn position(&self, rng: &mut Rng) -> [u64; 6] {
        std::array::from_fn(|axis| match rng.u8(..3) {
            0 => 0,
            1 => self.0[axis] - 1,
            _ => rng.u64(..self.0[axis]),
        })
    }
}
