//! The methods of `core` that generated code calls.
//!
//! Between backticks is the type of an expression to fill in, or a closure's `parameters -> result`.
//! Nothing here is approximate, or shows what Rust leaves open: a NaN's sign, or which zero is less.

use super::types::Ty;

/// What `T` can be.
#[derive(Clone, Copy)]
pub enum Class {
    Any,
    Int,
    Signed,
    Unsigned,
    Float,
}

impl Class {
    pub fn holds(self, ty: &Ty) -> bool {
        match self {
            Class::Any => true,
            Class::Int => ty.is_int(),
            Class::Signed => ty.is_signed(),
            Class::Unsigned => ty.is_int() && !ty.is_signed(),
            Class::Float => matches!(ty, Ty::Float(_)),
        }
    }
}

/// The class of `T`, the result's type, and the templates.
#[rustfmt::skip]
pub const METHODS: &[(Class, &str, &[&str])] = &[
    (Class::Int, "T", &[
        "`T`.wrapping_add(`T`)", "`T`.wrapping_sub(`T`)", "`T`.wrapping_mul(`T`)",
        "`T`.wrapping_div(`T` | 1)", "`T`.wrapping_rem(`T` | 1)", "`T`.wrapping_neg()",
        "`T`.wrapping_shl(`u32`)", "`T`.wrapping_shr(`u32`)", "`T`.wrapping_pow(`u32`)",
        "`T`.saturating_add(`T`)", "`T`.saturating_sub(`T`)", "`T`.saturating_mul(`T`)",
        "`T`.saturating_pow(`u32`)", "(`T` % 5).pow(`u32` % 4)", "`T`.div_euclid(`T` | 1)",
        "`T`.rem_euclid(`T` | 1)", "`T`.rotate_left(`u32`)", "`T`.rotate_right(`u32`)",
        "`T`.swap_bytes()", "`T`.reverse_bits()", "`T`.min(`T`)", "`T`.max(`T`)",
        "`T`.clamp(`T` % 9, 100)", "`T`.midpoint(`T`)", "$T::from(`bool`)", "$T::max(`T`, `T`)",
        "$T::from_be_bytes(`T`.to_le_bytes())", "$T::try_from(`i64`).unwrap_or(`T`)",
    ]),
    (Class::Signed, "T", &["(`T` | 1).abs()", "`T`.signum()", "`T`.wrapping_abs()", "`T`.saturating_neg()"]),
    (Class::Unsigned, "T", &[
        "`T`.abs_diff(`T`)", "`T`.div_ceil(`T` | 1)", "`T`.isqrt()", "(`T` >> 1).next_power_of_two()",
        "$T::from(`u8`)",
    ]),
    (Class::Int, "Option<T>", &[
        "`T`.checked_add(`T`)", "`T`.checked_sub(`T`)", "`T`.checked_mul(`T`)", "`T`.checked_div(`T`)",
        "`T`.checked_rem(`T`)", "`T`.checked_neg()", "`T`.checked_shl(`u32`)", "`T`.checked_pow(`u32`)",
        "$T::try_from(`u128`).ok()", "$T::try_from(`i16`).ok()",
    ]),
    (Class::Int, "(T, bool)", &["`T`.overflowing_add(`T`)", "`T`.overflowing_sub(`T`)", "`T`.overflowing_mul(`T`)"]),
    (Class::Int, "u32", &[
        "`T`.count_ones()", "`T`.count_zeros()", "`T`.leading_zeros()", "`T`.trailing_zeros()",
        "`T`.leading_ones()", "`T`.checked_ilog2().unwrap_or(`u32`)",
    ]),
    (Class::Int, "bool", &["`T`.overflowing_mul(`T`).1", "Ord::cmp(`&T`, `&T`).is_le()", "(`T`..`T`).contains(`&T`)"]),
    (Class::Unsigned, "bool", &["`T`.is_power_of_two()", "`char`.is_ascii_digit()", "`char`.is_ascii_alphabetic()"]),
    (Class::Unsigned, "char", &[
        "`char`.to_ascii_uppercase()", "char::from_u32(`u32`).unwrap_or(`char`)", "char::from(`u8`)",
    ]),
    (Class::Float, "T", &[
        "`T`.abs()", "`T`.floor()", "`T`.ceil()", "`T`.round()", "`T`.round_ties_even()", "`T`.trunc()",
        "`T`.fract()", "`T`.sqrt()", "`T`.recip()", "`T`.signum()", "`T`.mul_add(`T`, `T`)",
        "(`T`.min(`T`) + 0.0)", "(`T`.max(`T`) + 0.0)", "`T`.clamp(-1.5, 100.0)", "`T`.rem_euclid(`T`)",
        "`T`.div_euclid(`T`)", "`T`.to_degrees()", "$T::from(`i16`)",
    ]),
    (Class::Float, "bool", &["`T`.is_nan()", "`T`.is_finite()", "`T`.is_infinite()", "`T`.is_normal()"]),
    (Class::Any, "T", &[
        "`Option<T>`.unwrap_or(`T`)", "`Option<T>`.unwrap_or_else(`-> T`)", "`Option<U>`.map_or(`T`, `U -> T`)",
        "`Result<T, U>`.unwrap_or_else(`U -> T`)", "core::mem::replace(`&mut T`, `T`)",
        "`Option<T>`.or(Some(`T`)).unwrap()", "({ *`&mut Option<T>`.get_or_insert(`T`) })",
    ]),
    (Class::Any, "Option<T>", &[
        "`Option<U>`.map(`U -> T`)", "`Option<U>`.and_then(`U -> Option<T>`)", "`Option<T>`.filter(`&T -> bool`)",
        "`Option<T>`.or(`Option<T>`)", "`Option<T>`.xor(`Option<T>`)", "`Option<U>`.and(`Option<T>`)",
        "`&mut Option<T>`.take()", "`&mut Option<T>`.replace(`T`)", "`Result<T, U>`.ok()", "`Result<U, T>`.err()",
        "`bool`.then(`-> T`)", "`bool`.then_some(`T`)", "`&[T]`.get(`usize` % 5).copied()",
        "`&[T]`.first().copied()", "`&[T]`.last().copied()",
    ]),
    (Class::Any, "Result<T, U>", &[
        "`Option<T>`.ok_or(`U`)", "`Result<u8, U>`.map(`u8 -> T`)", "`Result<T, i32>`.map_err(`i32 -> U`)",
    ]),
    (Class::Any, "[T; 3]", &["`[U; 3]`.map(`U -> T`)", "core::array::from_fn::<$T, 3, _>(`usize -> T`)"]),
    (Class::Any, "[T; 2]", &["`[U; 2]`.map(`U -> T`)"]),
    (Class::Any, "bool", &[
        "`&Option<T>`.is_some()", "`Option<T>`.is_some_and(`T -> bool`)", "`&Result<T, U>`.is_ok()",
        "`&[T]`.contains(`&T`)", "`&[T]`.is_empty()", "PartialOrd::partial_cmp(`&T`, `&T`).is_none()",
    ]),
    (Class::Any, "usize", &["`&[T]`.len()", "`&[T]`.split_at(`usize` % 2).1.len()", "size_of::<$T>()"]),
    (Class::Any, "()", &[
        "core::mem::swap(`&mut T`, `&mut T`)", "`&mut [T]`.reverse()", "`&mut [T]`.fill(`T`)",
        "`&mut [T; 3]`.swap(`usize` % 3, `usize` % 3)", "`&mut [T; 2]`.copy_from_slice(`&[T; 2]`)",
        "`&mut [T; 4]`.rotate_left(`usize` % 5)",
    ]),
];
