// C++ computes a math function of mixed arguments, such as `fmod(x, 3)`, in double, as nvcc does where it
// takes one. NVRTC lacks the overloads for that, and would choose the one for floats.
namespace chevrons_foreign {
template <class Type_, class = decltype(double(Type_()))>
using Number_ = typename If_<!(__is_class(Type_) || __is_union(Type_) || __is_enum(Type_))>::Then_;
}

// The empty pack lets a file's own template of the same name win.
#define CHEVRONS_MIXED \
    template <class X_, class Y_, class... None_, typename chevrons_foreign::If_<sizeof...(None_) == 0>::Then_ = 0, \
              chevrons_foreign::Number_<X_> = 0, chevrons_foreign::Number_<Y_> = 0
#define CHEVRONS_PROMOTE(name_) \
    CHEVRONS_MIXED> __device__ double name_(X_ x_, Y_ y_, None_...) { return name_(double(x_), double(y_)); }

// No overload can better NVRTC's own `pow(float, int)`, but these make such a call ambiguous. Only then is the
// file compiled again with a macro that leads elsewhere, since that also changes the names that it pastes.
namespace chevrons_foreign { struct NeedsRenaming_; }
__device__ void pow(float, int, chevrons_foreign::NeedsRenaming_* = nullptr) = delete;
__device__ void pow(double, int, chevrons_foreign::NeedsRenaming_* = nullptr) = delete;
#ifdef CHEVRONS_RENAMES_POW
inline __device__ float chevrons_pow(float x_, float y_) { return pow(x_, y_); }
inline __device__ double chevrons_pow(double x_, double y_) { return pow(x_, y_); }
#define pow chevrons_pow
#endif

CHEVRONS_PROMOTE(pow)
CHEVRONS_PROMOTE(atan2)
CHEVRONS_PROMOTE(copysign)
CHEVRONS_PROMOTE(fdim)
CHEVRONS_PROMOTE(fmax)
CHEVRONS_PROMOTE(fmin)
CHEVRONS_PROMOTE(fmod)
CHEVRONS_PROMOTE(hypot)
CHEVRONS_PROMOTE(nextafter)
CHEVRONS_PROMOTE(remainder)

CHEVRONS_MIXED> __device__ double remquo(X_ x_, Y_ y_, int* quotient_, None_...) { return remquo(double(x_), double(y_), quotient_); }

CHEVRONS_MIXED, class Z_, chevrons_foreign::Number_<Z_> = 0>
__device__ double fma(X_ x_, Y_ y_, Z_ z_, None_...) { return fma(double(x_), double(y_), double(z_)); }
