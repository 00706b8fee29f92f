//! Checks that identical kernels have distinct handles, and prints which plain twins were folded.

use std::collections::HashSet;
use std::hint::black_box;

use chevrons::prelude::*;
use chevrons_link_tests::twins;

#[kernel]
fn idle() {}

#[kernel]
fn idle_too() {}

#[kernel]
fn idle_with<const N: u32>() {}

/// The same machine code for `u32` and `i32`.
#[kernel]
fn store<T: Element>(value: T, out: SliceMut<T>) {
    out[0] = value;
}

/// Stamps out kernels that share even their source positions.
macro_rules! sevens {
    ($($name:ident)*) => {$(
        #[kernel]
        fn $name(out: SliceMut<u32>) {
            out[0] = 7;
        }
    )*};
}
sevens!(seven seven_too);

#[inline(never)]
fn scramble(x: u64) -> u64 {
    x.wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(23)
}

#[inline(never)]
fn scramble_too(x: u64) -> u64 {
    x.wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(23)
}

static TABLE: [u64; 3] = [0x1234_5678, 0x9abc_def0, 0x0fed_cba9];

fn main() -> chevrons::Result<()> {
    let listed: Vec<&Kernel> = chevrons::kernels().collect();

    let (mut unsigned, mut signed) = (Buffer::zeroed(3)?, Buffer::zeroed(1)?);
    launch!(idle<<<1, 1>>>())?;
    launch!(idle_too<<<1, 1>>>())?;
    launch!(twins::idle<<<1, 1>>>())?;
    launch!(idle_with::<1><<<1, 1>>>())?;
    launch!(idle_with::<2><<<1, 1>>>())?;
    launch!(store::<i32><<<1, 1>>>(-1, &mut signed))?;
    launch!(store::<u32><<<1, 1>>>(1, &mut unsigned))?;
    launch!(seven<<<1, 1>>>(unsigned.slice_mut(1..2)))?;
    launch!(seven_too<<<1, 1>>>(unsigned.slice_mut(2..3)))?;
    assert_eq!(unsigned.to_vec()?, [1, 7, 7]);
    assert_eq!(signed.to_vec()?, [-1]);

    let kernels = [
        (kernel_of!(idle), "8identity4idleE"),
        (kernel_of!(idle_too), "8idle_tooE"),
        (kernel_of!(twins::idle), "5twins4idleE"),
        (kernel_of!(idle_with::<1>), "9idle_withILj1EE"),
        (kernel_of!(idle_with::<2>), "9idle_withILj2EE"),
        (kernel_of!(store::<i32>), "5storeIiE"),
        (kernel_of!(store::<u32>), "5storeIjE"),
        (kernel_of!(seven), "5sevenE"),
        (kernel_of!(seven_too), "9seven_tooE"),
    ];
    let mut addresses = HashSet::new();
    for (kernel, name) in black_box(kernels) {
        assert!(addresses.insert(&raw const *kernel), "{name} was folded");
        assert!(kernel.device_name().contains(name), "{name} is misnamed");
        assert!(
            kernel.cuda_source()?.contains(name),
            "{name} has another's code"
        );
        let entries = listed.iter().filter(|&&each| each == kernel).count();
        assert_eq!(entries, 1, "{name} in the registry");
    }
    println!("{} distinct kernels", addresses.len());

    let address = |function: fn(u64) -> u64| black_box(function as usize);
    if address(scramble) == address(scramble_too) {
        println!("folded functions in one crate");
    }
    if address(scramble) == address(twins::scramble) {
        println!("folded functions across crates");
    }
    if black_box(&raw const TABLE) == black_box(&raw const twins::TABLE) {
        println!("folded read-only data");
    }
    Ok(())
}
