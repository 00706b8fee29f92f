template <class A, class T> DEVICE A repeat(T item) {
    A array;
    for (usize i = 0; i < sizeof(A) / sizeof(T); ++i) array.items[i] = item;
    return array;
}

// Rust lets memory be read as any type, and C++ only through its bytes.
template <class T> DEVICE T load(T const* from) {
    T value;
    memcpy(&value, __builtin_assume_aligned((void*)from, alignof(T)), sizeof(T));
    return value;
}

template <class T> DEVICE void store(T* to, T value) {
    memcpy(__builtin_assume_aligned((void*)to, alignof(T)), &value, sizeof(T));
}

template <class To, class From> DEVICE To bits_as(From value) {
    static_assert(sizeof(To) == sizeof(From));
    To result;
    memcpy(&result, &value, sizeof(To));
    return result;
}

template <class T> DEVICE T load_unaligned(T const* from) {
    T value;
    memcpy(&value, (void const*)from, sizeof(T));
    return value;
}

template <class T> DEVICE void store_unaligned(T* to, T value) {
    memcpy((void*)to, &value, sizeof(T));
}
