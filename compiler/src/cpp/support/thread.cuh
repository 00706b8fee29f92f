DEVICE u32 thread_index(u32 axis) { return axis == 0 ? threadIdx.x : axis == 1 ? threadIdx.y : threadIdx.z; }

DEVICE u32 block_index(u32 axis) { return axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : blockIdx.z; }

DEVICE u32 block_size(u32 axis) { return axis == 0 ? blockDim.x : axis == 1 ? blockDim.y : blockDim.z; }

DEVICE u32 grid_size(u32 axis) { return axis == 0 ? gridDim.x : axis == 1 ? gridDim.y : gridDim.z; }

// Whether the host has found that this launch passes the guard of the kernel's quick copy.
DEVICE bool is_quick(Launch launch) { return i32(launch.id >> 32) < 0; }

template <u32 X, u32 Y, u32 Z> DEVICE void assume_shape() {
    __builtin_assume(threadIdx.x < X);
    __builtin_assume(threadIdx.y < Y);
    __builtin_assume(threadIdx.z < Z);
}

// Not the aligned form, which every thread of a warp must reach: some may have returned or panicked.
DEVICE void barrier() { asm volatile("barrier.sync 0;" ::: "memory"); }

DEVICE void aligned_barrier() { __syncthreads(); }

DEVICE void keep_running() { asm volatile(""); }

// Below compute capability 10.0, NVRTC can crash as it counts the rounds of a loop in 128 bits.
DEVICE u128 opaque_counter(u128 value) {
    u64 low = u64(value), high = u64(value >> 64);
    asm("" : "+l"(low), "+l"(high));
    return u128(high) << 64 | low;
}

// Stands for a read of a `__restrict__` buffer, which nothing else on the way to a panic can reach.
DEVICE void keep_stores(u8* buffer) { asm volatile("" :: "l"(buffer) : "memory"); }

// The thread exits rather than traps, which would ruin the context. This has to be inlined.
DEVICE void end_thread() {
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

// Adds the words after a message's first two, if this thread has been given the room for them.
template <class... Words> DEVICE void finish_record(Launch launch, u64* next, Words... rest) {
    if (sizeof...(rest) > 0 && next) {
        ((*next++ = rest), ...);
        publish(launch.desk->mailbox, 8 + sizeof...(rest));
    }
}

template <class... Words> DEVICE void panic(Launch launch, u32 site, u64 first = 0, u64 second = 0, Words... rest) {
    finish_record(launch, claim<2 + sizeof...(rest)>(launch, site, first, second), rest...);
    end_thread();
}

// Records a panic without a call, and goes on.
template <class... Words> DEVICE void report(Launch launch, u32 site, u64 first = 0, u64 second = 0, Words... rest) {
    finish_record(launch, claim_here<2 + sizeof...(rest)>(launch, site, first, second), rest...);
}

template <class Pointer> DEVICE Pointer dynamic_shared_as() {
    extern __shared__ __align__(128) u8 dynamic_shared[];
    return (Pointer)dynamic_shared;
}

DEVICE usize dynamic_shared_bytes() {
    u32 bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

template <u32 Width> DEVICE void zero(void* memory, u32 index) {
    struct alignas(16) Four { u32 words[4]; };
    if constexpr (Width == 16) ((Four*)memory)[index] = {};
    else if constexpr (Width == 4) ((u32*)memory)[index] = 0;
    else ((u8*)memory)[index] = 0;
}

// The block's shape is X by Y by Z, unless those are zero. The memory is aligned to 16 bytes.
template <u32 Bytes, u32 X, u32 Y, u32 Z> DEVICE void clear(void* memory) {
    constexpr u32 width = Bytes % 16 == 0 && Bytes > 4 * X * Y * Z ? 16 : Bytes % 4 == 0 ? 4 : 1, count = Bytes / width;
    u32 x = X ? X : blockDim.x, y = Y ? Y : blockDim.y, z = Z ? Z : blockDim.z;
    u32 rank = ((Z == 1 ? 0 : threadIdx.z) * y + (Y == 1 ? 0 : threadIdx.y)) * x + threadIdx.x;
    if constexpr (count <= 2 * X * Y * Z) {
#pragma unroll
        for (u32 i = 0; i < count; i += X * Y * Z) {
            if (i + X * Y * Z <= count || rank < count - i) zero<width>(memory, i + rank);
        }
    } else {
#pragma unroll 1
        for (u32 i = rank; i < count; i += x * y * z) zero<width>(memory, i);
    }
}

// The kernel's tiles take the first `before` bytes of what the launch has asked for.
DEVICE void clear_dynamic_shared(void* memory, u32 before) {
    u32 rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    u32 threads = blockDim.x * blockDim.y * blockDim.z, bytes = dynamic_shared_bytes() - before;
#pragma unroll 1
    for (u32 i = rank; i < bytes / 16; i += threads) zero<16>(memory, i);
#pragma unroll 1
    for (u32 i = bytes / 16 * 16 + rank; i < bytes; i += threads) zero<1>(memory, i);
}
