#define TILE 16
#define SETTINGS narrow
namespace narrow { __constant__ int gain; }
#include "common.cuh"

__device__ int narrow_tile(int) { return tile(); }
__device__ int narrow_id(int) { return next_id(); }
__device__ int narrow_cell(int x) { return own_cell(x); }
__device__ int narrow_gained(int x) { return gained(x); }

__device__ int narrow_square(int x) {
    return square(through_shared(x)) + TILE * (first_of(label + x) == 'a') + (pow(x, 2.5) < 0);
}
