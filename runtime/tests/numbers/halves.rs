//! `half`'s `f16` and `bf16`.

use crate::table::{Edges, table};
use half::{bf16, f16};

/// Every exponent of either type, with the fractions at its ends.
fn edges<T>(from_bits: fn(u16) -> T, from_f32: fn(f32) -> T) -> Edges<T> {
    let sizes = [
        0.0,
        6e-8,
        1e-39,
        0.333,
        1.0,
        1.01,
        3.0,
        2048.0,
        65504.0,
        3e38,
        f32::INFINITY,
    ];
    let few = sizes.into_iter().flat_map(|x| [x, -x]).chain([f32::NAN]);
    let many = (0..512).flat_map(|top| [0, 1, 127].map(|low| top << 7 | low));
    Edges {
        few: few.map(from_f32).collect(),
        many: many.map(from_bits).collect(),
    }
}

macro_rules! halves {
    ($($name:ident: $ty:ident),*) => {$(
        table! {
            $name: $ty = edges($ty::from_bits, $ty::from_f32), |a, b, c|
            a + b, a - b, a * b, a / b, a % b, -a, -&a, a * b + T::ONE, &a + b, a - &b, &a * &b,
            { a += b; a }, { a -= &b; a }, { a *= b; a }, { a /= b; a }, { a %= b; a },
            (a == b, a != b), (a < b, a <= b), (a > b, a >= b), a.partial_cmp(&b), a.total_cmp(&b),
            ([a] == [b], (a, 1) < (b, 0)), (T::default(), a.clone()), (T::MAX, T::EPSILON),
            (a.to_f32(), a.to_f64()), (a.to_f32_const(), a.to_f64_const()),
            (f32::from(a), Into::<f64>::into(a)),
            (T::from(a.to_bits() as u8), T::from(a.to_bits() as i8)),
            (a.to_bits(), T::from_bits(!a.to_bits())),
            (a.to_be_bytes(), a.to_le_bytes()),
            (a.to_ne_bytes(), T::from_ne_bytes(bytes(a.to_bits() as u128))),
            T::from_be_bytes(bytes(a.to_bits() as u128)),
            T::from_le_bytes(bytes(a.to_bits() as u128)),
            (a.is_nan(), a.is_infinite()), (a.is_finite(), a.is_normal()), a.classify(),
            (a.is_sign_positive(), a.is_sign_negative()), a.signum(), a.copysign(b),
            [a, b, b].iter().sum::<T>(), [a, b, b].into_iter().product::<T>(),
            a.min(b), a.max(b), a.clamp(b, T::ONE),
        }
    )*};
}
halves!(ieee: f16, brain: bf16);

/// The ties between neighbours of either type, and numbers ever closer beside them.
fn ties() -> Edges<f64> {
    let mut many = vec![
        f64::NAN,
        f64::from_bits(0x7FF0 << 48 | 1),
        f64::INFINITY,
        1e300,
        1e-300,
    ];
    type Widen = fn(u16) -> f64;
    let formats: [(Widen, u16); 2] = [
        (|bits| f16::from_bits(bits).to_f64(), f16::MAX.to_bits()),
        (|bits| bf16::from_bits(bits).to_f64(), bf16::MAX.to_bits()),
    ];
    for (value, greatest) in formats {
        for bits in [
            0,
            1,
            2,
            0x7E,
            0x7F,
            0x3FE,
            0x3FF,
            0x3C00,
            0x3C01,
            greatest - 1,
            greatest,
        ] {
            let step = value(bits.min(greatest - 1) + 1) - value(bits.min(greatest - 1));
            let tie = value(bits) + step / 2.0;
            let nudges = [12, 19, 20, 21, 22, 23, 24, 25, 40, 52].map(|n| tie * 0.5f64.powi(n));
            many.extend(
                nudges
                    .into_iter()
                    .flat_map(|nudge| [tie - nudge, tie + nudge]),
            );
            many.extend([tie, -tie]);
        }
    }
    Edges {
        few: vec![0.0, -0.0],
        many,
    }
}

table! {
    narrowing: f64 = ties(), |a, b, c|
    (f16::from_f32(a as f32), f16::from_f32_const(a as f32)),
    (bf16::from_f32(a as f32), bf16::from_f32_const(a as f32)),
    (f16::from_f64(a), f16::from_f64_const(a)), (bf16::from_f64(a), bf16::from_f64_const(a)),
    as_a_slice(a),
}

fn as_a_slice(a: f64) -> f16 {
    let mut narrow = [f16::ZERO];
    half::slice::HalfFloatSliceExt::convert_from_f64_slice(&mut narrow[..], &[a]);
    narrow[0]
}

/// Only the assembler checks the inline PTX of the conversions. It needs NVRTC, but no driver.
#[test]
fn the_conversions_compile_to_one_instruction_each() -> chevrons::Result<()> {
    use chevrons::prelude::*;

    #[kernel]
    fn halve(x: f16, out: SliceMut<f16>) {
        out[0] = f16::from_f32(x.to_f32() * 0.5);
    }

    let compiled = kernel_of!(halve).compile("sm_90")?;
    assert!(compiled.cubin().starts_with(b"\x7fELF"));
    for instruction in ["cvt.f32.f16", "cvt.rn.f16.f32"] {
        assert_eq!(compiled.ptx().matches(instruction).count(), 1);
    }
    Ok(())
}
