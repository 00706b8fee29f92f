// Tests of whether a warp, a warpgroup or a block is whole, for where the compiler cannot prove it.

// `site` tells the tests of a kernel apart, since lanes at different ones would otherwise pair up. A value
// has 44 bits.
DEVICE u32 whole_warp(u32 site, u64 value) {
    u32 live = ballot(~0u, true);
    return match_all(~0u, value ^ u64(site) << 44) && live == ~0u;
}

struct RollCall { u32 arrivals, gone; u64 marks[2][4]; };
DEVICE volatile RollCall* own_roll_call(u8* all) { return (RollCall*)all + threadIdx.x / 128; }

DEVICE void open_roll_calls(u8* all) {
    if (threadIdx.x % 128 == 0) own_roll_call(all)->arrivals = own_roll_call(all)->gone = 0;
}

DEVICE void leave_roll_call(u8* all) {
    __threadfence_block();
    own_roll_call(all)->gone = 1;
}

// A barrier of 128 threads would wait for ever for a warp that has exited. So each warp signs in, and
// polls until all four have, or until a thread has gone without that.
DEVICE u32 whole_warpgroup(u8* all, u32 site, u64 value) {
    if (!whole_warp(site, value)) return 0;
    volatile RollCall* call = own_roll_call(all);
    u32 agree = 0;
    if (threadIdx.x % 32 == 0) {
        u64 mark = value ^ u64(site) << 44;
        u32 round = call->arrivals / 4;
        volatile u64* marks = call->marks[round % 2];
        marks[threadIdx.x / 32 % 4] = mark;
        __threadfence_block();
        atomicAdd((u32*)&call->arrivals, 1);
        for (u32 gone = 0; !gone;) {
            gone = call->gone;
            __threadfence_block();
            if (call->arrivals / 4 != round) {
                __threadfence_block();
                agree = marks[0] == mark && marks[1] == mark && marks[2] == mark && marks[3] == mark;
                break;
            }
        }
    }
    return __shfl_sync(~0u, agree, 0);
}

DEVICE u32 whole_block(volatile u64* first, u32 site, u64 value) {
    u64 mark = value ^ u64(site) << 44;
    if (threadIdx.x == 0) *first = mark;
    bool all_have_come = barrier_count(true) == blockDim.x;
    return barrier_count(all_have_come && *first == mark) == blockDim.x;
}

DEVICE void named_barrier(u32 id, u32 threads) { asm volatile("barrier.sync %0, %1;" :: "r"(id), "r"(threads) : "memory"); }

DEVICE void named_arrive(u32 id, u32 threads) { asm volatile("barrier.arrive %0, %1;" :: "r"(id), "r"(threads) : "memory"); }
