// 16-bit floats as their bits, alone and in pairs. `.rn` keeps the assembler from fusing them.

DEVICE u16 f32_to_f16(f32 x) {
    u16 half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
    return half;
}

DEVICE f32 f16_to_f32(u16 half) {
    f32 x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(half));
    return x;
}

DEVICE u16 f64_to_f16(f64 x) {
    u16 half;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(half) : "d"(x));
    return half;
}

DEVICE u16 f16_add(u16 a, u16 b) {
    u16 y;
    asm("add.rn.f16 %0, %1, %2;" : "=h"(y) : "h"(a), "h"(b));
    return y;
}

DEVICE u16 f16_sub(u16 a, u16 b) {
    u16 y;
    asm("sub.rn.f16 %0, %1, %2;" : "=h"(y) : "h"(a), "h"(b));
    return y;
}

DEVICE u16 f16_mul(u16 a, u16 b) {
    u16 y;
    asm("mul.rn.f16 %0, %1, %2;" : "=h"(y) : "h"(a), "h"(b));
    return y;
}

DEVICE u16 f16_fma(u16 a, u16 b, u16 c) {
    u16 y;
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(y) : "h"(a), "h"(b), "h"(c));
    return y;
}

DEVICE u32 f16x2_add(u32 a, u32 b) {
    u32 y;
    asm("add.rn.f16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    return y;
}

DEVICE u32 f16x2_sub(u32 a, u32 b) {
    u32 y;
    asm("sub.rn.f16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    return y;
}

DEVICE u32 f16x2_mul(u32 a, u32 b) {
    u32 y;
    asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    return y;
}

DEVICE u32 f16x2_fma(u32 a, u32 b, u32 c) {
    u32 y;
    asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(y) : "r"(a), "r"(b), "r"(c));
    return y;
}

DEVICE f32 bf16_to_f32(u16 half) { return bits_as<f32>(u32(half) << 16); }

DEVICE u16 f32_to_bf16(f32 x) {
#if __CUDA_ARCH__ >= 800
    u16 y;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(y) : "f"(x));
    return y;
#else
    u32 bits = to_bits(x);
    return unfolded(x) != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
#endif
}

DEVICE u16 bf16_fma(u16 a, u16 b, u16 c) {
#if __CUDA_ARCH__ >= 800
    u16 y;
    asm("fma.rn.bf16 %0, %1, %2, %3;" : "=h"(y) : "h"(a), "h"(b), "h"(c));
    return y;
#else
    // Of the two floats around an inexact result, the odd one rounds as that result does.
    f32 x = bf16_to_f32(a), y = bf16_to_f32(b), z = bf16_to_f32(c);
    f32 below = __fmaf_rd(x, y, z);
    return f32_to_bf16(to_bits(below) & 1 ? below : __fmaf_ru(x, y, z));
#endif
}

DEVICE u32 bf16x2_fma(u32 a, u32 b, u32 c) {
#if __CUDA_ARCH__ >= 800
    u32 y;
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(y) : "r"(a), "r"(b), "r"(c));
    return y;
#else
    return bf16_fma(a, b, c) | u32(bf16_fma(a >> 16, b >> 16, c >> 16)) << 16;
#endif
}

DEVICE u16 bf16_add(u16 a, u16 b) { return bf16_fma(a, 0x3f80, b); }  // a * 1 + b

DEVICE u16 bf16_sub(u16 a, u16 b) { return bf16_fma(b, 0xbf80, a); }  // b * -1 + a

DEVICE u16 bf16_mul(u16 a, u16 b) { return bf16_fma(a, b, 0x8000); }  // a * b + -0

DEVICE u32 bf16x2_add(u32 a, u32 b) { return bf16x2_fma(a, 0x3f803f80, b); }  // a * 1 + b

DEVICE u32 bf16x2_sub(u32 a, u32 b) { return bf16x2_fma(b, 0xbf80bf80, a); }  // b * -1 + a

DEVICE u32 bf16x2_mul(u32 a, u32 b) { return bf16x2_fma(a, b, 0x80008000); }  // a * b + -0

