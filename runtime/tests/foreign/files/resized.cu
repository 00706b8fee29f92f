#ifndef COUNTS
#define COUNTS 2
#endif

__device__ int counts[COUNTS];

__device__ int count(int index) { return ++counts[index]; }
