//! The device names of real kernels, against NVRTC's names for the same declarations in C++.

use std::process::Command;

use chevrons::prelude::*;

use crate::nvrtc::lowered_names;
use crate::tools::stdout;

#[kernel]
fn saxpy(_a: f32, _x: &[f32], _y: SliceMut<f32>) {}

#[kernel]
fn reduce<T: Element, const N: usize>(_x: &[T], _sums: SliceMut<T>, _start: [T; N]) {}

#[kernel]
fn scalars(_a: i8, _b: i64, _c: usize, _d: isize, _e: u128, _f: bool, _g: char) {}

#[kernel]
fn compound(_pair: (u8, f64), _rows: &[[f32; 4]], _from: *const f32, _to: *mut f32) {}

#[kernel]
fn constants<const SHIFT: i32, const ON: bool>() {}

#[derive(Clone, Copy)]
struct Pair<A, B>(A, B);

#[derive(Clone, Copy)]
struct Ring<T, const N: i32, const MARK: char>(T);

type Swapped<A, B> = Pair<B, A>;

#[kernel]
fn nested<T: Value, const N: i32>(
    _pairs: &[Pair<T, f32>],
    _ring: Ring<Pair<T, T>, N, 'x'>,
    _view: View<T, 2>,
) {
}

#[kernel]
fn spelt<T: Value>(_ring: Ring<T, -3, 'é'>, _alias: Swapped<T, u8>, _rows: *const [T; 2]) {}

#[derive(Clone, Copy)]
struct Patch<const ROWS: u8, const SHIFT: i64>;

type Small = Patch<2, 5>;

#[kernel]
fn typed<T: Value>(_any: T, _alias: &[(Small, [Ring<u8, { 3 + 4 }, 'x'>; 2])]) {}

#[kernel]
fn größe() {}

const CPP: &str = "
using usize = unsigned long long;
namespace chevrons {
template <class T> struct Slice {};
template <class T> struct SliceMut {};
template <class T, usize N> struct Array {};
template <class A, class B> struct Tuple2 {};
template <class T, usize D> struct View {};
template <class A, class B, class C, class D> struct Tuple4 {};
}
namespace link::names {
using namespace chevrons;
__global__ void saxpy(float, Slice<float>, SliceMut<float>) {}
template <class T, usize N> __global__ void reduce(Slice<T>, SliceMut<T>, Array<T, N>) {}
__global__ void scalars(signed char, long long, usize, long long, unsigned __int128, bool, char32_t) {}
__global__ void compound(Tuple2<unsigned char, double>, Slice<Array<float, 4>>, const float*, float*) {}
template <int SHIFT, bool ON> __global__ void constants() {}
template <class A, class B> struct Pair {};
template <class T, int N, char32_t MARK> struct Ring {};
template <class T, int N> __global__ void nested(Slice<Pair<T, float>>, Ring<Pair<T, T>, N, U'x'>, View<T, 2>) {}
template <class T> __global__ void spelt(Ring<T, -3, 233>, Pair<unsigned char, short>, const T (*)[2]) {}
template <unsigned char ROWS, long long SHIFT> struct Patch {};
template <class T> __global__ void typed(T, Slice<Tuple2<Patch<2, 5>, Array<Ring<unsigned char, 7, U'x'>, 2>>>) {}
__global__ void gr_U00F6__U00DF_e() {}
}";

#[test]
#[ignore = "needs CHEVRONS_NVRTC"]
fn kernels_are_named_as_in_cpp_needs_nvrtc() {
    let kernels = [
        (kernel_of!(saxpy), "saxpy"),
        (kernel_of!(reduce::<f32, 256>), "reduce<float, 256>"),
        (
            kernel_of!(reduce::<(u8, i16), 2>),
            "reduce<chevrons::Tuple2<unsigned char, short>, 2>",
        ),
        (kernel_of!(scalars), "scalars"),
        (kernel_of!(compound), "compound"),
        (kernel_of!(constants::<-3, true>), "constants<-3, true>"),
        (kernel_of!(nested::<f32, -2>), "nested<float, -2>"),
        (kernel_of!(spelt::<i16>), "spelt<short>"),
        (
            kernel_of!(typed::<Patch<200, -1>>),
            "typed<link::names::Patch<200, -1>>",
        ),
        (
            kernel_of!(
                typed::<(
                    Patch<255, { i64::MIN }>,
                    Ring<u8, { i32::MAX }, '\n'>,
                    Ring<u8, 0, '\''>,
                    Ring<u8, 0, '\u{200b}'>
                )>
            ),
            "typed<chevrons::Tuple4<link::names::Patch<255, -9223372036854775807ll - 1>, link::names::Ring<unsigned char, 2147483647, 10>, \
             link::names::Ring<unsigned char, 0, 39>, link::names::Ring<unsigned char, 0, 8203>>>",
        ),
        (kernel_of!(größe), "gr_U00F6__U00DF_e"),
    ];
    let expressions = kernels.map(|(_, name)| format!("link::names::{name}"));
    let ours = kernels.map(|(kernel, _)| kernel.device_name());
    assert_eq!(ours[..], lowered_names(CPP, &expressions));
}

#[test]
#[ignore = "needs c++filt"]
fn a_device_name_demangles_to_the_rust_path_needs_binutils() {
    let name = kernel_of!(reduce::<f32, 256>).device_name();
    assert_eq!(
        stdout(Command::new("c++filt").arg(name)),
        "void link::names::reduce<float, 256ull>(chevrons::Slice<float>, \
         chevrons::SliceMut<float>, chevrons::Array<float, 256ull>)\n"
    );
}
