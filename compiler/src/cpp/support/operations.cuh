template <class T, u32 Count> DEVICE auto load_run(u8* from) {
    struct alignas(sizeof(T) * Count) __attribute__((may_alias)) Run { T items[Count]; };
    return *(Run*)from;
}

template <class T, class... More> DEVICE void store_run(u8* to, T first, More... more) {
    struct alignas(sizeof(T) * (1 + sizeof...(more))) __attribute__((may_alias)) Run { T items[1 + sizeof...(more)]; };
    *(Run*)to = {{first, more...}};
}

// Neither NVRTC nor `ptxas` may repeat a volatile load.
template <class T> DEVICE T load_once(T* from) {
    typedef T __attribute__((may_alias)) Untyped;
    return *(volatile Untyped*)from;
}

// A relaxed load cannot be repeated either, and it need not reach beyond the block.
template <class T> DEVICE T load_global_once(T* from) {
    u64 at = __cvta_generic_to_global(from);
    if constexpr (sizeof(T) == 16) {
        return load_once(from);
    } else if constexpr (sizeof(T) == 8) {
        u64 bits;
        asm volatile("ld.relaxed.cta.global.u64 %0, [%1];" : "=l"(bits) : "l"(at) : "memory");
        return bits_as<T>(bits);
    } else {
        u32 bits;
        if constexpr (sizeof(T) == 4) asm volatile("ld.relaxed.cta.global.u32 %0, [%1];" : "=r"(bits) : "l"(at) : "memory");
        else if constexpr (sizeof(T) == 2) asm volatile("ld.relaxed.cta.global.u16 %0, [%1];" : "=r"(bits) : "l"(at) : "memory");
        else asm volatile("ld.relaxed.cta.global.u8 %0, [%1];" : "=r"(bits) : "l"(at) : "memory");
        if constexpr (sizeof(T) == 4) return bits_as<T>(bits);
        else return T(bits);
    }
}

template <usize Align> DEVICE auto word_like() {
    struct alignas(16) Four { u32 words[4]; };
    if constexpr (Align == 16) return Four{};
    else if constexpr (Align == 8) return u64();
    else if constexpr (Align == 4) return u32();
    else if constexpr (Align == 2) return u16();
    else return u8();
}

// Goes forwards, by the widest words that the alignment allows.
template <usize Align> DEVICE void copy_bytes(u8* to, u8* from, usize count) {
    using Piece = decltype(word_like<Align>());
    for (usize i = 0; i < count / Align; ++i) store((Piece*)to + i, load((Piece*)from + i));
    usize done = count / Align * Align;
    if constexpr (Align > 1) copy_bytes<Align / 2>(to + done, from + done, count % Align);
}

template <usize Align> DEVICE void move_bytes(u8* to, u8* from, usize count) {
    using Piece = decltype(word_like<Align>());
    if (usize(to) - usize(from) >= count) return copy_bytes<Align>(to, from, count);
    for (; count % Align != 0; --count) to[count - 1] = from[count - 1];
    for (usize i = count / Align; i > 0; --i) store((Piece*)to + i - 1, load((Piece*)from + i - 1));
}

template <usize Align> DEVICE void fill_bytes(u8* to, u32 byte, usize count) {
    u64 bytes = u8(byte) * 0x0101010101010101ull;
    for (usize i = 0; i < count / Align; ++i) {
        if constexpr (Align == 16) store_run(to + 16 * i, u32(bytes), u32(bytes), u32(bytes), u32(bytes));
        else store((decltype(word_like<Align>())*)to + i, decltype(word_like<Align>())(bytes));
    }
    if constexpr (Align > 1) fill_bytes<Align / 2>(to + count / Align * Align, byte, count % Align);
}

DEVICE u32 compare_bytes(u8* a, u8* b, usize count) {
    for (usize i = 0; i < count; ++i) {
        if (a[i] != b[i]) return u32(a[i]) - u32(b[i]);
    }
    return 0;
}

// Eight bytes of a string, with zeros beyond its end.
__device__ __noinline__ u64 text_word(u8* text, usize length, usize index) {
    u64 word = 0;
#pragma unroll 1
    for (usize i = 8 * index; i < length && i < 8 * index + 8; ++i) word |= u64(text[i]) << 8 * (i % 8);
    return word;
}

// A GPU has no atomics on a thread's own memory, where none are needed.
template <class T> DEVICE T cas_anywhere(T* at, T current, T value, u8 success, u8 failure, u8 scope) {
    u32 is_local;
    asm("{ .reg .pred local; isspacep.local local, %1; selp.u32 %0, 1, 0, local; }" : "=r"(is_local) : "l"(at));
    if (!is_local) return atomic_cas<Anywhere>(at, current, value, success, failure, scope);
    T old = load(at);
    if (old == current) store(at, value);
    return old;
}

DEVICE u32 stack_position() {
    u8 marker;
    u64 position = __cvta_generic_to_local(&marker);
    asm volatile("" : "+l"(position));
    return position;
}

// NVRTC can delete the call of a function that never returns, with the check that guards it. So
// outside the kernel a panic is behind this, and seems to have a way back.
DEVICE bool surely() {
    u32 one;
    asm volatile("mov.u32 %0, 1;" : "=r"(one));
    return one;
}

// The steps of the host's `__powisf2`.
template <class F> DEVICE F float_powi(F base, i32 exponent) {
    F power = 1;
    for (u32 rest = exponent < 0 ? 0u - exponent : exponent; rest != 0; rest /= 2, base *= base) {
        if (rest & 1) power *= base;
    }
    return exponent < 0 ? 1 / power : power;
}

DEVICE f32 float_ldexp(f32 x, i32 exponent) { return ldexpf(x, exponent); }
DEVICE f64 float_ldexp(f64 x, i32 exponent) { return ldexp(x, exponent); }

DEVICE f32 float_exp10(f32 x) { return exp10f(x); }
DEVICE f64 float_exp10(f64 x) { return exp10(x); }

DEVICE f32 float_asinh(f32 x) { return asinhf(x); }
DEVICE f64 float_asinh(f64 x) { return asinh(x); }

DEVICE f32 float_acosh(f32 x) { return acoshf(x); }
DEVICE f64 float_acosh(f64 x) { return acosh(x); }

DEVICE f32 float_atanh(f32 x) { return atanhf(x); }
DEVICE f64 float_atanh(f64 x) { return atanh(x); }
