//! 8-bit floats, the error function, and operations on pairs and vectors.

use chevrons::prelude::*;
use chevrons::tensor::Tf32;
use half::{bf16, f16};

#[kernel]
fn error_functions(x: &f64, out: &mut (f32, f64, f32, f64)) {
    *out = (
        chevrons::erf(*x as f32),
        chevrons::erf(*x),
        chevrons::erfc(*x as f32),
        chevrons::erfc(*x),
    );
}

#[kernel]
fn extremes<T: Lane<2> + PartialOrd>(a: &Vector<T, 2>, b: &Vector<T, 2>, out: &mut [T; 4]) {
    let (least, most) = (a.min(*b), a.max(*b));
    *out = [least[0], least[1], most[0], most[1]];
}

fn orders<T: Lane<2> + PartialOrd>(a: [T; 2], b: [T; 2], expected: [T; 4]) -> chevrons::Result<()> {
    let [a, b] = [a, b].map(Vector::new);
    let (left, right, mut out) = (
        Buffer::from_slice(&[a, b])?,
        Buffer::from_slice(&[b, a])?,
        Buffer::zeroed(2)?,
    );
    launch!(extremes::<T><<<over(2)>>>(left.each(), right.each(), out.each_mut()))?;
    assert_eq!(out.to_vec()?, [expected; 2]);
    Ok(())
}

#[kernel]
fn packed_sums(
    halves: SliceMut<Vector<f16, 2>>,
    brains: SliceMut<[Vector<bf16, 2>; 1]>,
    olds: SliceMut<f32>,
) {
    let old = halves
        .atomic(0)
        .fetch_add(Vector::new([f16::ONE, f16::from_f32(-2.0)]), Relaxed);
    atomic!(brains[0][0]).fetch_add(Vector::new([bf16::ONE, bf16::from_f32(0.5)]), AcqRel);
    olds[old[0].to_f32() as usize] = 1.0;
}

macro_rules! with_suffix {
    ($suffix:ident, $($operand:tt)*) => {
        ptx!(concat!("mov.", stringify!($suffix), " {whole}, {parts};"), concat!("mov.b", 64, " {again}, {whole};"), $($operand)*)
    };
}

#[kernel]
fn arrays(parts: [u16; 4], out: &mut (u64, [u32; 2], [f32; 2])) {
    let (whole, again): (u64, [u32; 2]);
    // SAFETY: the instructions touch only their operands.
    unsafe {
        with_suffix!(b64, parts = in(reg) parts, whole = out(reg) whole, again = out(reg) again, cpu = |parts: [u16; 4]| {
            let whole = parts.iter().rev().fold(0, |all, &it| all << 16 | u64::from(it));
            (whole, [whole as u32, (whole >> 32) as u32])
        });
        ptx!(
            "{{ .reg .b64 both; .reg .b32 a, b; mov.b64 both, {0}; mov.b64 {{a, b}}, both; mov.b64 both, {{b, a}}; mov.b64 {0}, both; }}",
            inout(reg) [1.0f32, 2.0] => out.2,
            options(pure, nomem),
            cpu = |[a, b]: [f32; 2]| [b, a],
        );
    }
    (out.0, out.1) = (whole, again);
}

