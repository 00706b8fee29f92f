namespace chevrons {

// The layouts here are mirrored in the runtime's backend/cuda/mailbox.rs.
// The `count` words of the panic's message follow its record. The high half of each number in
// `thread` is the block's size.
struct PanicRecord {
    unsigned long long launch;
    unsigned site, count, replay, unlisted, block[3], thread[3];
};

// A ring of panic records in host memory. Each stream has its own, so one launch writes at a time.
// The host keeps room in it for every launch that is under way.
struct Mailbox {
    unsigned long long written;   // the words filled so far
    unsigned long long unlisted;  // the panics in replays that already had 16 records
    void* printed;                // the ring that print.cuh declares
    unsigned long long* alarm;    // tells the host to look in this GPU's mailboxes
    unsigned long long words[8192 + 70];  // a record that starts near the end runs past it
};

// What all of a launch's threads may contend for, in the device's memory. Each stream has its own.
struct Desk {
    // The latest launch that panicked, that printed, and that has a deadline. A replay clears them.
    unsigned long long claimant, printer, overdue;
    unsigned listed;              // the records of the running replay of a graph
    unsigned replay;              // the number of that replay
    unsigned long long deadline;  // when threads stop waiting for one that has panicked
    unsigned long long attempts;  // the pieces that threads have tried to print
    unsigned long long telling;   // whether a thread is copying that to the host
    unsigned long long read;      // the pieces that the host had dealt with when `printer` began
    void* volatile printed;       // a copy of the mailbox's
    Mailbox* mailbox;
};

// The hidden last parameter of every kernel.
struct Launch {
    Desk* desk;
    unsigned long long id;  // bit 45 is set in a graph, and bit 63 for the quick copy
};

// Not a fence and a store: in a kernel with a fence that acquires, every atomic waits for its result.
__device__ __forceinline__ void release(unsigned long long* to, unsigned long long value) {
    asm volatile("st.release.sys.u64 [%0], %1;" :: "l"(to), "l"(value) : "memory");
}

// Lets the host see what has been written, and `words` more of the ring.
__device__ __forceinline__ void publish(Mailbox* mailbox, unsigned words) {
    release(&mailbox->written, *(volatile unsigned long long*)&mailbox->written + words);
    release(mailbox->alarm, 1);
}

// Records the first panic of a launch, with the two words that most messages need at most. If there
// are more, that thread gets the room for them, and must then publish the record. The others get null.
template <unsigned Count>
__device__ __forceinline__ unsigned long long* claim_here(Launch launch, unsigned site, unsigned long long first, unsigned long long second) {
    volatile Desk* desk = launch.desk;
    if (desk->claimant == launch.id || atomicExch(&launch.desk->claimant, launch.id) == launch.id) {
        return nullptr;
    }
    Mailbox* mailbox = desk->mailbox;
    volatile Mailbox* counts = mailbox;
    if (launch.id >> 45 & 1) {
        if (desk->listed == 16) {
            counts->unlisted = counts->unlisted + 1;
            publish(mailbox, 0);
            return nullptr;
        }
        desk->listed = desk->listed + 1;
    }
    unsigned long long* words = mailbox->words + counts->written % 8192;
    volatile PanicRecord* record = (PanicRecord*)words;
    record->launch = launch.id;
    record->site = site;
    record->count = Count;
    record->replay = desk->replay;
    record->unlisted = unsigned(counts->unlisted);
    record->block[0] = blockIdx.x;
    record->block[1] = blockIdx.y;
    record->block[2] = blockIdx.z;
    record->thread[0] = blockDim.x << 16 | threadIdx.x;
    record->thread[1] = blockDim.y << 16 | threadIdx.y;
    record->thread[2] = blockDim.z << 16 | threadIdx.z;
    words[6] = first;
    words[7] = second;
    if (Count > 2) return words + 8;
    publish(mailbox, 8);
    return nullptr;
}

template <unsigned Count>
__device__ __noinline__ unsigned long long* claim(Launch launch, unsigned site, unsigned long long first, unsigned long long second) {
    return claim_here<Count>(launch, site, first, second);
}

}  // namespace chevrons
