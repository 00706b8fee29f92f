// Makes the compiler say what a declaration names. The user's macros apply to all of this, so
// every name here ends in an underscore.

// The macro that embeds a file puts this where `__has_include` is given no header's name.
#define CHEVRONS_NEEDS_THE_HEADERS_NAME_WRITTEN_OUT

namespace chevrons_foreign {

using Size_ = unsigned long long;

template <class... Parts_> struct List_ {};
template <class Type_, Size_... Numbers_> struct Fact_ { using Of_ = Type_; };
// The mangled name of this variable carries the answer.
template <class... Facts_> __device__ char report_;

// What a name resolves to when no overload or instantiation fits.
struct Unresolved_ {};
template <class Type_> __global__ void unresolved_(Type_) {}

template <int Level_> struct Rank_ : Rank_<Level_ - 1> {};
template <> struct Rank_<0> {};
template <bool Holds_> struct If_ {};
template <> struct If_<true> { using Then_ = int; };

struct Unique_ {
    template <class Result_, class... Parameters_>
    static constexpr __device__ auto take_(Result_ (*function_)(Parameters_...)) { return function_; }
};

// One way to resolve a name. The highest rank that is well-formed wins.
#define CHEVRONS_TRY(rank_, way_, ...) \
    template <class Way_ = way_> constexpr __device__ auto pick_(Rank_<rank_>) \
        -> decltype(Way_::take_(__VA_ARGS__)) { return Way_::take_(__VA_ARGS__); }

// Entry 0 is a function's result, and the others are its parameters.
template <int Index_, class Parts_> struct At_ { using Of_ = void; };
template <class First_, class... Rest_> struct At_<0, List_<First_, Rest_...>> { using Of_ = First_; };
template <int Index_, class First_, class... Rest_>
struct At_<Index_, List_<First_, Rest_...>> : At_<Index_ - 1, List_<Rest_...>> {};
template <class Result_, class... Parameters_>
__device__ List_<Result_, Parameters_...> parts_(Result_ (*)(Parameters_...));
template <class Type_> __device__ List_<Type_> parts_of_variable_(Type_&);

// What is left of a type without its pointers, arrays and qualifiers.
template <class Type_> struct Core_ { using Of_ = Type_; };
template <class Type_> struct Core_<Type_*> : Core_<Type_> {};
template <class Type_> struct Core_<Type_* __restrict__> : Core_<Type_> {};
template <class Type_> struct Core_<Type_&> : Core_<Type_> {};
template <class Type_> struct Core_<Type_&&> : Core_<Type_> {};
template <class Type_> struct Core_<const Type_> : Core_<Type_> {};
template <class Type_> struct Core_<volatile Type_> : Core_<Type_> {};
template <class Type_> struct Core_<const volatile Type_> : Core_<Type_> {};
template <class Type_, Size_ Len_> struct Core_<Type_[Len_]> : Core_<Type_> {};
template <class Type_, Size_ Len_> struct Core_<const Type_[Len_]> : Core_<Type_> {};
template <class Type_, Size_ Len_> struct Core_<volatile Type_[Len_]> : Core_<Type_> {};

template <class Type_> __device__ Fact_<Type_, sizeof(Type_), alignof(Type_), __is_enum(Type_)> layout_(int);
template <class Type_> __device__ Fact_<Type_> layout_(...);

#define CHEVRONS_ABSENT(query_) template <class> __device__ Fact_<void> query_(Rank_<0>);
// NVRTC 12.0 cannot parse `__INTADDR__` in a template argument, so an offset is first given a name.
#define CHEVRONS_OFFSET(name_, ...) constexpr Size_ name_ = (Size_)__INTADDR__(&__VA_ARGS__);
template <class Member_, class Owner_> __device__ void is_member_(Member_ Owner_::*);
#define CHEVRONS_MEMBER(query_, rank_, member_) \
    template <class Type_, class Member_ = decltype(Type_::member_), class = decltype(is_member_(&Type_::member_))> \
    __device__ auto query_(Rank_<rank_>) { CHEVRONS_OFFSET(at_, ((Type_*)0)->member_) return Fact_<Member_, at_>{}; }
#define CHEVRONS_ENUMERATOR(query_, rank_, member_) \
    template <class Type_> __device__ Fact_<Type_, (Size_)Type_::member_> query_(Rank_<rank_>);
// Whether an aggregate takes these initialisers, one for each member.
#define CHEVRONS_TAKES(query_, ...) \
    template <class Type_, class = decltype(Type_{__VA_ARGS__})> \
    constexpr __device__ bool query_(int) { return __is_aggregate(Type_); } \
    template <class> constexpr __device__ bool query_(...) { return false; }

template <class Type_> constexpr bool absent_ = false;
template <> constexpr bool absent_<Fact_<void>> = true;
template <class First_, class Second_> struct Either_ { using Of_ = First_; };
template <class Second_> struct Either_<Fact_<void>, Second_> { using Of_ = Second_; };
template <> struct Either_<Fact_<void>, void> { using Of_ = Fact_<void>; };

// A Rust argument or result. It has the layout of the C++ one, except that it may have no size.
template <Size_ Len_> struct Bytes_ {
    unsigned char* at_;
    template <class From_> __device__ __forceinline__ void set_(const From_& value_) const {
        memcpy(at_, &value_, sizeof(From_) < Len_ ? sizeof(From_) : Len_);
    }
};

template <class To_> struct Convert_ {
    template <Size_ Len_> static __device__ __forceinline__ To_ from_(Bytes_<Len_> value_) {
        alignas(To_) char bytes_[sizeof(To_)];
        memcpy(bytes_, value_.at_, sizeof(To_) < Len_ ? sizeof(To_) : Len_);
        return *reinterpret_cast<To_*>(bytes_);
    }
};
template <class To_> struct Convert_<To_&> {
    template <class From_> static __device__ __forceinline__ To_& from_(From_ pointer_) {
        return *Convert_<To_*>::from_(pointer_);
    }
};
template <class To_> struct Convert_<To_&&> {
    template <class From_> static __device__ __forceinline__ To_&& from_(From_ pointer_) {
        return static_cast<To_&&>(*Convert_<To_*>::from_(pointer_));
    }
};

template <class Result_, class... Parameters_, class Rust_, class... Arguments_>
__device__ __forceinline__ void call_(Result_ (*function_)(Parameters_...), Rust_ result_, Arguments_... arguments_) {
    result_.set_(function_(Convert_<Parameters_>::from_(arguments_)...));
}
template <class Result_, class... Parameters_, class Rust_, class... Arguments_>
__device__ __forceinline__ void call_(Result_& (*function_)(Parameters_...), Rust_ result_, Arguments_... arguments_) {
    result_.set_(&function_(Convert_<Parameters_>::from_(arguments_)...));
}
template <class... Parameters_, class Rust_, class... Arguments_>
__device__ __forceinline__ void call_(void (*function_)(Parameters_...), Rust_, Arguments_... arguments_) {
    function_(Convert_<Parameters_>::from_(arguments_)...);
}

}  // namespace chevrons_foreign
