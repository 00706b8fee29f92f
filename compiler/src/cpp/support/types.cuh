#define DEVICE __device__ __forceinline__

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using u128 = unsigned __int128;
using usize = u64;
using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using i128 = __int128;
using isize = i64;
using f32 = float;
using f64 = double;

// Where an address is known to be. NVRTC's own tests, such as `__isShared`, crash it on some choices
// between two pointers.
enum Space { Anywhere, InGlobal, InShared };

// The unsigned type in which arithmetic on a T wraps, with no promotion to int.
template <usize Bytes> struct WordOf { using Type = u32; };
template <> struct WordOf<8> { using Type = u64; };
template <> struct WordOf<16> { using Type = u128; };
template <class T> using Word = typename WordOf<sizeof(T)>::Type;
