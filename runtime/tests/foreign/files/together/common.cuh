#pragma once

static __device__ const int squares[] = {0, 1, 4, 9};

static __device__ int tile() { return TILE; }

static __device__ int next_id() {
    static int last;
    return ++last;
}

static __device__ __noinline__ int square(int x) {
    if (x > 3) printf("%d is too large\n", x);
    return squares[x & 3];
}

static __device__ const char label[] = "square";

inline __device__ __noinline__ int first_of(const char* text) { return text[0]; }

inline __device__ int through_shared(int x) {
    __shared__ int cell[32];
    cell[threadIdx.x % 32] = x;
    __syncthreads();
    return cell[0];
}

static __device__ int own_cell(int x) {
    __shared__ int cell;
    if (x > 0) cell = x;
    return cell;
}

inline __device__ int gained(int x) { return x * SETTINGS::gain; }
