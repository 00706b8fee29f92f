// Orderings and scopes are the numbers of their Rust variants. They are nearly always constants,
// and then all but one instruction here folds away.
DEVICE void fence(u8 order, u8 scope) {
    enum { Relaxed, Release, Acquire, AcqRel, SeqCst };
#define FENCE(kind) \
    if (scope == 0) asm volatile("fence." kind ".cta;" ::: "memory"); \
    else if (scope == 1) asm volatile("fence." kind ".gpu;" ::: "memory"); \
    else asm volatile("fence." kind ".sys;" ::: "memory")
    if (order == SeqCst) { FENCE("sc"); }
#if __CUDA_ARCH__ >= 900 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    else if (order == Release) { FENCE("release"); }
    else if (order == Acquire) { FENCE("acquire"); }
#endif
    else if (order != Relaxed) { FENCE("acq_rel"); }
}

// An ordered step can be a relaxed one between fences. Unlike PTX with the ordering in it, the built-in
// steps let the compiler see when the address is in shared memory. In global memory a fence costs far
// more than an ordered instruction, so the commonest steps have those too.
DEVICE void fence_before(u8 order, u8 scope) {
    fence(order == 4 ? 4 : order == 1 || order == 3 ? 1 : 0, scope);
}

DEVICE void fence_after(u8 order, u8 scope) { fence(order >= 2 ? 2 : 0, scope); }

template <class T> DEVICE auto word_of(T value) {
    if constexpr (sizeof(T) == 1) return bits_as<u8>(value);
    else if constexpr (sizeof(T) == 2) return bits_as<u16>(value);
    else return bits_as<Word<T>>(value);
}

template <class T> DEVICE bool same_bits(T a, T b) { return word_of(a) == word_of(b); }

// A 16-bit float is a struct around its bits.
template <class T> DEVICE auto cell_at(T* at) {
    if constexpr (sizeof(T) == 2) return (volatile u16*)at;
    else return (volatile T*)at;
}

// `emit` gets an instruction up to the width of its type, and the class of its registers.
template <Space S, class T> DEVICE constexpr bool is_global_word() {
#define IN_SCOPE(emit, before, after) \
    if (scope == 0) { BY_WIDTH(emit, before ".cta.global." after) } \
    else if (scope == 1) { BY_WIDTH(emit, before ".gpu.global." after) } \
    else { BY_WIDTH(emit, before ".sys.global." after) }
#define BY_WIDTH(emit, text) \
    if constexpr (sizeof(T) == 4) emit(text "32", "r"); \
    else if constexpr (sizeof(T) == 8) emit(text "64", "l");
#define PLACE "l"(__cvta_generic_to_global(at))
    return S == InGlobal && sizeof(T) >= 4;
}

template <Space S, class T> DEVICE T atomic_load(T* at, u8 order, u8 scope) {
#define LOAD(text, kind) asm volatile(text " %0, [%1];" : "=" kind(bits) : PLACE : "memory")
    fence_before(order, scope);
    if constexpr (is_global_word<S, T>()) {
        decltype(word_of(*at)) bits;
        if (order == 0) { IN_SCOPE(LOAD, "ld.relaxed", "b") }
        else { IN_SCOPE(LOAD, "ld.acquire", "b") }
        return bits_as<T>(bits);
    }
    T value = bits_as<T>(*cell_at(at));
    fence_after(order, scope);
    return value;
}

template <Space S, class T> DEVICE void atomic_store(T* at, T value, u8 order, u8 scope) {
#define STORE(text, kind) asm volatile(text " [%0], %1;" :: PLACE, kind(word_of(value)) : "memory")
    if constexpr (is_global_word<S, T>()) {
        if (order == 1) { IN_SCOPE(STORE, "st.release", "b") }
        else { fence_before(order, scope); IN_SCOPE(STORE, "st.relaxed", "b") }
    } else {
        fence_before(order, scope);
        if constexpr (sizeof(T) == 2) *cell_at(at) = word_of(value);
        else *cell_at(at) = value;
    }
}

