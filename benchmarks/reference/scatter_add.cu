// Computes: sums[indices[i]] += values[i], one element a thread.
// Launch: grid = ceil(n / 256), block = 256.
// Benchmark: n = 2^25, into 2^21 sums at random.
constexpr unsigned BLOCK = 256;

extern "C" __global__ void __launch_bounds__(BLOCK)
scatter_add(unsigned n, const unsigned* __restrict__ indices, const float* __restrict__ values,
            float* __restrict__ sums) {
    const unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) atomicAdd(&sums[indices[i]], values[i]);
}
