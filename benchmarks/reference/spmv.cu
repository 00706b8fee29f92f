// Computes: y = A * x, for a matrix in CSR form with under 2^31 entries; a warp for each row.
// Launch: grid = ceil(rows / 8), block = 256.
// Benchmark: 2^17 rows and columns, with 0 to 512 entries in a row, in random columns.
constexpr int BLOCK = 256;

extern "C" __global__ void __launch_bounds__(BLOCK)
spmv(int rows, const unsigned* __restrict__ offsets, const unsigned* __restrict__ columns,
     const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y) {
    const int row = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    const int end = offsets[row + 1];
    float sum = 0.0f;
    for (int k = offsets[row] + lane; k < end; k += 32) sum += values[k] * x[columns[k]];
#pragma unroll
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffffu, sum, d);
    if (lane == 0) y[row] = sum;
}