template <class T, class Step> DEVICE T ordered(u8 order, u8 scope, Step step) {
#define SCOPED(step, ...) \
    [=] { return scope == 0 ? step##_block(__VA_ARGS__) : scope == 1 ? step(__VA_ARGS__) : step##_system(__VA_ARGS__); }
    fence_before(order, scope);
    T old = bits_as<T>(step());
    fence_after(order, scope);
    return old;
}

// The same, with `acquire` for a step that acquires in global memory.
template <Space S, class T, class Step, class Acquire> DEVICE T ordered_at(T*, u8 order, u8 scope, Step step, Acquire acquire) {
#define ATOM(text, kind) asm volatile(text " %0, [%1], %2;" : "=" kind(old) : PLACE, kind(word_of(value)) : "memory")
#define CAS(text, kind) asm volatile(text " %0, [%1], %2, %3;" : "=" kind(old) : PLACE, kind(word_of(current)), kind(word_of(value)) : "memory")
#define ACQUIRING(emit, step) [=] { Word<T> old; IN_SCOPE(emit, "atom.acquire", step) return old; }
#define EITHER(step, text) \
    SCOPED(step, (Word<T>*)at, word_of(value)), ACQUIRING(ATOM, text)
    if constexpr (is_global_word<S, T>()) {
        if (order >= 2) {
            fence_before(order, scope);
            return bits_as<T>(acquire());
        }
    }
    return ordered<T>(order, scope, step);
}

// A GPU has no atomics on 8-bit or 16-bit integers, so these steps are on the word around one. The
// runtime sees to it that the whole word is allocated. `step` gets the word, the number's first bit,
// its mask, and whether the scope is the system. Other blocks may own the other bytes, so the scope
// is never just the block.
template <class T, class Step> DEVICE T within_word(T* at, u8 order, u8 scope, Step step) {
#define ON_WORD(step, bits) \
    [=](u32* word, u32 shift, u32 mask, bool system) { return system ? step##_system(word, bits) : step(word, bits); }
    u32 offset = u32(usize(at)) % 4, shift = 8 * offset, mask = ((1u << 8 * sizeof(T)) - 1) << shift;
    return ordered<T>(order, scope, [=] { return T(step((u32*)((u8*)at - offset), shift, mask, scope == 2) >> shift); });
}

template <class T, class Change> DEVICE T update_within_word(T* at, u8 order, u8 scope, Change change) {
    return within_word(at, order, scope, [=](u32* word, u32 shift, u32 mask, bool system) {
        u32 expected, old = *(volatile u32*)word;
        do {
            expected = old;
            u32 changed = expected & ~mask | u32(change(T(expected >> shift))) << shift & mask;
            old = system ? atomicCAS_system(word, expected, changed) : atomicCAS(word, expected, changed);
        } while (old != expected);
        return old;
    });
}

template <Space S, class T> DEVICE T atomic_swap(T* at, T value, u8 order, u8 scope) {
    if constexpr (sizeof(T) < 4) return update_within_word(at, order, scope, [=](T) { return value; });
    else return ordered_at<S>(at, order, scope, EITHER(atomicExch, "exch.b"));
}

template <Space S, class T> DEVICE T atomic_cas(T* at, T current, T value, u8 success, u8 failure, u8 scope) {
    u8 order = failure == 4 ? 4 : failure == 2 && success < 2 ? success + 2 : success;
    if constexpr (sizeof(T) == 1) {
        return update_within_word(at, order, scope, [=](T old) { return old == current ? value : old; });
    } else if constexpr (sizeof(T) == 2) {
        return ordered<T>(order, scope, [=] {
            u16 old;
            if (scope == 2) asm volatile("atom.sys.cas.b16 %0, [%1], %2, %3;" : "=h"(old) : "l"(at), "h"(word_of(current)), "h"(word_of(value)) : "memory");
            else asm volatile("atom.cas.b16 %0, [%1], %2, %3;" : "=h"(old) : "l"(at), "h"(word_of(current)), "h"(word_of(value)) : "memory");
            return old;
        });
    } else {
        return ordered_at<S>(at, order, scope, SCOPED(atomicCAS, (Word<T>*)at, word_of(current), word_of(value)), ACQUIRING(CAS, "cas.b"));
    }
}

// An exact sum, for an operand that is zero or tiny. Adding it to -0 gives the operand, and adding
// zero to anything else changes nothing, so a relaxed step with zero is one exchange.
template <class T> DEVICE T atomic_add_tiny(T* at, T value, u8 order, u8 scope) {
    T expected, old = -0.0f;
#pragma unroll 1
    do {
        expected = old;
        old = atomic_cas<Anywhere>(at, expected, expected + value, order, 0, scope);
    } while (!same_bits(old, expected) & (order != 0 | value != 0));
    return old;
}

// On global memory, the instruction for `f32` takes subnormal inputs and results for zero. From
// 2^-101 up that cannot matter: a subnormal is under half of the operand's last place on either
// side, and a sum that is not zero is at least 2^-125.
template <Space S, class T> DEVICE T atomic_add(T* at, T value, u8 order, u8 scope) {
#if !__USE_FAST_MATH__
    if constexpr (!is_whole_number<T>() && sizeof(T) == 4 && S != InShared) {
        if (fabsf(value) < 0x1p-101f) return atomic_add_tiny(at, value, order, scope);
    }
#endif
    if constexpr (sizeof(T) < 4) return update_within_word(at, order, scope, [=](T old) { return wrapping_add(old, value); });
    else if constexpr (is_whole_number<T>()) return ordered_at<S>(at, order, scope, EITHER(atomicAdd, "add.u"));
    else return ordered<T>(order, scope, SCOPED(atomicAdd, at, value));
}

template <class T> DEVICE T atomic_min(T* at, T value, u8 order, u8 scope) {
    if constexpr (sizeof(T) < 4) return update_within_word(at, order, scope, [=](T old) { return integer_min(old, value); });
    else return ordered<T>(order, scope, SCOPED(atomicMin, at, value));
}

template <class T> DEVICE T atomic_max(T* at, T value, u8 order, u8 scope) {
    if constexpr (sizeof(T) < 4) return update_within_word(at, order, scope, [=](T old) { return integer_max(old, value); });
    else return ordered<T>(order, scope, SCOPED(atomicMax, at, value));
}

template <Space S, class T> DEVICE T atomic_and(T* at, T value, u8 order, u8 scope) {
    if constexpr (sizeof(T) < 4) return within_word(at, order, scope, ON_WORD(atomicAnd, u32(value) << shift | ~mask));
    else return ordered_at<S>(at, order, scope, EITHER(atomicAnd, "and.b"));
}

template <Space S, class T> DEVICE T atomic_or(T* at, T value, u8 order, u8 scope) {
    if constexpr (sizeof(T) < 4) return within_word(at, order, scope, ON_WORD(atomicOr, u32(value) << shift & mask));
    else return ordered_at<S>(at, order, scope, EITHER(atomicOr, "or.b"));
}

template <Space S, class T> DEVICE T atomic_xor(T* at, T value, u8 order, u8 scope) {
    if constexpr (sizeof(T) < 4) return within_word(at, order, scope, ON_WORD(atomicXor, u32(value) << shift & mask));
    else return ordered_at<S>(at, order, scope, EITHER(atomicXor, "xor.b"));
}

// The first thread to find that the launch has panicked gives all of them 50 ms more.
__device__ __noinline__ bool is_overdue(Launch launch) {
    Desk* desk = launch.desk;
    if (*(volatile u64*)&desk->claimant != launch.id) return false;
    u64 now, failed;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(failed) : "l"(&desk->overdue) : "memory");
    if (failed == launch.id) return now > *(volatile u64*)&desk->deadline;
    *(volatile u64*)&desk->deadline = now + 50000000;
    release(&desk->overdue, launch.id);
    return false;
}

// For each round of a loop that may wait for another thread, which may have panicked. If this is
// true the thread must end, as `panic` ends it. `rounds` is the thread's own, and starts at zero.
DEVICE bool waits_in_vain(Launch launch, u32* rounds) {
    return ++*rounds % 256 == 0 && is_overdue(launch);
}
