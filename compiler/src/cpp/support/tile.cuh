// Tiles in shared memory, the copies of a thread that fill them, and the tensor cores that read them.

DEVICE u8* tile_memory() {
    extern __shared__ __align__(1024) u8 tiles[];
    return tiles;
}

DEVICE u32 shared_address(const void* pointer) { return u32(__cvta_generic_to_shared(pointer)); }

DEVICE void proxy_fence() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// The first `bytes` of 16 are read, and the rest are zeros.
DEVICE void copy_async(u32 to, const u8* from, u32 bytes) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" :: "r"(to), "l"(__cvta_generic_to_global(from)), "r"(bytes) : "memory");
}

DEVICE void copy_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <u32 Pending> DEVICE void copy_wait() { asm volatile("cp.async.wait_group %0;" :: "n"(Pending) : "memory"); }

struct Matrices { u32 r0, r1, r2, r3; };
template <u32 Transposed> DEVICE Matrices load_matrices(u32 from) {
    Matrices all;
    if constexpr (Transposed != 0) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(all.r0), "=r"(all.r1), "=r"(all.r2), "=r"(all.r3) : "r"(from) : "memory");
    } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(all.r0), "=r"(all.r1), "=r"(all.r2), "=r"(all.r3) : "r"(from) : "memory");
    }
    return all;
}

DEVICE void store_matrices(u32 to, u32 a, u32 b, u32 c, u32 d) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" :: "r"(to), "r"(a), "r"(b), "r"(c), "r"(d) : "memory");
}

DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <u32 Pending> DEVICE void wgmma_wait() { asm volatile("wgmma.wait_group.sync.aligned %0;" :: "n"(Pending) : "memory"); }

template <u32 Wanted, u32 Start> DEVICE void set_registers() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    if constexpr (Wanted > Start) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" :: "n"(Wanted));
    if constexpr (Wanted < Start) asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" :: "n"(Wanted));
#endif
}
