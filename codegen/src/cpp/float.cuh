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
        return x >= past_greatest ? greatest<T>() : x > F(least<T>()) ? T(x) : x == x ? least<T>() : T(0);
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
