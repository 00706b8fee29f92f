#define TILE 32
#define SETTINGS wide
namespace wide { __constant__ int gain; }
#include "common.cuh"

__device__ int wide_tile(int) { return tile(); }
__device__ int wide_id(int) { return next_id(); }
__device__ int wide_cell(int x) { return own_cell(x); }
__device__ int wide_gained(int x) { return gained(x); }

__device__ int wide_square(int x) {
    return square(through_shared(x)) + TILE * (first_of(label + x) == 'a') + (pow(x, 2.5) < 0);
}

// This kernel stays in every compilation, and changes how what it calls is optimised.
template <class T> __global__ void kept(T* x) { *x = pow(*x, x[1]) + square(1) + through_shared(*x); }
template __global__ void kept(double*);
