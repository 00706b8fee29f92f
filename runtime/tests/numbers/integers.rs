//! The integers, at every width.

use crate::table::{Edges, table};
use num_traits::{AsPrimitive, PrimInt};

pub fn edges<T: PrimInt + 'static>() -> Edges<T>
where
    u128: AsPrimitive<T>,
{
    let bits = 8 * size_of::<T>() as u128;
    let (top, mixed) = (1 << (bits - 1), 0x8f1e_2d3c_4b5a_6978_0796_a5b4_c3d2_e1f3);
    let (half, root) = (1 << (bits / 2), u128::isqrt(top));
    let mut few = vec![0, 1, 2, 3, 7, 10, bits - 1, bits, !0, !1, !6, mixed];
    few.extend([
        top - 1,
        top,
        top + 1,
        top / 2,
        top / 3,
        half - 1,
        half,
        root,
        root + 1,
    ]);

    let mut many = Vec::from_iter((0..bits).map(|n| 1u128 << n));
    many.extend((1..39).map(|n| 10u128.pow(n)));
    many.extend([
        root * root,
        (half - 1) * (half - 1),
        0xD800,
        0xE000,
        0x11_0000,
    ]);
    // Halfway between two floats, with the even one below and above.
    for digits in [24, 53].into_iter().filter(|&digits| digits < bits - 2) {
        let tie = 1 << (bits - 2) | 1 << (bits - 2 - digits);
        many.extend([tie, tie | 1 << (bits - 1 - digits), tie << 1]);
    }
    let many = many
        .into_iter()
        .flat_map(|n| [n - 1, n, n + 1, n.wrapping_neg()]);
    let narrow = |wide: Vec<u128>| {
        let mut narrow = Vec::from_iter(wide.into_iter().map(AsPrimitive::as_));
        narrow.sort();
        narrow.dedup();
        narrow
    };
    Edges {
        few: narrow(few),
        many: narrow(many.collect()),
    }
}

macro_rules! integer {
    ($name:ident: $ty:ty, |$a:ident, $b:ident, $c:ident| $($more:expr,)*) => {
        table! {
            $name: $ty = edges(), |$a, $b, $c|
            $a + $b, $a - $b, $a * $b, $a / $b, $a % $b, $a & $b, $a | $b, $a ^ $b, !$a, $a << $b,
            $a >> $b,
            $a << ($b as i8), $a >> ($b as u128), &$a + &$b, { $a -= $b; $a }, { $a >>= $b; $a },
            ($a == $b, $a != $b), ($a < $b, $a <= $b), ($a > $b, $a >= $b),
            ($a as u8, $a as i8), ($a as u16, $a as i16), ($a as u32, $a as i32),
            ($a as u64, $a as i64),
            ($a as u128, $a as i128), ($a as usize, $a as isize), ($a as f32, $a as f64),
            (u8::try_from($a), i8::try_from($a)), (u16::try_from($a), i16::try_from($a)),
            (u32::try_from($a), i32::try_from($a)), (u64::try_from($a), i64::try_from($a)),
            (u128::try_from($a), i128::try_from($a)), (usize::try_from($a), isize::try_from($a)),
            bool::try_from($a as i32), TryInto::<u8>::try_into($a).unwrap(),
            (T::min_value(), T::max_value()),
            ($a.count_ones(), $a.count_zeros()), ($a.leading_zeros(), $a.leading_ones()),
            ($a.trailing_zeros(), $a.trailing_ones()), ($a.swap_bytes(), $a.reverse_bits()),
            ($a.rotate_left($b as u32), $a.rotate_right($b as u32)),
            ($a.to_be(), $a.to_le()), (T::from_be($a), T::from_le($a)),
            ($a.to_be_bytes(), $a.to_le_bytes()),
            ($a.to_ne_bytes(), T::from_ne_bytes(bytes($a as u128))),
            (T::from_be_bytes(bytes($a as u128)), T::from_le_bytes(bytes($a as u128))),
            $a.checked_add($b), $a.wrapping_add($b), $a.overflowing_add($b), $a.strict_add($b),
            $a.saturating_add($b),
            $a.checked_sub($b), $a.wrapping_sub($b), $a.overflowing_sub($b), $a.strict_sub($b),
            $a.saturating_sub($b),
            $a.checked_mul($b), $a.wrapping_mul($b), $a.overflowing_mul($b), $a.strict_mul($b),
            $a.saturating_mul($b),
            $a.checked_div($b), $a.wrapping_div($b), $a.overflowing_div($b), $a.strict_div($b),
            $a.saturating_div($b),
            $a.checked_rem($b), $a.wrapping_rem($b), $a.overflowing_rem($b), $a.strict_rem($b),
            $a.checked_div_euclid($b), $a.wrapping_div_euclid($b), $a.overflowing_div_euclid($b),
            $a.strict_div_euclid($b),
            $a.checked_rem_euclid($b), $a.wrapping_rem_euclid($b), $a.overflowing_rem_euclid($b),
            $a.strict_rem_euclid($b),
            $a.checked_neg(), $a.wrapping_neg(), $a.overflowing_neg(), $a.strict_neg(),
            $a.checked_shl($b as u32), $a.wrapping_shl($b as u32), $a.overflowing_shl($b as u32),
            $a.strict_shl($b as u32), $a.unbounded_shl($b as u32),
            $a.checked_shr($b as u32), $a.wrapping_shr($b as u32), $a.overflowing_shr($b as u32),
            $a.strict_shr($b as u32), $a.unbounded_shr($b as u32),
            $a.checked_pow($b as u32), $a.wrapping_pow($b as u32), $a.overflowing_pow($b as u32),
            $a.strict_pow($b as u32), $a.saturating_pow($b as u32),
            unsafe { (($a / 2).unchecked_add($b / 2), ($a | 1).unchecked_sub($b & 1)) },
            unsafe { ($a / 4).unchecked_mul($b & 3) },

            unsafe { ($a.unchecked_shl($b as u32 % T::BITS), $a.unchecked_shr($b as u32 % T::BITS)) },
            $a.pow($b as u32), $a.div_euclid($b), $a.rem_euclid($b), $a.abs_diff($b),
            $a.midpoint($b), $a.isqrt(),
            $a.ilog($b), $a.ilog2(), $a.ilog10(), $a.checked_ilog($b), $a.checked_ilog2(),
            $a.checked_ilog10(),
            $($more,)*
        }
    };
}

