// Computes: out (h x w) = in correlated with a square of weights whose side is 2 * radius + 1.
//   `in` has a border of `radius` all round, and under 2^31 elements.
// Launch: grid = (ceil(w / 64), ceil(h / 4)), block = (64, 4).
// Benchmark: 8192 x 4096, radius = 3.
extern "C" __global__ void __launch_bounds__(256)
convolution(int radius, int w, int h, const float* __restrict__ weights,
            const float* __restrict__ in, float* __restrict__ out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= w || y >= h) return;
    const int side = 2 * radius + 1, pitch = w + 2 * radius;
    const float* row = in + y * pitch + x;
    float sum = 0.0f;
    for (int dy = 0; dy < side; ++dy, row += pitch, weights += side)
        for (int dx = 0; dx < side; ++dx) sum += weights[dx] * row[dx];
    out[y * w + x] = sum;
}
