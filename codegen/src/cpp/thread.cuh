DEVICE u32 thread_index(u32 axis) { return axis == 0 ? threadIdx.x : axis == 1 ? threadIdx.y : threadIdx.z; }

DEVICE u32 block_index(u32 axis) { return axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : blockIdx.z; }

DEVICE u32 block_size(u32 axis) { return axis == 0 ? blockDim.x : axis == 1 ? blockDim.y : blockDim.z; }

DEVICE u32 grid_size(u32 axis) { return axis == 0 ? gridDim.x : axis == 1 ? gridDim.y : gridDim.z; }

// Not the aligned form, which every thread of a warp must reach: some may have returned or panicked.
DEVICE void barrier() { asm volatile("barrier.sync 0;" ::: "memory"); }

DEVICE void keep_running() { asm volatile(""); }

// The thread exits rather than traps, which would ruin the context. This has to be inlined.
template <class... Words> DEVICE void panic(Launch launch, u32 site, Words... words) {
    if (u64* next = claim(launch, site)) ((*next++ = words), ...);
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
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

template <class T> DEVICE void clear(void* memory, u32 bytes) {
    u32 rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (u32 i = rank; i < bytes / sizeof(T); i += blockDim.x * blockDim.y * blockDim.z) ((T*)memory)[i] = 0;
}
