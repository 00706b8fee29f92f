static __device__ int level = 1;

#define FILL(TYPE, NAME) \
    extern "C" __global__ void __launch_bounds__(64) fill_##NAME(TYPE* y) { *y = 7; }
FILL(float, f32)
FILL(int, i32)

extern "C" {
__global__ void raise_level(const __grid_constant__ int by) { level += by; }
}

__global__ void read_level(int* y) { *y = level; }

__device__ void set_level(int to) { level = to; }

#ifdef PASTED
#define ADDRESS(NAME) &fill_##NAME
__device__ void (*chosen)(float*) = ADDRESS(f32);
#endif
