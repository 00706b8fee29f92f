// Computes: y = W * x, where a weight is (nibble - 8) * scale. A word packs 8 nibbles, lowest first,
//   and 128 weights of a row share a scale. A warp takes each row.
// Launch: grid = ceil(rows / 8), block = 256; 128 divides cols, x is 16-byte aligned.
// Benchmark: 32768 rows x 8192 columns.
constexpr int BLOCK = 256;
constexpr unsigned GROUP = 128;

extern "C" __global__ void __launch_bounds__(BLOCK)
int4_gemv(int rows, int cols, const unsigned* __restrict__ weights,
          const float* __restrict__ scales, const float* __restrict__ x, float* __restrict__ y) {
    const int row = (blockIdx.x * BLOCK + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows) return;
    const int words = unsigned(cols) / 8;
    const unsigned* row_weights = weights + row * words;
    const float* row_scales = scales + row * (cols / GROUP);
    const float4* x4 = reinterpret_cast<const float4*>(x);

    float sum = 0.0f;
    for (int w = lane; w < words; w += 32) {
        const unsigned packed = row_weights[w];
        const float4 low = x4[2 * w], high = x4[2 * w + 1];
        const float xs[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
        float dot = 0.0f;
#pragma unroll
        for (int j = 0; j < 8; ++j) dot += float(int(packed >> 4 * j & 15) - 8) * xs[j];
        sum += row_scales[w / (GROUP / 8)] * dot;
    }
#pragma unroll
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffffu, sum, d);
    if (lane == 0) y[row] = sum;
}
