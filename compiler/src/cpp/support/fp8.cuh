// 8-bit floats in pairs, with 4 or 5 bits of exponent. A number beyond the largest becomes the largest.

template <u32 Exponent> DEVICE u32 f32_to_fp8(f32 x) {
    constexpr u32 fraction = 7 - Exponent, bias = (1 << Exponent - 1) - 1, dropped = 23 - fraction;
    u32 bits = to_bits(x), size = min(bits & 0x7fffffff, Exponent == 4 ? 0x43e00000u : 0x47600000u);
    if ((bits & 0x7fffffff) > 0x7f800000) return 0x7f;
    u32 rounded = (size + (1 << dropped - 1) - 1 + (size >> dropped & 1) >> dropped) - (127 - bias << fraction);
    u32 subnormal = __float2uint_rn(bits_as<f32>(size) * f32(1 << bias - 1 + fraction));
    return bits >> 31 << 7 | (size >> 23 > 127 - bias ? rounded : subnormal);
}

template <u32 Exponent> DEVICE u16 f32_to_fp8x2(f32 low, f32 high) {
#if __CUDA_ARCH__ >= 900 || __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ > 1200
    u16 pair;
    if constexpr (Exponent == 4) asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    else asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return f32_to_fp8<Exponent>(low) | f32_to_fp8<Exponent>(high) << 8;
#endif
}

template <u32 Exponent> DEVICE u32 fp8_to_f16(u32 byte) {
    if (Exponent == 5) return byte << 8;
    // The bits of an `f16` that is 256 times smaller
    return (byte & 0x7f) == 0x7f ? 0x7fff : f16_mul((byte & 0x80) << 8 | (byte & 0x7f) << 7, 0x5c00);
}

template <u32 Exponent> DEVICE u32 fp8x2_to_f16x2(u16 pair) {
#if __CUDA_ARCH__ >= 900 || __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ > 1200
    u32 halves;
    if constexpr (Exponent == 4) asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(pair));
    else asm("cvt.rn.f16x2.e5m2x2 %0, %1;" : "=r"(halves) : "h"(pair));
    return halves;
#else
    return fp8_to_f16<Exponent>(pair & 0xff) | fp8_to_f16<Exponent>(pair >> 8) << 16;
#endif
}
