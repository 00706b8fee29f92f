//! Functions that use popular crates as a user would. Each gives in a kernel what it gives here.
//!
//! This package is outside the workspace, and has a lock file of its own. Run it with
//! `cargo xtask simulate cargo test --locked --manifest-path crate-tests/Cargo.toml`, or on a GPU without the
//! first three words. To add a crate, write a `fn(Words) -> Words` that uses it, and name that in `cases!`.
#![cfg(test)]

mod bytes;
mod collections;
mod compare;
mod geometry;
mod hashes;
#[path = "../../compiler/tests/translation/inputs.rs"]
mod inputs;
mod numbers;
mod random;
mod standard;
mod words;

use chevrons::prelude::*;
use words::Words;

/// Makes a test of each function, whose results are compared in the given way.
macro_rules! cases {
    ($($agree:ident $module:ident: $($name:ident)*;)*) => {$($(
        #[test]
        fn $name() {
            #[kernel]
            fn apply(x: &[Words], y: SliceMut<Words>) {
                let i = global_idx().x;
                y[i] = $module::$name(x[i]);
            }
            compare::on_each_device($module::$name, compare::$agree, |x, y| {
                launch!(apply<<<x.len() / 32, 32>>>(x, y))
            });
        }
    )*)*};
}

cases! {
    exact bytes: bitflags bytemuck byteorder hex itoa memchr ryu;
    exact collections: arrayvec heapless itertools;
    exact geometry: glam glam_doubles nalgebra nalgebra_factors;
    close geometry: glam_angles nalgebra_angles palette;
    exact hashes: crc fnv sha256 sha512 siphasher xxhash;
    exact numbers: fixed half libm libm_doubles micromath num_complex num_integer num_traits ordered_float;
    close numbers: num_complex_polar;
    exact random: rand rand_standard rand_chacha rand_pcg rand_xoshiro;
    close random: rand_distr;
    exact standard: sort select from_utf8 parse_integers parse_floats find chars duration write_integers write_floats write_debug;
}
