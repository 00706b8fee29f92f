//! Stands in for the host's headers, which `.cu` files include out of habit and NVRTC lacks.

use std::fmt::Write;

const OF_THE_LANGUAGE: &str = "
    assert.h cassert float.h cfloat limits.h climits math.h cmath stddef.h cstddef stdint.h cstdint
    stdio.h cstdio stdlib.h cstdlib string.h cstring stdbool.h";

const OF_CUDA: &str =
    "cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h vector_types.h";

const CONSTANTS: &str = "
    CHAR_BIT=8 SCHAR_MIN=(-128) SCHAR_MAX=127 UCHAR_MAX=255 SHRT_MIN=(-32768) SHRT_MAX=32767
    USHRT_MAX=65535 INT_MIN=(-2147483647-1) INT_MAX=2147483647 UINT_MAX=4294967295U
    LLONG_MIN=(-9223372036854775807LL-1) LLONG_MAX=9223372036854775807LL
    ULLONG_MAX=18446744073709551615ULL SIZE_MAX=18446744073709551615ULL
    INT8_MIN=(-128) INT8_MAX=127 UINT8_MAX=255 INT16_MIN=(-32768) INT16_MAX=32767 UINT16_MAX=65535
    INT32_MIN=(-2147483647-1) INT32_MAX=2147483647 UINT32_MAX=4294967295U
    INT64_MIN=(-9223372036854775807LL-1) INT64_MAX=9223372036854775807LL
    UINT64_MAX=18446744073709551615ULL
    FLT_MIN=0x1p-126f FLT_MAX=0x1.fffffep127f FLT_EPSILON=0x1p-23f
    DBL_MIN=0x1p-1022 DBL_MAX=0x1.fffffffffffffp1023 DBL_EPSILON=0x1p-52
    FLT_MAX_EXP=128 FLT_MANT_DIG=24 DBL_MAX_EXP=1024 DBL_MANT_DIG=53
    INFINITY=(1.0f/0.0f) NAN=(0.0f/0.0f)
    M_E=2.718281828459045 M_LN2=0.6931471805599453 M_LOG2E=1.4426950408889634
    M_PI=3.141592653589793 M_PI_2=1.5707963267948966 M_PI_4=0.7853981633974483
    M_1_PI=0.3183098861837907 M_2_SQRTPI=1.1283791670955126 M_SQRT2=1.4142135623730951
    M_SQRT1_2=0.7071067811865476";

pub fn stands_in_for(header: &str) -> bool {
    let mut names = of_the_language().chain(OF_CUDA.split_whitespace());
    names.any(|name| name == header)
}

/// Those that are C's or C++'s, and so in no toolkit.
pub fn of_the_language() -> impl Iterator<Item = &'static str> {
    OF_THE_LANGUAGE.split_whitespace()
}

/// The one header that they all include.
pub fn text() -> String {
    let mut text = include_str!("standard.cuh").to_owned();
    for (name, value) in CONSTANTS
        .split_whitespace()
        .flat_map(|pair| pair.split_once('='))
    {
        _ = write!(text, "#ifndef {name}\n#define {name} {value}\n#endif\n");
    }
    text
}
