DEVICE u32 own_lane() {
    u32 lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}

// The same value. The assembler of 12.0 can crash on a ballot or a barrier's count of a constant.
DEVICE bool unforeseen(bool predicate) {
#if __CUDA_ARCH__ == 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1203
    u32 multiprocessor;
    asm("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    predicate = predicate && multiprocessor != ~0u;
#endif
    return predicate;
}

DEVICE u32 ballot(u32 mask, bool predicate) { return __ballot_sync(mask, unforeseen(predicate)); }

DEVICE bool vote_all(u32 mask, bool predicate) { return __all_sync(mask, predicate); }

DEVICE bool vote_any(u32 mask, bool predicate) { return __any_sync(mask, predicate); }

DEVICE void warp_barrier(u32 mask) { __syncwarp(mask); }

template <class T> DEVICE u32 match_any(u32 mask, T value) {
    if constexpr (sizeof(T) == 16) return match_any(mask, u64(value)) & match_any(mask, u64(value >> 64));
    else return __match_any_sync(mask, Word<T>(value));
}

template <class T> DEVICE bool match_all(u32 mask, T value) {
    if constexpr (sizeof(T) == 16) {
        return match_all(mask, u64(value)) & match_all(mask, u64(value >> 64));
    } else {
        int same;
        __match_all_sync(mask, Word<T>(value), &same);
        return same;
    }
}

template <class T, class Move> DEVICE T move_words(T value, Move move) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (u32 i = 0; i < sizeof(words) / 4; ++i) words[i] = move(words[i]);
    memcpy(&value, words, sizeof(T));
    return value;
}

// `lane` is the operand of a shuffle, given the lanes that are absent. Most often none is, and where that
// is known the test folds away.
template <class T, class Lane, class Move> DEVICE T among(u32 live, T value, Lane lane, Move move) {
    if (live == ~0u) return move_words(value, [=](u32 word) { return move(~0u, word, lane(0u)); });
    return move_words(value, [=](u32 word) { return move(live, word, lane(~live)); });
}

// In place of an absent lane each shuffle reads its own.
template <class T> DEVICE T shuffle(u32 live, T value, usize lane) {
    auto source = [=](u32 absent) { return lane < 32 && !(absent >> u32(lane) & 1) ? u32(lane) : own_lane(); };
    return among(live, value, source, [](u32 mask, u32 word, u32 from) { return __shfl_sync(mask, word, from); });
}

template <class T> DEVICE T shuffle_up(u32 live, T value, usize delta) {
    auto step = [=](u32 absent) { return delta < 32 && !(absent << u32(delta) >> own_lane() & 1) ? u32(delta) : 0; };
    return among(live, value, step, [](u32 mask, u32 word, u32 by) { return __shfl_up_sync(mask, word, by); });
}

template <class T> DEVICE T shuffle_down(u32 live, T value, usize delta) {
    auto step = [=](u32 absent) { return delta < 32 && !(absent >> u32(delta) >> own_lane() & 1) ? u32(delta) : 0; };
    return among(live, value, step, [](u32 mask, u32 word, u32 by) { return __shfl_down_sync(mask, word, by); });
}

template <class T> DEVICE T shuffle_xor(u32 live, T value, usize bits) {
    auto flip = [=](u32 absent) { return bits < 32 && !(absent >> (own_lane() ^ u32(bits)) & 1) ? u32(bits) : 0; };
    return among(live, value, flip, [](u32 mask, u32 word, u32 by) { return __shfl_xor_sync(mask, word, by); });
}

// The tree of the runtime's `warp::reduce`, for a commutative operation.
template <class T, class Combine> DEVICE T butterfly(u32 live, T value, Combine combine) {
    if (live == ~0u) {
#pragma unroll
        for (u32 distance = 16; distance > 0; distance /= 2) value = combine(value, shuffle_xor(~0u, value, distance));
        return value;
    }
#pragma unroll 1
    for (u32 distance = 16, pattern = 1; distance > 0; pattern |= pattern << distance, distance /= 2) {
        u32 others = live & pattern << ((own_lane() ^ distance) & (2 * distance - 1));
        T other = shuffle(live, value, u32(__ffs(others) - 1));
        if (others != 0) value = combine(value, other);
    }
    return value;
}

template <class T> DEVICE constexpr bool is_whole_number() { return T(1) / T(2) == T(0); }

template <class T> DEVICE T warp_sum(u32 live, T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) <= 4 && is_whole_number<T>()) return T(__reduce_add_sync(live, u32(value)));
#endif
    return butterfly(live, value, [](T a, T b) {
        if constexpr (is_whole_number<T>()) return wrapping_add(a, b);
        else return a + b;
    });
}

template <class T> DEVICE T warp_min(u32 live, T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) <= 4 && is_whole_number<T>()) return T(__reduce_min_sync(live, +value));
#endif
    return butterfly(live, value, [](T a, T b) {
        if constexpr (is_whole_number<T>()) return b < a ? b : a;
        else return float_min(a, b);
    });
}

template <class T> DEVICE T warp_max(u32 live, T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) <= 4 && is_whole_number<T>()) return T(__reduce_max_sync(live, +value));
#endif
    return butterfly(live, value, [](T a, T b) {
        if constexpr (is_whole_number<T>()) return b > a ? b : a;
        else return float_max(a, b);
    });
}

template <class T> DEVICE T warp_and(u32 live, T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) <= 4 && is_whole_number<T>()) return T(__reduce_and_sync(live, u32(value)));
#endif
    return butterfly(live, value, [](T a, T b) { return T(a & b); });
}

template <class T> DEVICE T warp_or(u32 live, T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) <= 4 && is_whole_number<T>()) return T(__reduce_or_sync(live, u32(value)));
#endif
    return butterfly(live, value, [](T a, T b) { return T(a | b); });
}

template <class T> DEVICE T warp_xor(u32 live, T value) {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) <= 4 && is_whole_number<T>()) return T(__reduce_xor_sync(live, u32(value)));
#endif
    return butterfly(live, value, [](T a, T b) { return T(a ^ b); });
}

// The unaligned forms, as for `barrier`.
DEVICE u32 barrier_count(bool predicate) {
    u32 count;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.popc.u32 %0, 0, p; }" : "=r"(count) : "r"(u32(unforeseen(predicate))) : "memory");
    return count;
}

DEVICE bool barrier_any(bool predicate) {
    u32 any;
    asm volatile("{ .reg .pred p, q; setp.ne.u32 p, %1, 0; barrier.red.or.pred q, 0, p; selp.u32 %0, 1, 0, q; }" : "=r"(any) : "r"(u32(unforeseen(predicate))) : "memory");
    return any;
}
