//! The names in `core` and `num-traits` that the macros treat specially.
//!
//! A macro cannot resolve a name, so each use of these lists is a guess. A wrong one has to end
//! in a compile error or a refusal.

use syn::{Ident, Type};

pub fn listed(list: &str, name: &Ident) -> bool {
    let name = name.to_string();
    list.split_whitespace().any(|word| word == name)
}

pub fn is_primitive(name: &Ident) -> bool {
    listed(
        "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char",
        name,
    )
}

/// Looks through parentheses, and the invisible groups of `$ty` fragments.
pub fn bare(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Group(group) => &group.elem,
            Type::Paren(paren) => &paren.elem,
            _ => return ty,
        }
    }
}

/// The type's name, if it is a single identifier.
pub fn type_ident(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub fn is_primitive_type(ty: &Type) -> bool {
    type_ident(ty).is_some_and(is_primitive)
}

/// The element type, if `ty` is written as `SliceMut<T>`.
pub fn view_element(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = bare(ty) else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|s| s.ident == "SliceMut")?;
    match &last.arguments {
        syn::PathArguments::AngleBracketed(list) => match list.args.last()? {
            syn::GenericArgument::Type(element) => Some(element),
            _ => None,
        },
        _ => None,
    }
}

fn first_letter(name: &Ident) -> Option<char> {
    name.to_string()
        .trim_start_matches("r#")
        .trim_start_matches('_')
        .chars()
        .next()
}

pub fn is_capitalized(name: &Ident) -> bool {
    first_letter(name).is_some_and(char::is_uppercase)
}

/// Like `Name`, as variants are, rather than like `NAME`, as constants are.
pub fn is_camel_case(name: &Ident) -> bool {
    is_capitalized(name) && name.to_string().contains(char::is_lowercase)
}

pub fn is_prelude_variant(name: &Ident) -> bool {
    listed("None Some Ok Err", name)
}

pub fn is_type_name(name: &Ident) -> bool {
    is_capitalized(name) || is_primitive(name) || listed("f16 bf16 str", name)
}

/// The traits of `core` whose impls are found by asking them.
pub fn is_core_trait(name: &Ident) -> bool {
    const TRAITS: &str = "
        Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not Index IndexMut
        AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign
        ShlAssign ShrAssign PartialEq PartialOrd Ord Clone Default From Into TryFrom TryInto
        Iterator IntoIterator DoubleEndedIterator ExactSizeIterator Sum Product AsRef AsMut";
    listed(TRAITS, name)
}

/// The traits that have nothing for device code to call.
pub fn is_host_trait(name: &Ident) -> bool {
    const TRAITS: &str = "
        Copy Eq Send Sync Unpin FusedIterator Debug Display LowerHex UpperHex LowerExp Binary
        Hash Error FromStr FromIterator Extend Pod Zeroable DeviceRepr ValidAsZeroBits";
    listed(TRAITS, name)
}

/// The methods of numbers that users also like to put in traits of their own.
pub fn is_number_method(name: &Ident) -> bool {
    const METHODS: &str = "
        abs signum copysign recip sqrt cbrt hypot mul_add pow powi powf exp exp2 exp_m1 ln ln_1p
        log log2 log10 sin cos tan asin acos atan atan2 sin_cos sinh cosh tanh asinh acosh atanh
        floor ceil round trunc fract min max clamp to_degrees to_radians div_euclid rem_euclid
        is_nan is_finite is_infinite is_normal is_sign_positive is_sign_negative is_positive
        is_negative to_bits abs_diff isqrt midpoint div_ceil count_ones count_zeros leading_zeros
        trailing_zeros rotate_left rotate_right swap_bytes reverse_bits is_power_of_two
        wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_shl wrapping_shr
        checked_add checked_sub checked_mul checked_div saturating_add saturating_sub
        saturating_mul overflowing_add overflowing_sub overflowing_mul classify";
    listed(METHODS, name)
}

/// Whether one of the free functions in [`core_function`] with this name is `unsafe`.
pub fn is_unsafe_function(name: &Ident) -> bool {
    const FUNCTIONS: &str = "
        transmute read write swap copy copy_nonoverlapping from_raw_parts from_raw_parts_mut
        unreachable_unchecked assert_unchecked";
    listed(FUNCTIONS, name)
}

/// The name of the library's twin for a free function of `core`, given its last two segments.
/// Without a module, the first of that name is meant.
pub fn core_function(module: Option<&Ident>, name: &Ident) -> Option<String> {
    const FUNCTIONS: [(&str, &str); 9] = [
        (
            "mem",
            "swap replace take drop forget size_of size_of_val align_of transmute",
        ),
        ("array", "from_fn"),
        ("cmp", "min max min_by max_by min_by_key max_by_key"),
        (
            "iter",
            "from_fn once repeat repeat_n repeat_with empty zip chain successors",
        ),
        ("convert", "identity"),
        (
            "ptr",
            "null null_mut read write swap eq copy copy_nonoverlapping",
        ),
        (
            "slice",
            "from_raw_parts from_raw_parts_mut from_ref from_mut",
        ),
        ("hint", "black_box unreachable_unchecked assert_unchecked"),
        ("num_traits", "zero one clamp cast pow abs signum"),
    ];
    let candidates = FUNCTIONS.iter().filter(|(_, names)| listed(names, name));
    let (module, _) = candidates.min_by_key(|(of, _)| module.is_none_or(|module| module != of))?;
    Some(format!("{module}_{name}"))
}
