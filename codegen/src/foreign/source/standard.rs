//! Stands in for the host's headers, which `.cu` files include out of habit and NVRTC lacks.

use std::ffi::{c_char, c_long};
use std::fmt::{Display, Write};

const OF_THE_LANGUAGE: &str = "
    assert.h cassert float.h cfloat limits.h climits math.h cmath stddef.h cstddef stdint.h cstdint
    stdio.h cstdio stdlib.h cstdlib string.h cstring stdbool.h";

const OF_CUDA: &str =
    "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h vector_types.h";

/// An `#if` takes a name that is missing for zero, so the integers' limits and the floats' are complete.
const CONSTANTS: &str = "
    CHAR_BIT=8 FLT_RADIX=2 FLT_EVAL_METHOD=0 FLT_ROUNDS=1 FLT_HAS_SUBNORM=1 DBL_HAS_SUBNORM=1
    FLT_MIN=0x1p-126f FLT_MAX=0x1.fffffep127f FLT_EPSILON=0x1p-23f FLT_TRUE_MIN=0x1p-149f
    DBL_MIN=0x1p-1022 DBL_MAX=0x1.fffffffffffffp1023 DBL_EPSILON=0x1p-52 DBL_TRUE_MIN=0x1p-1074
    FLT_MANT_DIG=24 FLT_DIG=6 FLT_DECIMAL_DIG=9 FLT_MIN_EXP=(-125) FLT_MAX_EXP=128
    DBL_MANT_DIG=53 DBL_DIG=15 DBL_DECIMAL_DIG=17 DBL_MIN_EXP=(-1021) DBL_MAX_EXP=1024
    FLT_MIN_10_EXP=(-37) FLT_MAX_10_EXP=38 DBL_MIN_10_EXP=(-307) DBL_MAX_10_EXP=308
    INFINITY=(1.0f/0.0f) HUGE_VALF=(1.0f/0.0f) HUGE_VAL=(1.0/0.0) NAN=(-(0.0f/0.0f))
    M_E=2.718281828459045 M_LN2=0.6931471805599453 M_LOG2E=1.4426950408889634
    M_LN10=2.302585092994046 M_LOG10E=0.4342944819032518 M_2_PI=0.6366197723675814
    M_PI=3.141592653589793 M_PI_2=1.5707963267948966 M_PI_4=0.7853981633974483
    M_1_PI=0.3183098861837907 M_2_SQRTPI=1.1283791670955126 M_SQRT2=1.4142135623730951
    M_SQRT1_2=0.7071067811865476";

/// What the limits of each signed type start with, and its bits. With a `U`, they are the unsigned type's.
const INTEGERS: [(&str, u32); 6] = [
    ("INT8 INT_LEAST8 INT_FAST8", 8),
    ("SHRT INT16 INT_LEAST16", 16),
    ("INT INT32 INT_LEAST32", 32),
    ("LLONG INT64 INT_LEAST64 INT_FAST64 INTMAX INTPTR", 64),
    ("LONG", c_long::BITS),
    ("INT_FAST16 INT_FAST32", c_long::BITS),
];

/// Those that keep to no such pattern.
const OTHER_INTEGERS: &str = "
    SCHAR_MIN=INT8_MIN SCHAR_MAX=INT8_MAX UCHAR_MAX=UINT8_MAX
    PTRDIFF_MIN=INT64_MIN PTRDIFF_MAX=INT64_MAX SIZE_MAX=UINT64_MAX";

pub fn stands_in_for(header: &str) -> bool {
    let mut names = of_the_language().chain(OF_CUDA.split_whitespace());
    names.any(|name| name == header)
}

/// Those that are C's or C++'s, and so in no toolkit.
pub fn of_the_language() -> impl Iterator<Item = &'static str> {
    OF_THE_LANGUAGE.split_whitespace()
}

/// What stands in for a header: little but a line that includes the one that they share.
pub fn stub(header: &str) -> String {
    let mut text = String::from("#include \"chevrons_standard.cuh\"\n");
    if header == "cuda.h" {
        define(&mut text, "CUDA_VERSION", "CUDART_VERSION");
    }
    text
}

/// The one header that they all include.
pub fn text() -> String {
    let mut text = include_str!("standard.cuh").to_owned();
    let pairs = [CONSTANTS, OTHER_INTEGERS].map(str::split_whitespace);
    for (name, value) in pairs
        .into_iter()
        .flatten()
        .flat_map(|it| it.split_once('='))
    {
        define(&mut text, name, value);
    }
    define(&mut text, "CHAR_MIN", c_char::MIN);
    define(&mut text, "CHAR_MAX", c_char::MAX);
    for (names, bits) in INTEGERS {
        let most = u64::MAX >> (64 - bits);
        for name in names.split_whitespace() {
            let (signed, unsigned) = match bits {
                _ if name == "LONG" => ("L", "UL"),
                64 => ("LL", "ULL"),
                32 => ("", "U"),
                _ => ("", ""),
            };
            define(
                &mut text,
                &format!("{name}_MAX"),
                format!("{}{signed}", most / 2),
            );
            define(
                &mut text,
                &format!("{name}_MIN"),
                format!("(-{}{signed}-1)", most / 2),
            );
            define(
                &mut text,
                &format!("U{name}_MAX"),
                format!("{most}{unsigned}"),
            );
        }
    }
    text
}

fn define(text: &mut String, name: &str, value: impl Display) {
    _ = write!(text, "#ifndef {name}\n#define {name} {value}\n#endif\n");
}
