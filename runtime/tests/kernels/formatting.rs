//! `core::fmt` at run time, into a writer of the kernel's own.

use crate::harness::agrees;
use chevrons::prelude::*;
use std::fmt::{self, Write};

struct Digest(u64);

impl Write for Digest {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = (text.bytes()).fold(self.0, |sum, it| sum.wrapping_mul(31) ^ u64::from(it));
        Ok(())
    }
}

fn digest(text: fmt::Arguments) -> u64 {
    let mut digest = Digest(0);
    digest.write_fmt(text).unwrap();
    digest.0
}

#[test]
fn floats_show_their_shortest_digits() {
    fn shown(x: f64) -> u64 {
        digest(format_args!("{x} {x:e} {x:?}"))
    }
    agrees!(shown, f64 => u64, [0.1, -9.8, 1e300, 5e-324]);
}
