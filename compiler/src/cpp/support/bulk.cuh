// Hopper's bulk copies, and the barriers that they report to.

DEVICE void init_barrier(u32 barrier, u32 count) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" :: "r"(barrier), "r"(count) : "memory");
}

DEVICE void open_barriers(u8* start, u32 barriers, u32 count) {
    for (u32 i = threadIdx.x; i < barriers; i += blockDim.x) init_barrier(shared_address(start) + 8 * i, count);
}

DEVICE void arrive(u32 barrier) { asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" :: "r"(barrier) : "memory"); }

DEVICE void arrive_at(u32 barrier, u32 block) {
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" :: "r"(map_address(barrier, block)) : "memory");
}

DEVICE void arrive_expecting(u32 barrier, u32 bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" :: "r"(barrier), "r"(bytes) : "memory");
}

// In a cluster it also takes in what other blocks wrote before they arrived.
DEVICE u32 try_wait(u32 barrier, u32 parity, u32 blocks = 1) {
    u32 over;
    if (blocks > 1) {
        asm volatile("{ .reg .pred over; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 over, [%1], %2; selp.u32 %0, 1, 0, over; }"
                     : "=r"(over) : "r"(barrier), "r"(parity) : "memory");
    } else {
        asm volatile("{ .reg .pred over; mbarrier.try_wait.parity.shared::cta.b64 over, [%1], %2; selp.u32 %0, 1, 0, over; }"
                     : "=r"(over) : "r"(barrier), "r"(parity) : "memory");
    }
    return over;
}

template <u32 Axes> DEVICE void tensor_load(u32 to, const u8* map, u32 barrier, u32 blocks, u32 a, u32 b, u32 c, u32 d, u32 e) {
#define CHEVRONS_LOAD(axes, coordinates, multicast, mask) \
    asm volatile("cp.async.bulk.tensor." axes ".shared::cluster.global.mbarrier::complete_tx::bytes" multicast " [%0], [%1, {" coordinates "}], [%2]" mask ";" \
                 :: "r"(to), "l"(map), "r"(barrier), "h"(u16(blocks)), "r"(a), "r"(b), "r"(c), "r"(d), "r"(e) : "memory")
#define CHEVRONS_LOADS(axes, coordinates) \
    if (blocks == 0) CHEVRONS_LOAD(axes, coordinates, "", ""); \
    else CHEVRONS_LOAD(axes, coordinates, ".multicast::cluster", ", %3");
    if constexpr (Axes == 2) { CHEVRONS_LOADS("2d", "%4, %5") }
    if constexpr (Axes == 3) { CHEVRONS_LOADS("3d", "%4, %5, %6") }
    if constexpr (Axes == 4) { CHEVRONS_LOADS("4d", "%4, %5, %6, %7") }
    if constexpr (Axes == 5) { CHEVRONS_LOADS("5d", "%4, %5, %6, %7, %8") }
}

template <u32 Axes> DEVICE void tensor_store(u32 from, const u8* map, u32 a, u32 b, u32 c, u32 d, u32 e) {
#define CHEVRONS_STORE(axes, coordinates) \
    asm volatile("cp.async.bulk.tensor." axes ".global.shared::cta.bulk_group [%1, {" coordinates "}], [%0];" \
                 :: "r"(from), "l"(map), "r"(a), "r"(b), "r"(c), "r"(d), "r"(e) : "memory")
    if constexpr (Axes == 2) CHEVRONS_STORE("2d", "%2, %3");
    if constexpr (Axes == 3) CHEVRONS_STORE("3d", "%2, %3, %4");
    if constexpr (Axes == 4) CHEVRONS_STORE("4d", "%2, %3, %4, %5");
    if constexpr (Axes == 5) CHEVRONS_STORE("5d", "%2, %3, %4, %5, %6");
}

DEVICE void bulk_commit() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

template <u32 Pending, u32 OnlyReads> DEVICE void bulk_wait() {
    if constexpr (OnlyReads != 0) asm volatile("cp.async.bulk.wait_group.read %0;" :: "n"(Pending) : "memory");
    else asm volatile("cp.async.bulk.wait_group %0;" :: "n"(Pending) : "memory");
}
