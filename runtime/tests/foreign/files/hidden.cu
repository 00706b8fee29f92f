// Variables that NVRTC can see all the uses of.
namespace {
__device__ int anonymous = 1;

__device__ int& in_anonymous() {
    static int kept = 1;
    return kept;
}
}

static __device__ int in_static(int to) {
    static int kept = 1;
    if (to >= 0) kept = to;
    return kept;
}

__device__ int in_plain(int to) {
    static int kept = 1;
    if (to >= 0) kept = to;
    return kept;
}

__global__ void set_all(int to) {
    anonymous = in_anonymous() = to;
    in_static(to & 255);
    in_plain(to & 255);
}

__device__ int get_all() { return 1000 * in_anonymous() + 100 * anonymous + 10 * in_static(-1) + in_plain(-1); }

#ifdef BROKEN
__global__ void misspelt() { anonymus = 1; }
#endif
