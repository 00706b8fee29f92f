//! Compares one batch: `device.rs` on every target, against `plain.rs`, which no macro has touched.
//!
//! Its arguments are the seed and the number of functions. It prints each function's first mismatch
//! and then the counts of calls, panics and failing functions.

#![allow(warnings, arithmetic_overflow, unconditional_panic)]

mod device;
mod plain;
mod random;

use chevrons::prelude::*;
use random::Random;
use std::collections::BTreeMap;

const CALLS: usize = 24;

macro_rules! input {
    ($($ty:ident)*, $($other:ident: $make:expr),*) => {
        #[device]
        #[derive(Clone, Copy, Debug, Element)]
        pub struct Input {
            function: usize,
            $($ty: ($ty, $ty),)*
            $($other: ($other, $other),)*
        }

        fn input(function: usize, random: &Random) -> Input {
            Input {
                function,
                $($ty: [0; 2].map(|_| random.integer($ty::BITS) as $ty).into(),)*
                $($other: [random; 2].map($make).into(),)*
            }
        }
    };
}
input! {
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize,
    f32: |random| random.float() as f32,
    f64: Random::float,
    bool: |random| random.percent(50),
    char: Random::char
}

fn main() {
    let argument = |position| std::env::args().nth(position).unwrap().parse::<u64>().unwrap();
    let (random, functions) = (Random::new(!argument(1)), argument(2) as usize);
    let inputs = Vec::from_iter((0..functions * CALLS).map(|call| input(call / CALLS, &random)));
    let subject = differential::Subject {
        oracle: plain::run,
        ..differential::subject!(device::run, Input => u64)
    };
    let expected = subject.expected(&inputs);
    let mut failures = BTreeMap::new();
    for mismatch in subject.mismatches(&inputs, &expected) {
        failures.entry(mismatch.input.map(|call| call / CALLS)).or_insert(mismatch);
    }
    for (function, mismatch) in &failures {
        println!("{}: {mismatch}", function.map_or("all".into(), |number| format!("case{number}")));
    }
    let panics = expected.iter().filter(|outcome| outcome.is_err()).count();
    println!("{} {panics} {}", inputs.len(), failures.len());
}