DEVICE u16 atomic_add_f16(u16* at, u16 value, u8 order, u8 scope) {
    return ordered<u16>(order, scope, [=] {
        u16 old;
        if (scope == 2) asm volatile("atom.sys.add.noftz.f16 %0, [%1], %2;" : "=h"(old) : "l"(at), "h"(value) : "memory");
        else asm volatile("atom.add.noftz.f16 %0, [%1], %2;" : "=h"(old) : "l"(at), "h"(value) : "memory");
        return old;
    });
}

DEVICE u16 atomic_add_bf16(u16* at, u16 value, u8 order, u8 scope) {
#if __CUDA_ARCH__ >= 900
    return ordered<u16>(order, scope, [=] {
        u16 old;
        if (scope == 2) asm volatile("atom.sys.add.noftz.bf16 %0, [%1], %2;" : "=h"(old) : "l"(at), "h"(value) : "memory");
        else asm volatile("atom.add.noftz.bf16 %0, [%1], %2;" : "=h"(old) : "l"(at), "h"(value) : "memory");
        return old;
    });
#else
    u16 expected, old = atomic_load<Anywhere>(at, 0, scope);
    do {
        expected = old;
        old = atomic_cas<Anywhere>(at, expected, bf16_add(expected, value), order, 0, scope);
    } while (old != expected);
    return old;
#endif
}

DEVICE u32 f32_to_f16x2(f32 low, f32 high) {
#if __CUDA_ARCH__ >= 800
    u32 pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return f32_to_f16(low) | u32(f32_to_f16(high)) << 16;
#endif
}

DEVICE u32 f32_to_bf16x2(f32 low, f32 high) {
#if __CUDA_ARCH__ >= 800
    u32 pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return f32_to_bf16(low) | u32(f32_to_bf16(high)) << 16;
#endif
}

template <bool Greater> DEVICE u32 f16x2_extreme(u32 a, u32 b) {
#if __CUDA_ARCH__ >= 800
    u32 y;
    if constexpr (Greater) asm("max.f16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    else asm("min.f16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    return y;
#else
    auto pick = [](f32 x, f32 y) { return Greater ? float_max(x, y) : float_min(x, y); };
    return f32_to_f16x2(pick(f16_to_f32(a), f16_to_f32(b)), pick(f16_to_f32(a >> 16), f16_to_f32(b >> 16)));
#endif
}

template <bool Greater> DEVICE u32 bf16x2_extreme(u32 a, u32 b) {
#if __CUDA_ARCH__ >= 800
    u32 y;
    if constexpr (Greater) asm("max.bf16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    else asm("min.bf16x2 %0, %1, %2;" : "=r"(y) : "r"(a), "r"(b));
    return y;
#else
    auto pick = [](f32 x, f32 y) { return Greater ? float_max(x, y) : float_min(x, y); };
    return f32_to_bf16x2(pick(bf16_to_f32(a), bf16_to_f32(b)), pick(bf16_to_f32(a >> 16), bf16_to_f32(b >> 16)));
#endif
}

DEVICE u32 atomic_add_f16x2(u32* at, u32 value, u8 order, u8 scope) {
    return ordered<u32>(order, scope, [=] {
        u32 old;
        if (scope == 2) asm volatile("atom.sys.add.noftz.f16x2 %0, [%1], %2;" : "=r"(old) : "l"(at), "r"(value) : "memory");
        else asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;" : "=r"(old) : "l"(at), "r"(value) : "memory");
        return old;
    });
}

DEVICE u32 atomic_add_bf16x2(u32* at, u32 value, u8 order, u8 scope) {
#if __CUDA_ARCH__ >= 900
    return ordered<u32>(order, scope, [=] {
        u32 old;
        if (scope == 2) asm volatile("atom.sys.add.noftz.bf16x2 %0, [%1], %2;" : "=r"(old) : "l"(at), "r"(value) : "memory");
        else asm volatile("atom.add.noftz.bf16x2 %0, [%1], %2;" : "=r"(old) : "l"(at), "r"(value) : "memory");
        return old;
    });
#else
    u32 expected, old = atomic_load<Anywhere>(at, 0, scope);
    do {
        expected = old;
        old = atomic_cas<Anywhere>(at, expected, bf16x2_add(expected, value), order, 0, scope);
    } while (old != expected);
    return old;
#endif
}