macro_rules! signed {
    ($($name:ident: $ty:ty),*) => {$(
        integer! {
            $name: $ty, |a, b, c|
            -a, a.abs(), a.signum(), (a.is_negative(), a.is_positive()), a.cast_unsigned(),
            a.checked_abs(), a.wrapping_abs(), a.overflowing_abs(), a.strict_abs(),
            a.saturating_abs(),
            a.unsigned_abs(), a.saturating_neg(), unsafe { (a | 1).unchecked_neg() },
            a.checked_isqrt(),
            a.checked_add_unsigned(b as _), a.wrapping_add_unsigned(b as _),
            a.overflowing_add_unsigned(b as _), a.strict_add_unsigned(b as _),
            a.saturating_add_unsigned(b as _),
            a.checked_sub_unsigned(b as _), a.wrapping_sub_unsigned(b as _),
            a.overflowing_sub_unsigned(b as _), a.strict_sub_unsigned(b as _),
            a.saturating_sub_unsigned(b as _),
        }
    )*};
}
signed!(signed_8: i8, signed_16: i16, signed_32: i32, signed_64: i64, signed_128: i128, signed_size: isize);

macro_rules! unsigned {
    ($($name:ident: $ty:ty),*) => {$(
        integer! {
            $name: $ty, |a, b, c|
            a.cast_signed(), a.checked_signed_diff(b), a.div_ceil(b), a.is_multiple_of(b),
            a.next_multiple_of(b), a.checked_next_multiple_of(b),
            a.is_power_of_two(), a.next_power_of_two(), a.checked_next_power_of_two(),
            a.carrying_add(b, true), a.carrying_add(b, false), a.borrowing_sub(b, true),
            a.borrowing_sub(b, false),
            a.carrying_mul(b, c), a.carrying_mul_add(b, c, !c / 2 + c),
            a.checked_add_signed(b as _), a.wrapping_add_signed(b as _),
            a.overflowing_add_signed(b as _), a.strict_add_signed(b as _),
            a.saturating_add_signed(b as _),
            a.checked_sub_signed(b as _), a.wrapping_sub_signed(b as _),
            a.overflowing_sub_signed(b as _), a.strict_sub_signed(b as _),
            a.saturating_sub_signed(b as _),
        }
    )*};
}
unsigned!(unsigned_8: u8, unsigned_16: u16, unsigned_32: u32, unsigned_64: u64, unsigned_128: u128, unsigned_size: usize);
