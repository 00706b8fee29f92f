// A ring of printed pieces in host memory. The layout is mirrored in the runtime's backend/cuda/print.rs.
struct Piece {
    u64 number;  // from 1, so that the host can tell a piece from an older one or from none
    u64 launch, block;
    u32 thread, message;
    u64 words[64];
};
struct Printed {
    u64 attempts, gap[15];
    u64 read;
    Piece pieces[16384];
};
// Copies the count of attempts to the host. One thread at a time does that, for all that come meanwhile.
// It gives up its turn after each copy, so that threads which print without end do not hold it here.
__device__ __forceinline__ void tell_attempts(Desk* desk) {
    auto set_telling = [=](u64 now) {
        u64 old;
        asm volatile("atom.acq_rel.gpu.exch.b64 %0, [%1], %2;" : "=l"(old) : "l"(&desk->telling), "l"(now) : "memory");
        return old;
    };
    while (!set_telling(1)) {
        u64 told = *(u64 volatile*)&desk->attempts;
        ((volatile Printed*)desk->printed)->attempts = told;
        set_telling(0);
        if (told == *(u64 volatile*)&desk->attempts) return;
    }
}

// Gives room for a message's words, or null if the ring is full.
__device__ __noinline__ u64* start_piece(Launch launch, u32 message) {
    Desk* desk = launch.desk;
    u64 printer;
    asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(printer) : "l"(&desk->printer) : "memory");
    // Only the first few threads of a launch read the host's memory.
    if (printer != launch.id) {
        desk->printed = desk->mailbox->printed;
        atomicMax(&desk->read, ((volatile Printed*)desk->printed)->read);
        release(&desk->printer, launch.id);
    }
    u64 number = atomicAdd(&desk->attempts, 1ull);
    tell_attempts(desk);
    if (number - *(u64 volatile*)&desk->read >= 16384) return nullptr;
    Piece* piece = &((Printed*)desk->printed)->pieces[number % 16384];
    piece->number = number + 1;
    piece->launch = launch.id;
    piece->block = (u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    piece->thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    piece->message = message;
    return piece->words;
}

template <class... Words> DEVICE void print_piece(Launch launch, u32 message, Words... words) {
    if (u64* next = start_piece(launch, message)) ((*next++ = words), ...);
}
