// Computes: out[i] = in[i] * scales[i / width] + biases[i % width], one element a thread.
// Launch: grid = ceil(n / 256), block = 256.
// Benchmark: 2^16 rows of width 1000.
constexpr unsigned BLOCK = 256;

extern "C" __global__ void __launch_bounds__(BLOCK)
divide(unsigned width, unsigned n, const float* __restrict__ scales,
       const float* __restrict__ biases, const float* __restrict__ in, float* __restrict__ out) {
    const unsigned i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) out[i] = in[i] * scales[i / width] + biases[i % width];
}
