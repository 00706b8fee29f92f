#define TILE 16
#include "common.cuh"

__device__ int narrow_tile(int) { return tile(); }
__device__ int narrow_id(int) { return next_id(); }
__device__ int narrow_square(int x) { return square(x) + TILE; }
