// Below compute capability 10.0, NVRTC leaves `0.0 / 0.0` or an overflow as a constant expression, and
// takes that to equal itself. It cannot see through this.
DEVICE f32 unfolded(f32 x) {
#if __CUDA_ARCH__ < 1000
    asm("" : "+f"(x));
#endif
    return x;
}
DEVICE f64 unfolded(f64 x) {
#if __CUDA_ARCH__ < 1000
    asm("" : "+d"(x));
#endif
    return x;
}

DEVICE u32 to_bits(f32 x) { return bits_as<u32>(x); }
DEVICE u64 to_bits(f64 x) { return bits_as<u64>(x); }

DEVICE f32 float_rem(f32 a, f32 b) { return fmodf(a, b); }
DEVICE f64 float_rem(f64 a, f64 b) { return fmod(a, b); }

// Truncates, as `as` does: to the nearest limit if out of range, and to zero if NaN.
template <class T, class F> DEVICE T saturate(F x) {
    if constexpr (sizeof(T) == 16) {
        f64 size = x < 0 ? -f64(x) : f64(x);
        if (!(size >= 1) || (x < 0 && !is_signed<T>())) return 0;
        if (size >= (is_signed<T>() ? 0x1p127 : 0x1p128)) return x < 0 ? least<T>() : greatest<T>();
        i32 shift = i32(to_bits(size) >> 52) - 1075;
        u128 digits = (to_bits(size) & 0xfffffffffffffull) | 1ull << 52;
        u128 magnitude = shift < 0 ? digits >> -shift : digits << shift;
        return T(x < 0 ? -magnitude : magnitude);
    } else {
        constexpr F past_greatest = F(greatest<T>() / 2 + 1) * 2;
        return x >= past_greatest ? greatest<T>() : x > F(least<T>()) ? T(x) : unfolded(x) == x ? least<T>() : T(0);
    }
}

// Rounds once: the bits that do not fit in 64 leave a mark in the lowest of those.
template <class F, class T> DEVICE F wide_to_float(T a) {
    u128 magnitude = a < T(0) ? -u128(a) : u128(a);
    u32 excess = 64 - leading_zeros(u64(magnitude >> 64));
    u64 top = u64(magnitude >> excess) | u64((magnitude >> excess << excess) != magnitude);
    F size = F(top) * F(1ull << excess / 2) * F(1ull << (excess - excess / 2));
    return a < T(0) ? -size : size;
}

DEVICE f32 float_floor(f32 x) { return floorf(x); }
DEVICE f64 float_floor(f64 x) { return floor(x); }

DEVICE f32 float_ceil(f32 x) { return ceilf(x); }
DEVICE f64 float_ceil(f64 x) { return ceil(x); }

DEVICE f32 float_round(f32 x) { return roundf(x); }
DEVICE f64 float_round(f64 x) { return round(x); }

DEVICE f32 float_trunc(f32 x) { return truncf(x); }
DEVICE f64 float_trunc(f64 x) { return trunc(x); }

DEVICE f32 float_abs(f32 x) { return fabsf(x); }
DEVICE f64 float_abs(f64 x) { return fabs(x); }

DEVICE f32 float_sqrt(f32 x) { return sqrtf(x); }
DEVICE f64 float_sqrt(f64 x) { return sqrt(x); }

DEVICE f32 float_cbrt(f32 x) { return cbrtf(x); }
DEVICE f64 float_cbrt(f64 x) { return cbrt(x); }

DEVICE f32 float_erf(f32 x) { return erff(x); }
DEVICE f64 float_erf(f64 x) { return erf(x); }

DEVICE f32 float_erfc(f32 x) { return erfcf(x); }
DEVICE f64 float_erfc(f64 x) { return erfc(x); }

DEVICE f32 float_exp(f32 x) { return expf(x); }
DEVICE f64 float_exp(f64 x) { return exp(x); }

DEVICE f32 float_exp2(f32 x) { return exp2f(x); }
DEVICE f64 float_exp2(f64 x) { return exp2(x); }

DEVICE f32 float_exp_m1(f32 x) { return expm1f(x); }
DEVICE f64 float_exp_m1(f64 x) { return expm1(x); }

DEVICE f32 float_ln(f32 x) { return logf(x); }
DEVICE f64 float_ln(f64 x) { return log(x); }

DEVICE f32 float_ln_1p(f32 x) { return log1pf(x); }
DEVICE f64 float_ln_1p(f64 x) { return log1p(x); }

DEVICE f32 float_log2(f32 x) { return log2f(x); }
DEVICE f64 float_log2(f64 x) { return log2(x); }

DEVICE f32 float_log10(f32 x) { return log10f(x); }
DEVICE f64 float_log10(f64 x) { return log10(x); }

DEVICE f32 float_sin(f32 x) { return sinf(x); }
DEVICE f64 float_sin(f64 x) { return sin(x); }

DEVICE f32 float_cos(f32 x) { return cosf(x); }
DEVICE f64 float_cos(f64 x) { return cos(x); }

DEVICE f32 float_tan(f32 x) { return tanf(x); }
DEVICE f64 float_tan(f64 x) { return tan(x); }

DEVICE f32 float_asin(f32 x) { return asinf(x); }
DEVICE f64 float_asin(f64 x) { return asin(x); }

DEVICE f32 float_acos(f32 x) { return acosf(x); }
DEVICE f64 float_acos(f64 x) { return acos(x); }

DEVICE f32 float_atan(f32 x) { return atanf(x); }
DEVICE f64 float_atan(f64 x) { return atan(x); }

DEVICE f32 float_sinh(f32 x) { return sinhf(x); }
DEVICE f64 float_sinh(f64 x) { return sinh(x); }

DEVICE f32 float_cosh(f32 x) { return coshf(x); }
DEVICE f64 float_cosh(f64 x) { return cosh(x); }

DEVICE f32 float_tanh(f32 x) { return tanhf(x); }
DEVICE f64 float_tanh(f64 x) { return tanh(x); }

DEVICE f32 float_round_ties_even(f32 x) { return rintf(x); }
DEVICE f64 float_round_ties_even(f64 x) { return rint(x); }

// NVRTC can fold `fmin` and `fmax` of a signalling NaN to a NaN, and not to the other operand.
DEVICE f32 float_min(f32 a, f32 b) { asm("min.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b)); return a; }
DEVICE f64 float_min(f64 a, f64 b) { asm("min.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b)); return a; }

DEVICE f32 float_max(f32 a, f32 b) { asm("max.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b)); return a; }
DEVICE f64 float_max(f64 a, f64 b) { asm("max.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b)); return a; }

DEVICE f32 float_copysign(f32 a, f32 b) { return copysignf(a, b); }
DEVICE f64 float_copysign(f64 a, f64 b) { return copysign(a, b); }

DEVICE f32 float_abs_sub(f32 a, f32 b) { return fdimf(a, b); }
DEVICE f64 float_abs_sub(f64 a, f64 b) { return fdim(a, b); }

DEVICE f32 float_powf(f32 a, f32 b) { return powf(a, b); }
DEVICE f64 float_powf(f64 a, f64 b) { return pow(a, b); }

DEVICE f32 float_hypot(f32 a, f32 b) { return hypotf(a, b); }
DEVICE f64 float_hypot(f64 a, f64 b) { return hypot(a, b); }

DEVICE f32 float_atan2(f32 a, f32 b) { return atan2f(a, b); }
DEVICE f64 float_atan2(f64 a, f64 b) { return atan2(a, b); }

DEVICE f32 float_mul_add(f32 a, f32 b, f32 c) { return fmaf(a, b, c); }
DEVICE f64 float_mul_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }
