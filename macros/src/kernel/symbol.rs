//! Checks the device name that `name = ".."` asks for.

use syn::LitStr;

/// What C++ or CUDA has already, and an `extern "C"` kernel therefore cannot be called.
const TAKEN: &str = "
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t
    class compl const const_cast constexpr continue decltype default delete do double dynamic_cast
    else enum explicit export extern false float for friend goto if inline int long mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast return short signed sizeof static static_assert static_cast struct switch
    template this thread_local throw true try typedef typeid typename typeof union unsigned using
    virtual void volatile wchar_t while xor xor_eq
    main NULL DEVICE assert offsetof threadIdx blockIdx blockDim gridDim warpSize
    abs labs llabs min max umin umax llmin llmax ullmin ullmax clock clock64 printf vprintf malloc
    free memcpy memset u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 Slice Array Unit";

/// The maths functions, each of which also exists with an `f` at its end.
const MATHS: &str = "
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cyl_bessel_i0
    cyl_bessel_i1 erf erfc erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim fdivide floor fma
    fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb
    lrint lround modf nan nearbyint nextafter norm norm3d norm4d normcdf normcdfinv pow rcbrt
    remainder remquo rhypot rint rnorm rnorm3d rnorm4d round rsqrt scalbln scalbn sin sincos
    sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1 yn";

pub fn check(name: LitStr) -> syn::Result<LitStr> {
    let text = name.value();
    let word = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let maths = |function| {
        text.strip_prefix(function)
            .is_some_and(|end| end.is_empty() || end == "f")
    };
    let problem = if !word || !text.starts_with(|c: char| !c.is_ascii_digit()) {
        "a device name must be a C identifier: ASCII letters, digits and `_`, with no digit first"
    } else if text.starts_with("__")
        || TAKEN.split_whitespace().any(|taken| taken == text)
        || MATHS.split_whitespace().any(maths)
    {
        "CUDA C++ has this name already; choose another, or remove `name` for a mangled one"
    } else {
        return Ok(name);
    };
    Err(syn::Error::new(name.span(), problem))
}
