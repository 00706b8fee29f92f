// The names are pasted from those of math functions.
#define KERNEL(op, T, suffix) extern "C" __global__ void op##_##suffix(T* x) { *x = op(*x, *x); }
#define FOR_TYPES(op) KERNEL(op, float, f32) KERNEL(op, double, f64)
FOR_TYPES(pow)
FOR_TYPES(fmax)

// Nothing calls these, and nothing defines what they call.
extern __device__ int elsewhere(int);
static __device__ int with_default(int x = 1);
static __device__ int with_default(int x) { return elsewhere(x); }
static __device__ int2& operator+=(int2& a, int b) { a.x = elsewhere(b); return a; }

enum Op { OP_ADD, OP_MAX_OF };
enum class Order { ascending, descending };
__global__ void choose(Op, Order) {}

template <class A, class B> __device__ A remainder(A a, B b) { return a - b * floorf(a / b); }
static_assert(sizeof(remainder(1.0f, 2)) == sizeof(float), "the file's own template wins");
