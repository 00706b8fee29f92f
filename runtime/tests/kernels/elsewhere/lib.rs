//! Device code for `tests/kernels/crates.rs`.
#![forbid(unsafe_code)]

use chevrons::prelude::*;

static PRIVATE: [i32; 2] = [7, 8];

#[device]
fn private(x: i32) -> i32 {
    PRIVATE[(x & 1) as usize]
}

#[device]
pub fn helper(x: i32) -> i32 {
    private(x) * 2
}

#[device]
pub fn add(a: u8, b: u8) -> u8 {
    a + b
}

#[device]
#[derive(Clone, Copy)]
pub struct Fixed(i32);

#[device]
impl Fixed {
    pub const ONE: Self = Self(256);

    pub fn new(whole: i32) -> Self {
        Self(whole << 8)
    }
}

#[device]
impl std::ops::Mul for Fixed {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self((self.0 * other.0) >> 8)
    }
}

#[device]
pub trait Score {
    fn score(&self) -> i32;

    fn adder(&self) -> impl Fn(i32) -> i32 {
        let score = self.score();
        move |x| x + score
    }
}

#[device]
impl Score for Fixed {
    fn score(&self) -> i32 {
        self.0
    }
}

#[device]
impl<A: Score, B: Score> Score for (A, B) {
    fn score(&self) -> i32 {
        self.0.adder()(self.1.score())
    }
}

#[kernel]
pub fn store_score<S: Score>(scored: S, out: SliceMut<i32>) {
    out[0] = scored.score();
}

#[device]
pub static STEP: Constant<u64> = Constant::new(5);
#[device]
pub static TALLY: Global<u64> = Global::new(1);

/// It is not inline, so a kernel's crate has no code for it.
pub struct Tally;

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the tally is {}", SHOWN.get())
    }
}

#[device]
static SHOWN: Global<u64> = Global::new(12);

#[kernel]
pub fn count() {
    TALLY.set(TALLY.get() + *STEP);
}

pub trait Code {
    fn code(&self, x: u32) -> u32;
}

impl Code for std::io::ErrorKind {
    #[inline(never)]
    fn code(&self, x: u32) -> u32 {
        x + 2
    }
}

#[inline(never)]
pub fn triple<T: Into<u32>>(x: T) -> u32 {
    3 * x.into()
}

/// Nothing calls it. But a debug build has the generic functions that it names, and other crates call those.
pub fn lends_instances(a: i16, b: i16) {
    let level = 1;
    if level > 2 {
        triple(0u8);
    }
    assert_eq!(a, b);
}
