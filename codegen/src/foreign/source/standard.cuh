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
using ::sqrt, ::cbrt, ::hypot, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::erfc;
using ::isnan, ::isinf, ::isfinite, ::signbit, ::memcpy, ::memset, ::printf;

// CUDA's own `pow` of a float and an int is a float, and C++'s a double. As templates, these yield to CUDA's
// after a `using namespace std`.
template <bool> struct Mixed_ {};
template <> struct Mixed_<true> { typedef double Type; };
template <class = void> __device__ float pow(float x, float y) { return ::pow(x, y); }
template <class = void> __device__ double pow(double x, double y) { return ::pow(x, y); }
template <class X, class Y>
__device__ typename Mixed_<!(__is_class(X) || __is_union(X) || __is_class(Y) || __is_union(Y))>::Type pow(X x, Y y) {
    return ::pow(double(x), double(y));
}
}  // namespace std
