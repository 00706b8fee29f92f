//! Where the twins of `num-traits` are in scope, and which path leads to which.
//!
//! Users' own traits like the same names, such as `zero` and `to_f32`. A twin that is in scope
//! beside theirs makes the call ambiguous, so these are left out where they cannot be meant.

use crate::invocation;
use crate::known::listed;
use proc_macro2::Span;
use std::cell::RefCell;
use std::path::PathBuf;
use syn::Ident;

/// Whether code written at `place` may be calling `num-traits`. Generic code can through a
/// bound alone, and other code only if it has imported a trait.
pub fn uses_num_traits(place: Span, generic: bool) -> bool {
    thread_local!(static LAST: RefCell<(PathBuf, bool)> = RefCell::default());
    let in_file = |file: PathBuf| {
        LAST.with_borrow_mut(|last| {
            if last.0 != file {
                let names =
                    |text: String| text.contains("num_traits") || text.contains("use num::");
                *last = (
                    file.clone(),
                    std::fs::read_to_string(file).map_or(true, names),
                );
            }
            last.1
        })
    };
    invocation::may_import(&["num_traits", "num"])
        && (generic || place.unwrap().local_file().is_none_or(in_file))
}

/// The trait of the library that has the twin of `owner::method`, if that is in `num-traits`.
pub fn twin_trait(owner: &Ident, method: &Ident) -> Option<Ident> {
    const TRAITS: &str = "
        Zero One Bounded Float FloatConst PrimInt Signed NumCast ToPrimitive FromPrimitive
        AsPrimitive Pow Inv MulAdd MulAddAssign Euclid CheckedAdd CheckedSub CheckedMul CheckedDiv
        CheckedRem CheckedNeg CheckedShl CheckedShr SaturatingAdd SaturatingSub SaturatingMul
        WrappingAdd WrappingSub WrappingMul WrappingNeg WrappingShl WrappingShr";
    const LIMITS: &str = "
        nan infinity neg_infinity neg_zero min_value max_value min_positive_value epsilon
        integer_decode";
    match owner == "Float" && listed(LIMITS, method) {
        true => Some(Ident::new("FloatLimits", owner.span())),
        false => listed(TRAITS, owner).then(|| owner.clone()),
    }
}

/// The functions of `FloatConst`, whose names look like those of constructors.
pub fn is_float_constant(name: &Ident) -> bool {
    const NAMES: &str = "
        E PI TAU SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_PI FRAC_2_PI FRAC_1_SQRT_2
        FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8";
    listed(NAMES, name)
}

/// The functions of `half`'s types that `FromPrimitive` has too.
pub fn is_half_conversion(owner: &Ident, name: &Ident) -> bool {
    listed("f16 bf16", owner) && listed("from_f32 from_f64 to_f32 to_f64", name)
}

/// The traits of `num-traits` that a user's type can mark, as it does those of `core`.
pub fn is_identity(name: &Ident) -> bool {
    listed("Zero One", name) && uses_num_traits(name.span(), true)
}
