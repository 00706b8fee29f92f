//! The types that kernels are given, and that buffers and shared memory hold.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::{Saturating, Wrapping};

/// A type that a kernel can take by value: any that is `Copy + Send + Sync + 'static`. Generic host
/// code needs it as a bound to launch.
///
/// A kernel is refused if such a value holds a reference or a function pointer, which would be an
/// address on the host.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn ignore<T>(_value: T) {}
///
/// fn send<T: Value>(value: T) -> chevrons::Result<()> {
///     launch!(ignore<<<1, 1>>>(value))
/// }
/// send(Some((1u8, 2.0f32)))?;
/// # Ok::<(), chevrons::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    label = "not `Copy + Send + Sync + 'static`",
    note = "derive `Clone` and `Copy` for a type of your own, and let a closure capture by `move`",
    note = "put the contents of a `Vec` or `String` in a `Buffer`, and take that as `&[T]`"
)]
pub trait Value: Copy + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Copy + Send + Sync + 'static> Value for T {}

/// A type that kernels can read from a [`Buffer`](crate::Buffer): any [`Value`], in rustc's layout.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[derive(Clone, Copy)]
/// enum Shape {
///     Circle(f32),
///     Rectangle(f32, f32),
/// }
///
/// let shapes = Buffer::from_slice(&[Shape::Circle(1.0), Shape::Rectangle(2.0, 3.0)])?;
/// assert_eq!(shapes.len(), 2);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in a buffer",
    label = "not `Copy + Send + Sync + 'static`",
    note = "derive `Clone` and `Copy` for a type of your own, and bound a type parameter with `Storable`"
)]
pub trait Storable: Value {}

#[diagnostic::do_not_recommend]
impl<T: Value> Storable for T {}

/// The numbers for which a GPU has instructions.
#[derive(Clone, Copy)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
    F16,
    Bf16,
    None,
}

/// A type that kernels can write to buffers and shared memory: a number, `bool`, `char`, one of
/// `half`'s types, an array or tuple of elements, any `MaybeUninit`, or a type that derives it.
///
/// Deriving it declares that any mix of field values is valid, since threads that race can leave
/// one. For that reason an enum can derive it only if it has no fields.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[derive(Clone, Copy, Element)]
/// struct Particle {
///     position: [f32; 3],
///     alive: bool,
/// }
///
/// let particles = Buffer::<Particle>::zeroed(64)?;
/// assert!(!particles.to_vec()?[0].alive);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Safety
///
/// Only the derive implements it.
#[diagnostic::on_unimplemented(
    message = "kernels cannot write a `{Self}` to a buffer or to shared memory",
    label = "not an `Element`",
    note = "put `#[derive(Clone, Copy, Element)]` on a type of your own, and bound a type parameter with `Element`",
    note = "with the feature `bytemuck`, a `Pod` type of another crate serves too, where it is named, as in `Buffer::<Vec3>::zeroed(n)`"
)]
pub unsafe trait Element: Storable {
    #[doc(hidden)]
    const ZERO_IS_VALID: bool;
    #[doc(hidden)]
    const NUMBER: Number = Number::None;
}

macro_rules! elements {
    ($($number:ident: $([$($parameter:ident),* $(; $len:ident)?] $ty:ty),*;)*) => {$($(
        // SAFETY: its parts are independent of each other.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($parameter: Element,)* $(const $len: usize)?> Element for $ty {
            const ZERO_IS_VALID: bool = true $(&& $parameter::ZERO_IS_VALID)*;
            const NUMBER: Number = Number::$number;
        }
    )*)*};
}
elements! {
    Unsigned: [] u8, [] u16, [] u32, [] u64, [] u128, [] usize;
    Signed: [] i8, [] i16, [] i32, [] i64, [] i128, [] isize;
    Float: [] f32, [] f64;
    F16: [] half::f16;
    Bf16: [] half::bf16;
    None: [] bool, [] char, [] (), [T; N] [T; N], [T] Wrapping<T>, [T] Saturating<T>;
}

#[cfg(feature = "float8")]
elements!(None: [] float8::F8E4M3, [] float8::F8E5M2;);

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        elements!(None: [$first $(, $rest)*] ($first, $($rest,)*););
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P);

// SAFETY: any bytes are valid.
#[diagnostic::do_not_recommend]
unsafe impl<T: Value> Element for MaybeUninit<T> {
    const ZERO_IS_VALID: bool = true;
}

// SAFETY: it has no bytes.
#[diagnostic::do_not_recommend]
unsafe impl<T: ?Sized> Element for PhantomData<T>
where
    Self: Value,
{
    const ZERO_IS_VALID: bool = true;
}
