// What device code expects of the C headers that NVRTC does not have. The functions are built in.
#pragma once

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long long uint64_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef unsigned short ushort;
typedef unsigned int uint;

#ifndef UINT64_C
#define INT32_C(number) number
#define UINT32_C(number) number##U
#define INT64_C(number) number##LL
#define UINT64_C(number) number##ULL
#endif

namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::intptr_t, ::ptrdiff_t;
using ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t, ::size_t;
using ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::fmod, ::floor, ::ceil, ::round, ::trunc, ::copysign;
using ::fdim, ::nextafter, ::remainder, ::remquo;
using ::pow, ::sqrt, ::cbrt, ::hypot, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc;
using ::isnan, ::isinf, ::isfinite, ::signbit, ::memcpy, ::memset, ::printf;
}  // namespace std
