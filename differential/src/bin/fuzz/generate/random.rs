//! SplitMix64, so that a seed means the same program everywhere.

use std::cell::Cell;

pub struct Random(Cell<u64>);

impl Random {
    pub fn new(seed: u64) -> Random {
        let random = Random(Cell::new(seed));
        Random(Cell::new(random.word()))
    }

    pub fn word(&self) -> u64 {
        self.0.set(self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let z = self.0.get();
        let z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&self, end: usize) -> usize {
        (self.word() % end as u64) as usize
    }

    pub fn percent(&self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// An integer's bits: small, next to a power of two, or anything.
    pub fn integer(&self, width: u32) -> u128 {
        let near = |bit: u32| (1u128 << bit).wrapping_add_signed(self.below(3) as i128 - 1);
        match self.below(10) {
            0..4 => self.below(9) as u128,
            4 => !(self.below(5) as u128),
            5 => near(width - 1),
            6 => near(self.below(width as usize) as u32),
            7 => self.below(128) as u128,
            _ => u128::from(self.word()) << 64 | u128::from(self.word()),
        }
    }

    pub fn float(&self) -> f64 {
        let (single, tiny) = (f32::MAX.into(), f32::from_bits(1).into());
        let size = match self.below(10) {
            0..4 => self.below(17) as f64 / 4.0,
            4 => self.pick(&[0.0, f64::NAN, f64::INFINITY, f64::MAX, 5e-324, single, tiny]),
            5 => 2f64.powi(self.pick(&[7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127, 128])),
            6 => self.integer(64) as u64 as f64 - 0.5,
            _ => self.word() as f64 / 2f64.powi(50 + self.below(20) as i32),
        };
        if self.percent(30) { -size } else { size }
    }

    pub fn char(&self) -> char {
        self.pick(&[
            '\0',
            ' ',
            '7',
            'A',
            'a',
            'f',
            'z',
            '\x7f',
            'é',
            '\u{d7ff}',
            '\u{e000}',
            char::MAX,
        ])
    }
}