everywhere! {
    needs_driver fn the_error_function_is_right_to_a_few_places() {
        let cases = [(0.5, 0.520_499_877_813_046_5, 0.479_500_122_186_953_5), (-1.0, -0.842_700_792_949_714_9, 1.842_700_792_949_715), (5.0, 0.999_999_999_998_462_6, 1.537_459_794_428_035e-12)];
        let mut out = Buffer::zeroed(3)?;
        launch!(error_functions<<<over(3)>>>(Buffer::from_slice(&cases.map(|it| it.0))?.each(), out.each_mut()))?;
        for ((_, erf, erfc), got) in cases.into_iter().zip(out.to_vec()?) {
            assert!((f64::from(got.0) / erf - 1.0).abs() < 3e-7 && (f64::from(got.2) / erfc - 1.0).abs() < 6e-7, "{got:?}");
            assert!((got.1 / erf - 1.0).abs() < 1e-15 && (got.3 / erfc - 1.0).abs() < 2e-15, "{got:?}");
        }
    }

    needs_driver fn in_a_vector_s_extremes_a_number_wins_over_a_nan() {
        let (a, b, expected) = ([-1.5, f32::NAN], [2.0, 3.0], [-1.5, 3.0, 2.0, 3.0]);
        orders(a, b, expected)?;
        orders(a.map(f16::from_f32), b.map(f16::from_f32), expected.map(f16::from_f32))?;
        orders(a.map(bf16::from_f32), b.map(bf16::from_f32), expected.map(bf16::from_f32))?;
        orders([-5i16, 7], [4, -9], [-5, -9, 4, 7])?;
    }

    needs_driver fn pairs_of_halves_are_added_atomically() {
        let (mut halves, mut brains, mut olds) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?, Buffer::zeroed(200)?);
        launch!(packed_sums<<<4, 50>>>(&mut halves, &mut brains, &mut olds))?;
        assert_eq!(halves.to_vec()?[0].to_array().map(f16::to_f32), [200.0, -400.0]);
        assert_eq!(brains.to_vec()?[0][0].to_array().map(bf16::to_f32), [200.0, 100.0]);
        assert_eq!(olds.to_vec()?, [1.0; 200]);
    }

    needs_driver fn inline_ptx_takes_arrays_and_concatenated_text() {
        let mut out = Buffer::zeroed(1)?;
        launch!(arrays<<<over(1)>>>([1, 2, 3, 4], out.each_mut()))?;
        assert_eq!(out.to_vec()?, [(0x0004_0003_0002_0001, [0x0002_0001, 0x0004_0003], [2.0, 1.0])]);
    }
}

#[test]
fn tf32_rounds_ties_away_and_keeps_what_is_no_number() {
    let round = |x| Tf32::from_f32(x).to_f32();
    assert_eq!(
        [-1.0 - 0.5 / 1024.0, 1.0 + 0.49 / 1024.0, f32::MAX].map(round),
        [-1.0 - 1.0 / 1024.0, 1.0, f32::INFINITY]
    );
    assert!(
        round(f32::from_bits(0x7f80_0001)).is_nan() && round(f32::from_bits(u32::MAX)).is_nan()
    );
}

#[cfg(feature = "float8")]
mod fp8 {
    use super::*;
    use float8::{F8E4M3, F8E5M2};

    fn round_trip(x: f32) -> (u8, u8, f32, f32) {
        let (narrow, wide) = (F8E4M3::from_f32(x), F8E5M2::from_f32(x));
        (
            narrow.to_bits(),
            wide.to_bits(),
            narrow.to_f32(),
            wide.to_f32(),
        )
    }

    #[kernel]
    fn converts(x: &f32, out: &mut (u8, u8, f32, f32)) {
        *out = round_trip(*x);
    }

    everywhere! {
        needs_driver fn conversions_are_the_crate_s_at_every_tie() {
            let ties = (0..=0xff80u32).step_by(8).map(|top| top << 16).filter(|&it| !f32::from_bits(it).is_nan());
            let near = ties.flat_map(|it| [it.saturating_sub(1), it, it + 1].map(f32::from_bits));
            let x = Vec::from_iter(near.filter(|it| !it.is_nan()).chain([f32::NAN]));
            let mut out = Buffer::zeroed(x.len())?;
            launch!(converts<<<over(x.len())>>>(Buffer::from_slice(&x)?.each(), out.each_mut()))?;
            for (x, got) in x.into_iter().zip(out.to_vec()?) {
                assert!(if x.is_nan() { F8E4M3::from_bits(got.0).is_nan() && F8E5M2::from_bits(got.1).is_nan() && got.2.is_nan() && got.3.is_nan() } else { got == round_trip(x) }, "{x:e} gives {got:?}");
            }
        }
    }

    #[test]
    #[ignore = "needs NVRTC"]
    fn conversions_are_instructions_where_there_are_any_needs_nvrtc() {
        let compiled = kernel_of!(converts).compile("sm_90").unwrap();
        for instruction in ["cvt.rn.satfinite.e4m3x2.f32", "cvt.rn.f16x2.e5m2x2"] {
            assert!(compiled.ptx().contains(instruction), "{instruction}");
        }
    }
}
