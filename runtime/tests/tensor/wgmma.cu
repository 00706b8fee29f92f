extern "C" __global__ void fenced(unsigned* out) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    out[threadIdx.x] = 90;
}
