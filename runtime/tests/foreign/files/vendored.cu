// Its headers are found when the program runs.
#include <counter.cuh>
#include "detail/state.cuh"

__device__ int chevrons_count = 1;

__global__ void set_state(int to) { state() = chevrons_count = to; }

__device__ int get_state() { return 10 * state() + chevrons_count; }
