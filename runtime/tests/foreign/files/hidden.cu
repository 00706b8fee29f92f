// Variables that NVRTC can see all the uses of.
#include "hidden.cuh"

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

namespace cuda {
static __device__ int in_namespace = 1;
}

namespace v2 {
namespace {
struct Tag {
    static __device__ int& value() {
        static int kept(1);
        return kept;
    }
};
}
}

__device__ int& behind_macros(int which) {
    OF_A_HEADER int first = 1;
    OF_A_DEFINE int second = 1;
    static Boxed<1 << 0> third;
    return which == 0 ? first : which == 1 ? second : third.value;
}

__global__ void set_all(int to) {
    behind_macros(0) = behind_macros(1) = behind_macros(2) = to;
    cuda::in_namespace = v2::Tag::value() = to;
    anonymous = in_anonymous() = to;
    in_static(to & 255);
    in_plain(to & 255);
}

__device__ int get_all() {
    return 1000000 * (behind_macros(0) + 10 * behind_macros(1) + 100 * behind_macros(2)) +
           100000 * cuda::in_namespace + 10000 * v2::Tag::value() +
           1000 * in_anonymous() + 100 * anonymous + 10 * in_static(-1) + in_plain(-1);
}

#ifdef BROKEN
__global__ void misspelt() { anonymus = 1; }
#endif
