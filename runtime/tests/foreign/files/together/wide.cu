#define TILE 32
#include "common.cuh"

__device__ int wide_tile(int) { return tile(); }
__device__ int wide_id(int) { return next_id(); }
__device__ int wide_square(int x) { return square(x) + TILE; }
