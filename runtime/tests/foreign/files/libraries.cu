#include <cmath>
#include <cstdint>
#include <cub/cub.cuh>
#include <limits>
#include <thrust/complex.h>
#include <type_traits>
#include <utility>

using namespace std;

static_assert(is_same_v<std::make_unsigned_t<int32_t>, uint32_t> && std::is_floating_point<float>::value);

__global__ void lengths(float* out) {
    using Reduce = cub::BlockReduce<float, 32>;
    __shared__ Reduce::TempStorage storage;
    thrust::complex<float> z(3.0f * threadIdx.x, 4.0f * threadIdx.x);
    float sum = Reduce(storage).Sum(sqrt(thrust::norm(thrust::conj(z))));
    if (threadIdx.x != 0) return;
    std::pair<float, int> both{sum, std::numeric_limits<int16_t>::max()};
    out[0] = both.first;
    out[1] = both.second;
    // libcu++ has infinities here.
    out[2] = isnan((thrust::complex<float>(1, 2) / z).real());
}
