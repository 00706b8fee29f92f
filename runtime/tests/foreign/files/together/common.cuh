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
