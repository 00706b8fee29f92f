// A pipeline's header has a barrier for each stage that says it is full, then one for each that says it
// is empty, three words, and a byte for each thread with the next turn that it owes. Turns are counted modulo
// a multiple of four times the stages. Each lane of a consumer gives a stage back for itself, and so never waits
// to leave.
//
// A side that stops marks the turn for which the other side would wait in vain, with one of 2 * stages
// bits. The sides are never more than `stages` turns apart, so that names one turn, and all who wait for
// it give up alike. With multicast, the marks go to each of the cluster's `blocks`.

enum HeaderWord { Closed, Abandoned, Produced, Owed };
DEVICE u32 header_word(u32 header, u32 stages, HeaderWord which) { return header + 16 * stages + 4 * which; }

DEVICE u32 peek(u32 address) {
    u32 word;
    asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
    return word;
}

DEVICE void poke(u32 address, u32 word) { asm volatile("st.volatile.shared.u32 [%0], %1;" :: "r"(address), "r"(word) : "memory"); }

DEVICE u32 owed_turn(u32 header, u32 stages) {
    u32 turn;
    asm volatile("ld.shared.u8 %0, [%1];" : "=r"(turn) : "r"(header_word(header, stages, Owed) + threadIdx.x) : "memory");
    return turn;
}

// One of `4 * stages` or more says that the thread has stopped counting, and can only leave by a panic.
DEVICE void note_turn(u32 header, u32 stages, u32 turn) {
    asm volatile("st.shared.u8 [%0], %1;" :: "r"(header_word(header, stages, Owed) + threadIdx.x), "r"(turn) : "memory");
}

DEVICE bool is_consumer(u32 first_warp, u32 end_warp) { return first_warp <= threadIdx.x / 32 && threadIdx.x / 32 < end_warp; }

DEVICE void mark(u32 address, u32 bits, u32 blocks) {
    if (blocks == 1) {
        asm volatile("red.shared.or.b32 [%0], %1;" :: "r"(address), "r"(bits) : "memory");
        return;
    }
    for (u32 block = 0; block < blocks; ++block) {
        asm volatile("red.relaxed.cluster.shared::cluster.or.b32 [%0], %1;" :: "r"(map_address(address, block)), "r"(bits) : "memory");
    }
}

DEVICE void open_pipeline(u32 header, u32 stages, u32 blocks, u32 producer, u32 first_warp, u32 end_warp) {
    if (threadIdx.x < 2 * stages) init_barrier(header + 8 * threadIdx.x, threadIdx.x < stages ? 1 : (end_warp - first_warp) * 32 * blocks);
    if (threadIdx.x < Owed) poke(header_word(header, stages, HeaderWord(threadIdx.x)), 0);
    if (is_consumer(first_warp, end_warp)) note_turn(header, stages, 0);
}

// Whether the phase has ended, unless the turn is marked first.
DEVICE u32 await_turn(u32 barrier, u32 parity, u32 marks, u32 stages, u32 turn) {
    while (!try_wait(barrier, parity)) {
        if (peek(marks) >> turn % (2 * stages) & 1) return 0;
    }
    return 1;
}

DEVICE u32 await_stage(u32 header, u32 stages, u32 turn) {
    return await_turn(header + 8 * (turn % stages), turn / stages % 2, header_word(header, stages, Closed), stages, turn);
}

// A barrier that has had no phase counts as having just ended an odd one.
DEVICE u32 await_room(u32 header, u32 stages, u32 turn) {
    return await_turn(header + 8 * (stages + turn % stages), turn / stages % 2 ^ 1, header_word(header, stages, Abandoned), stages, turn);
}

// The loads follow at once, with no way for the producer to leave between.
DEVICE void fill_stage(u32 header, u32 stages, u32 turn, u32 next, u32 bytes) {
    arrive_expecting(header + 8 * (turn % stages), bytes);
    poke(header_word(header, stages, Produced), next);
}

template <u32 Lanes> DEVICE void release_stage(u32 header, u32 stages, u32 turn, u32 blocks, u32 is_due) {
    u32 empty = header + 8 * (stages + turn % stages);
    if constexpr (Lanes > 1) __syncwarp();
    if (threadIdx.x % Lanes != 0 || !is_due) return;
    if (blocks == 1) {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0], %1;" :: "r"(empty), "n"(Lanes) : "memory");
        return;
    }
    for (u32 block = 0; block < blocks; ++block) {
        asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0], %1;" :: "r"(map_address(empty, block)), "n"(Lanes) : "memory");
    }
}

// The producer will not fill this turn's stage.
DEVICE void close_pipeline(u32 header, u32 stages, u32 turn, u32 blocks) {
    mark(header_word(header, stages, Closed), 1 << turn % (2 * stages), blocks);
}

// The thread will not release this turn's stage.
DEVICE void retire_consumer(u32 header, u32 stages, u32 turn, u32 blocks) {
    mark(header_word(header, stages, Abandoned), 1 << (turn + stages) % (2 * stages), blocks);
}

DEVICE void await_landing(u32 header, u32 stages, u32 turn) {
    while (!try_wait(header + 8 * (turn % stages), turn / stages % 2)) {}
}

// A panic runs no destructor, nor does an end that is forgotten, so this stands for those of both sides.
DEVICE void leave_pipeline(u32 header, u32 stages, u32 blocks, u32 producer, u32 first_warp, u32 end_warp) {
    if (is_consumer(first_warp, end_warp)) {
        u32 turn = owed_turn(header, stages);
        if (turn < 4 * stages) retire_consumer(header, stages, turn, blocks);
        else mark(header_word(header, stages, Abandoned), ~0u, blocks);
    }
    if (threadIdx.x != producer) return;
    u32 produced = peek(header_word(header, stages, Produced));
    close_pipeline(header, stages, produced, blocks);
#pragma unroll 1
    for (u32 i = 0; i < stages && blocks == 1; ++i) await_landing(header, stages, produced + 3 * stages + i);
}

// Once every producer has left, this ends the phases that some of them never joined, and waits for the
// loads of the others.
DEVICE void drain_multicasts(u32 header, u32 stages, u32 blocks, u32, u32, u32, u32 multicast_bytes) {
    u32 word = header_word(header, stages, Produced), round = 4 * stages, own = peek(word) % round, share = multicast_bytes / blocks;
    // How many more stages a block's producer has filled than this one's.
    auto lead = [&](u32 block) {
        u32 produced;
        asm volatile("ld.relaxed.cluster.shared::cluster.u32 %0, [%1];" : "=r"(produced) : "r"(map_address(word, block)) : "memory");
        return i32((produced % round + round + stages - own) % round) - i32(stages);
    };
    i32 most = 0;
    for (u32 block = 0; block < blocks; ++block) most = max(most, lead(block));
#pragma unroll 1
    for (i32 ahead = most - i32(stages); ahead < most; ++ahead) {
        u32 turn = own + round + ahead, full = header + 8 * (turn % stages), senders = 0;
        for (u32 block = 0; block < blocks; ++block) senders += lead(block) > ahead;
        if (ahead >= 0) arrive_expecting(full, senders * share);
        else if (senders < blocks) asm volatile("mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%0], %1;" :: "r"(full), "r"((blocks - senders) * share) : "memory");
        await_landing(header, stages, turn);
    }
}
