// A ring of printed pieces in host memory. The layout is mirrored in the runtime's backend/cuda/print.rs.
struct Piece {
    u64 number;  // from 1, so that the host can tell a piece from an older one or from none
    u64 launch, block;
    u32 thread, message;
    u64 words[64];
};
struct Printed {
    u64 has_dropped, gap[15];
    u64 read;
    Piece pieces[16384];
};
// Gives room for a message's words, or null if the ring is full.
__device__ __noinline__ u64* start_piece(Launch launch, u32 message) {
    Desk* desk = launch.desk;
    u64 printer;
    asm volatile("ld.acquire.gpu.u64 %0, [%1];" : "=l"(printer) : "l"(&desk->printer) : "memory");
    // Only the first few threads of a launch, and those that find room, go to the host's memory.
    if (printer != launch.id) {
        atomicMax(&desk->read, ((volatile Printed*)desk->mailbox->printed)->read);
        release(&desk->printer, launch.id);
    }
    u64 number = atomicAdd(&desk->attempts, 1ull);
    if (number - *(u64 volatile*)&desk->read >= 16384) {
        if (*(u64 volatile*)&desk->dropper != launch.id && atomicExch(&desk->dropper, launch.id) != launch.id) {
            ((volatile Printed*)desk->mailbox->printed)->has_dropped = 1;
        }
        return nullptr;
    }
    Piece* piece = &((Printed*)desk->mailbox->printed)->pieces[number % 16384];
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
