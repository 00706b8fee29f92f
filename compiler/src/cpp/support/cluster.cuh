// Clusters. A block's memory has to outlast every thread that may reach it, so its last thread stays
// until those of the other blocks have left too.

// Threads that have exited count as having arrived.
DEVICE void cluster_barrier() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

DEVICE u32 is_shared(const u8* pointer) {
    u32 answer;
    asm("{ .reg .pred is; isspacep.shared is, %1; selp.u32 %0, 1, 0, is; }" : "=r"(answer) : "l"(pointer));
    return answer;
}

DEVICE u8* map_shared(u8* pointer, u32 block) {
    u8* mapped;
    asm volatile("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(pointer), "r"(block));
    return mapped;
}

DEVICE u32 map_address(u32 address, u32 block) {
    u32 mapped;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(mapped) : "r"(address), "r"(block));
    return mapped;
}

// The first word counts the block's live threads, and each of the next two the blocks at a meeting.
DEVICE void join_cluster(u8* words) {
    if ((threadIdx.x | threadIdx.y | threadIdx.z) != 0) return;
    ((u32*)words)[0] = blockDim.x * blockDim.y * blockDim.z;
    ((u32*)words)[1] = ((u32*)words)[2] = 0;
}

DEVICE bool is_last_to_leave(u8* words) {
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
    return atomicSub((u32*)words, 1) == 1;
}

// The others may still be using the cluster's barrier, so this takes part in that until they have come.
DEVICE void await_departures(u8* words, u32 meeting, u32 blocks) {
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
    for (u32 block = 0; block < blocks; ++block) {
        u32 count = map_address(shared_address(words) + 4 * meeting, block);
        asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], 1;" :: "r"(count) : "memory");
    }
    do cluster_barrier();
    while (((volatile u32*)words)[meeting] != blocks);
    asm volatile("fence.acq_rel.cluster;" ::: "memory");
}
