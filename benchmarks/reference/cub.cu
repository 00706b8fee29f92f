// Times CUB's reduce, inclusive scan and radix sort of 32-bit integers.
// Usage: cub ITEMS WARM_UP_ROUNDS TIMED_ROUNDS
// Prints a line for each: the median seconds, and a digest of the result.
// Scratch memory is allocated once, outside the timed span. The sum is copied to the host within it.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <vector>

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
}

__global__ void fill(unsigned* items, int count) {
    const unsigned long long index = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned long long mixed = (index + 1) * 0x9e3779b97f4a7c15ull;
    if (index < count) items[index] = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93ull >> 32;
}

static int count, warm_up, timed;
static unsigned *items, *other;

// `run` takes scratch memory and its size, as CUB's calls do. Its result is `results` items at `other`.
template <class Run> static void measure(int results, Run run) {
    size_t bytes = 0;
    void* scratch = nullptr;
    check(run(scratch, bytes));
    check(cudaMalloc(&scratch, bytes));
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    std::vector<float> times(warm_up + timed);
    std::vector<unsigned> result(results);
    for (float& time : times) {
        fill<<<(count + 255) / 256, 256>>>(items, count);
        check(cudaEventRecord(start));
        check(run(scratch, bytes));
        if (results == 1) check(cudaMemcpy(result.data(), other, 4, cudaMemcpyDeviceToHost));
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&time, start, end));
    }
    check(cudaMemcpy(result.data(), other, size_t(results) * 4, cudaMemcpyDeviceToHost));
    check(cudaFree(scratch));
    unsigned long long digest = 0;
    for (unsigned item : result) digest = digest * 31 + item;
    std::sort(times.begin() + warm_up, times.end());
    printf("%g %llu\n", times[warm_up + timed / 2] / 1e3, digest);
}

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    count = atoi(argv[1]), warm_up = atoi(argv[2]), timed = atoi(argv[3]);
    check(cudaMalloc(&items, size_t(count) * 4));
    check(cudaMalloc(&other, size_t(count) * 4));
    measure(1, [](void* scratch, size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, items, other, count);
    });
    measure(count, [](void* scratch, size_t& bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, items, other, count);
    });
    measure(count, [](void* scratch, size_t& bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, items, other, count);
    });
}
