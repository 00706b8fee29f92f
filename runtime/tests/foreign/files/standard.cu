#ifdef WITH_HOST_CODE
#include <sys/time.h>
#endif
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cuda.h>

#define LACKS(header) !__has_include(header)
#define HAS_ANOTHER (!LACKS("chain.cu"))
#if __has_include("program.cuh") && HAS_ANOTHER && \
    !LACKS("many.cu") && LACKS(<absent.cuh>) && __has_include(<stdio.h>) && !LACKS(<cuda_fp16.h>)
#define HAS_ITS_HEADER 1
#else
#define HAS_ITS_HEADER 0
#endif

#ifdef NAMED_BY_A_MACRO
#if LACKS(NAMED_BY_A_MACRO)
#endif
#endif

#if CUDA_VERSION >= 12000 && LONG_MAX >= INT_MAX && UINTPTR_MAX > UINT32_MAX && FLT_RADIX == 2
#define KNOWS_ITS_LIMITS 1
#else
#define KNOWS_ITS_LIMITS 0
#endif

struct Dual {
    double value;
    __device__ explicit operator double() const { return value; }
};
__device__ Dual pow(Dual, double) { return {-1}; }

__device__ double overloaded(float x) {
    using std::pow;
    return double(pow(Dual{x}, 3));
}

__device__ double unqualified(float x) {
    using namespace std;
    return pow(x, 2) + pow(x, x) + pow(2.0, 3.0);
}

using std::pow;

template <class T> __device__ auto squared(T x) -> decltype(pow(x, 2)) { return pow(x, 2); }

__global__ void facts(float x, double* out) {
    int quotient;
    volatile float fresh = x;
    const double all[] = {
        HAS_ITS_HEADER, KNOWS_ITS_LIMITS, sizeof(std::pow(x, 30)), sizeof(std::pow(x, x)), unqualified(x),
        std::pow(x, 3), double(signbit(NAN)), CHAR_MIN, CHAR_MAX, double(LONG_MIN), double(ULONG_MAX),
        double(INTPTR_MIN), double(PTRDIFF_MAX), double(UINTMAX_MAX), INT_LEAST16_MIN, UINT_LEAST32_MAX,
        double(UINT64_C(1) << 40), FLT_DIG, FLT_MIN_EXP, FLT_MAX_10_EXP, DBL_DIG, DBL_MIN_10_EXP, DBL_TRUE_MIN,
        FLT_TRUE_MIN, DBL_DECIMAL_DIG, HUGE_VALF, M_LN10, M_LOG10E, M_2_PI, overloaded(x),
        sizeof(pow(fresh, 2)), sizeof(squared(x)), sizeof(pow(x, 30)), sizeof(::pow(3, x)), sizeof(pow(x, x)),
#if defined(__CUDACC_RTC__) || defined(__CUDACC_RELAXED_CONSTEXPR__)
        std::atan2(x, 3), fmod(16777217, x),
        fmax(x, 16777217), std::fmin(x, -16777217), fdim(16777219, x), hypot(x, 1), nextafter(x, 3),
        remainder(16777217, x), copysign(16777217, -x), fma(x, x, 16777217),
#endif
#ifdef __CUDACC_RTC__
        remquo(16777217, x, &quotient),
#else
        remquo(16777217.0, double(x), &quotient),
#endif
    };
    for (double fact : all) *out++ = fact;
}
