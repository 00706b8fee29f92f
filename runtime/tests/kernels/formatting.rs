//! `core::fmt` at run time, into a writer of the kernel's own.

use crate::harness::agrees;
use chevrons::prelude::*;
use std::fmt::{self, Debug, Write};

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

/// Every `Debug` is called through a pointer, so to the compiler this is a recursion.
#[test]
fn a_kernels_own_locals_are_no_part_of_a_recursion() {
    fn shown(n: u32) -> u64 {
        let squares: [u32; 10_000] = std::array::from_fn(|i| (i * i) as u32 ^ n);
        digest(format_args!("{:?}", Some(&squares[n as usize..][..3])))
    }
    agrees!(shown, u32 => u64, [0, 9_000]);
}

#[test]
fn the_locals_of_a_leaf_are_not_in_each_level_of_a_recursion() {
    struct Leaf(usize);
    struct Nested(usize);

    impl Debug for Leaf {
        fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
            let sevens: [u8; 4000] = std::array::from_fn(|i| (i * self.0) as u8 % 7);
            assert!(sevens[self.0] < 7);
            Ok(())
        }
    }

    impl Debug for Nested {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            match self.0 {
                0 => f.write_str("end"),
                n => write!(f, "({:?}{:?})", Leaf(n), Nested(n - 1)),
            }
        }
    }

    fn shown(depth: u32) -> u64 {
        digest(format_args!("{:?}", Nested(depth as usize)))
    }
    agrees!(shown, u32 => u64, [0, 12]);
}

#[test]
fn many_placeholders_share_one_copy_of_the_formatting_code() {
    fn shown(n: u32) -> u64 {
        let m = -(n as i16);
        digest(format_args!(
            "{n} {n:?} {n:x} {n:#X} {n:o} {n:b} {n:e} {n:E}"
        )) ^ digest(format_args!(
            "{m} {m:?} {m:x} {m:#X} {m:o} {m:b} {m:e} {m:E}"
        ))
    }

    #[kernel]
    fn kernel(n: u32, out: SliceMut<u64>) {
        out[0] = shown(n);
    }

    let source = kernel_of!(kernel).cuda_source().unwrap();
    assert!(source.contains("__noinline__ bool pad_integral"));
    agrees!(shown, u32 => u64, [0, 4200]);
}
