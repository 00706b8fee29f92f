#include <cuda_runtime.h>
#include <iostream>
#include <vector>

#include "program.cuh"

__constant__ int offset;

template <class T> __global__ void scale(T* values, Factor factor) {
    values[threadIdx.x] = values[threadIdx.x] * factor.by / factor.over + offset;
}

__device__ void helper() {}

int main() {
    std::vector<float> values(4);
    scale<<<1, 4>>>(values.data(), Factor{1, 2});
    std::cout << cudaDeviceSynchronize() << std::endl;
}
