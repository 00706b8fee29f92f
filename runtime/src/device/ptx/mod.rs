//! What `ptx!` needs at run time.

pub mod markers;

use crate::Vector;
use half::{bf16, f16};

/// Puts PTX instructions in device code, with the syntax of `asm!`. It needs `unsafe`.
///
/// | Part | Meaning |
/// |---|---|
/// | `"add.u32 {}, {0}, {x};"` | One or more lines, each a literal or a `concat!`. A brace of PTX's own is written twice, and `%` once. |
/// | `in(reg) value`, `x = in(reg) value` | An input. Its type is a [`Register`], and picks the kind of register. |
/// | `out(reg) place`, `inout(reg) place`, `inout(reg) value => place` | An output, which is assigned afterwards. |
/// | `const value` | A number, which is put in the text. |
/// | `options(pure, nomem, readonly)` | As in `asm!`. Without `pure` the instructions stay where they are. |
/// | `cpu = \|inputs..\| outputs` | What the CPU runs. It gives one value, or a tuple of several. |
///
/// The CPU's version is ordinary Rust. Without one, launching the kernel on the CPU is an `Err`.
/// Unless the instructions are `pure`, it may call `sync_threads` or a warp function.
///
/// - The template is ASCII. Declare registers and labels between `{{` and `}}`, since inlining repeats the text.
/// - A pointer is a generic address. Convert it with `cvta` for an instruction that names a state space.
/// - An output's place may be in a view, and is evaluated after the instructions.
/// - A `const` is an integer or a float of up to 64 bits, and may depend on generic parameters.
/// - `pure` needs `nomem` or `readonly`, and lets the instructions be moved, merged or deleted.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[device]
/// fn dot4(a: u32, b: u32, mut total: u32) -> u32 {
///     // SAFETY: the instruction touches only its operands.
///     unsafe {
///         ptx!(
///             "dp4a.u32.u32 {total}, {}, {}, {total};",
///             in(reg) a, in(reg) b, total = inout(reg) total,
///             options(pure, nomem),
///             cpu = |a, b, total| {
///                 let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
///                 bytes.fold(total, |sum, (a, b)| sum.wrapping_add(a as u32 * b as u32))
///             },
///         );
///     }
///     total
/// }
///
/// #[kernel]
/// fn dot(out: SliceMut<u32>) {
///     out[0] = dot4(0x0102_0304, 0x0101_0101, 100);
/// }
///
/// let mut out = Buffer::zeroed(1)?;
/// launch!(dot<<<1, 1>>>(&mut out))?;
/// assert_eq!(out.to_vec()?, [110]);
/// # Ok::<(), chevrons::Error>(())
/// ```
pub use chevrons_macros::ptx;

/// A type that an operand of [`ptx!`] can have: a number of 16, 32 or 64 bits, a raw pointer, or a
/// [`Vector`] of 32 or 64 bits. An array of those is so many registers, which the text has as `{r0, r1, ..}`.
/// An `f32` or `f64` is in an `.f32` or `.f64` register, and anything else in a `.b16`, `.b32` or `.b64`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not fit a PTX register",
    label = "not a number of 16, 32 or 64 bits, a raw pointer, a vector of 32 or 64 bits, or an array of those",
    note = "PTX has no registers of 8 bits, and a predicate is made with `setp` in the template"
)]
pub trait Register: Copy + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        /// It has the same size.
        type Class: super::markers::Class;
    }
}

#[diagnostic::do_not_recommend]
impl<T: Register<Class: markers::Single>, const N: usize> Register for [T; N] {}
impl<T: Register<Class: markers::Single>, const N: usize> sealed::Sealed for [T; N] {
    type Class = [T::Class; N];
}

macro_rules! registers {
    ($($class:ty: $([$($parameter:ident)?] $ty:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<$($parameter)?> Register for $ty {}
        impl<$($parameter)?> sealed::Sealed for $ty {
            type Class = $class;
        }
    )*)*};
}
registers! {
    u16: [] u16, [] i16, [] f16, [] bf16;
    u32: [] u32, [] i32, [] Vector<u8, 4>, [] Vector<i8, 4>;
    u32: [] Vector<u16, 2>, [] Vector<i16, 2>, [] Vector<f16, 2>, [] Vector<bf16, 2>;
    u64: [] u64, [] i64, [] usize, [] isize, [] Vector<u8, 8>, [] Vector<i8, 8>;
    u64: [] Vector<u16, 4>, [] Vector<i16, 4>, [] Vector<f16, 4>, [] Vector<bf16, 4>;
    u64: [] Vector<u32, 2>, [] Vector<i32, 2>, [] Vector<f32, 2>;
    f32: [] f32;
    f64: [] f64;
    *const u8: [T] *const T, [T] *mut T;
}

/// Stands for the instructions, so that rustc asks for `unsafe`.
///
/// # Safety
///
/// The instructions are sound, and do what their options and the CPU's version say.
#[inline(always)]
pub unsafe fn ptx_instructions() {}

/// Only the host's own call of a `#[device]` function gets here: the CPU refuses such a kernel.
#[cold]
#[track_caller]
pub fn no_cpu_version<T>() -> T {
    panic!("this `ptx!` runs only on a GPU; give it a `cpu = |..| ..` version")
}
