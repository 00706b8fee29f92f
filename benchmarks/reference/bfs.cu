// Computes: one step of a breadth-first search of a graph in CSR form. Each unseen neighbour of the
//   n vertices of the frontier gets the level `depth`, and is appended once to `next`.
// Launch: grid = ceil(n / 256), block = 256; zero *count first.
// Benchmark: 2^22 vertices with 0 to 32 random edges; a quarter are seen, and n = 2^19.
constexpr unsigned BLOCK = 256;
constexpr unsigned UNSEEN = 0xffffffffu;

extern "C" __global__ void __launch_bounds__(BLOCK)
bfs(unsigned n, unsigned depth, const unsigned* __restrict__ frontier,
    const unsigned* __restrict__ offsets, const unsigned* __restrict__ targets,
    unsigned* __restrict__ levels, unsigned* __restrict__ count, unsigned* __restrict__ next) {
    const unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= n) return;
    const unsigned from = frontier[i], end = offsets[from + 1];
    for (unsigned edge = offsets[from]; edge < end; ++edge) {
        const unsigned to = targets[edge];
        // The load spares most of the atomics that would fail.
        if (levels[to] == UNSEEN && atomicCAS(&levels[to], UNSEEN, depth) == UNSEEN) {
            next[atomicAdd(count, 1u)] = to;
        }
    }
}
