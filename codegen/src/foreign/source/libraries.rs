//! Stands in for libraries that are mostly for the host, with those parts of the toolkit that NVRTC takes.
//!
//! Names are brought in one by one. Beside `using namespace std`, all of libcu++ would make `sqrt` ambiguous.

/// Each also has a form that ends in `_v`.
const PROPERTIES: &str = "
    alignment_of conjunction disjunction extent negation rank is_aggregate is_arithmetic is_array
    is_assignable is_base_of is_class is_const is_constructible is_convertible is_copy_constructible
    is_default_constructible is_empty is_enum is_floating_point is_function is_fundamental is_integral
    is_invocable is_lvalue_reference is_pointer is_reference is_rvalue_reference is_same is_scalar
    is_signed is_standard_layout is_trivially_copyable is_union is_unsigned is_void is_volatile";

/// Each also has a form that ends in `_t`.
const TRANSFORMATIONS: &str = "
    add_const add_lvalue_reference add_pointer common_type conditional decay enable_if invoke_result
    make_signed make_unsigned remove_all_extents remove_const remove_cv remove_extent remove_pointer
    remove_reference remove_volatile underlying_type";

/// It is Thrust's own, since libcu++'s `complex` gives other values. Its few functions for the host are
/// templates, which are harmless on a device while nothing calls them. It needs `-default-device`.
pub const THRUST_COMPLEX: (&str, &str) = (
    "thrust/complex.h",
    r#"#pragma once
#include <thrust/detail/config.h>
#include <cuda/std/complex>
namespace std {
using ::cuda::std::complex;
template <class, class> class basic_istream;
template <class, class> class basic_ostream;
}
#pragma push_macro("_CCCL_HOST")
#undef _CCCL_HOST
#define _CCCL_HOST __device__
#include <thrust/./complex.h>
#pragma pop_macro("_CCCL_HOST")
"#,
);

/// CUB's algorithms for a whole device are host code.
const CUB: &str = "
    block/block_adjacent_difference block/block_discontinuity block/block_exchange block/block_histogram
    block/block_load block/block_merge_sort block/block_radix_rank block/block_radix_sort
    block/block_reduce block/block_scan block/block_store thread/thread_load thread/thread_operators
    thread/thread_reduce thread/thread_scan thread/thread_store util_ptx util_type warp/warp_exchange
    warp/warp_load warp/warp_merge_sort warp/warp_reduce warp/warp_scan warp/warp_store";

/// What stands in for a header, if anything does. It needs the toolkit's.
pub fn text(header: &str) -> Option<String> {
    let using = |names: &str, suffix| {
        let line = |name| format!("using ::cuda::std::{name}{suffix};\n");
        String::from_iter(names.split_whitespace().map(line))
    };
    let names = match header {
        "array" => using("array", ""),
        "limits" => using("numeric_limits", ""),
        "type_traits" => {
            let constants = "bool_constant false_type integral_constant true_type void_t";
            let all = [
                (constants, ""),
                (PROPERTIES, ""),
                (PROPERTIES, "_v"),
                (TRANSFORMATIONS, ""),
                (TRANSFORMATIONS, "_t"),
            ];
            String::from_iter(all.map(|(names, suffix)| using(names, suffix)))
        }
        "utility" => {
            let names =
                "declval index_sequence integer_sequence make_index_sequence make_pair pair swap";
            using(names, "")
        }
        "cub/cub.cuh" => {
            let line = |part| format!("#include <cub/{part}.cuh>\n");
            return Some(CUB.split_whitespace().map(line).collect());
        }
        _ => return None,
    };
    Some(format!(
        "#pragma once\n#include <cuda/std/{header}>\nnamespace std {{\n{names}}}\n"
    ))
}
