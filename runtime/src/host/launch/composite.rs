//! The kernel's side of the parameters that a type describes: items, views, optional slices, and
//! structs that derive `Arguments`. [`supply`](super::supply) has the host's side.
//!
//! A macro cannot tell `scene: Scene` from a struct that is passed by value. So it asks [`Probe`],
//! whose inherent items rustc prefers to those of a trait wherever their bounds hold.
#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "only generated code sees these items"
)]

use crate::ParameterKind::{self, ByValue};
use crate::backend::Descriptor;
use crate::device::cursor::Cursor;
use crate::device::unrolled::unrolled;
use crate::device::view::Axes;
use crate::host::kernel::Declared;
use crate::tensor::{TensorMap, TensorMapMut};
use crate::{SliceMut, Value, View, ViewMut};
use std::marker::PhantomData;

/// Names a type that was written without its lifetimes, as `<fn(&'static ()) -> T as Returns>::Type`.
/// They are then `'static`.
pub trait Returns {
    type Type;
}

impl<T> Returns for fn(&'static ()) -> T {
    type Type = T;
}

/// # Safety
///
/// It reads what it declares. It is implemented whatever its generic arguments are, so that a
/// generic kernel and its launch agree on whether it is.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a `{Self}`",
    label = "this would refer to the host's memory",
    note = "put the contents in a `Buffer`, and take that as `&[T]`"
)]
pub unsafe trait Composite {
    /// The type that threads can race on through it, unless its argument answers for that.
    type Raced;

    const DECLARED: Declared;

    /// Has the contract of a [`Cursor`]'s methods.
    unsafe fn read(cursor: &mut Cursor, name: &'static str) -> Self;
}

pub struct Probe<T>(PhantomData<T>);

impl<T: Composite> Probe<T> {
    pub const DECLARED: Declared = T::DECLARED;

    #[inline(always)]
    pub unsafe fn read(cursor: &mut Cursor, name: &'static str) -> T {
        // SAFETY: the contract is the same.
        unsafe { T::read(cursor, name) }
    }

    pub fn check() {}
}

pub trait ProbeByValue<T> {
    const DECLARED: Declared = Declared::new::<T>(ByValue);

    #[inline(always)]
    unsafe fn read(cursor: &mut Cursor, name: &'static str) -> T {
        // SAFETY: the contract is the same.
        unsafe { cursor.value(name) }
    }

    fn check()
    where
        (): Passes<T>,
    {
    }
}

impl<T> ProbeByValue<T> for Probe<T> {}

/// `T: Value`, in a form for which rustc does not suggest borrowing the parameter.
#[diagnostic::on_unimplemented(
    message = "`{T}` cannot be passed to a kernel",
    label = "not `Copy + Send + Sync + 'static`",
    note = "derive `Clone` and `Copy` for a type of your own, or `Arguments` if it holds slices",
    note = "put the contents of a `Vec` or `String` in a `Buffer`, and take that as `&[T]`"
)]
pub trait Passes<T> {}

#[diagnostic::do_not_recommend]
impl<T: Value> Passes<T> for () {}

pub fn passes<T>()
where
    (): Passes<T>,
{
}

pub fn storable<T: crate::Storable>() {}

/// How much of a view's strides follows from its shape. A variant has this compiled in.
pub(super) mod density {
    pub const NONE: u8 = 0;
    pub const LAST_AXIS: u8 = 1;
    pub const ALL_AXES: u8 = 2;
}

/// # Safety
///
/// The next parameters are the rest of a view.
#[inline(always)]
unsafe fn axes<const D: usize>(cursor: &mut Cursor) -> Axes<D> {
    // SAFETY: as the caller promises.
    let (shape, mut strides, known): (_, [usize; D], u8) = unsafe {
        (
            cursor.number(cursor.specialises),
            cursor.number(cursor.specialises),
            cursor.number(true),
        )
    };
    let dense = Axes::dense(shape).strides;
    unrolled!(axis < D => {
        let needed = if axis + 1 == D { density::LAST_AXIS } else { density::ALL_AXES };
        strides[axis] = if known >= needed { dense[axis] } else { strides[axis] };
    });
    Axes { shape, strides }
}

/// Each has the kind of its elements and its `Raced`, then any more parts, and how it is read.
macro_rules! composites {
    ($([$($generics:tt)*] $ty:ty: $kind:ident[$raced:ty] $(, $part:literal $part_type:ty)* => |$cursor:ident, $name:ident| $read:expr;)*) => {$(
        // SAFETY: each reads its parts in their order.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, $($generics)*> Composite for $ty {
            type Raced = $raced;

            const DECLARED: Declared = Declared::of_parts(&[
                Declared::new::<T>(ParameterKind::$kind),
                $(Declared::new::<$part_type>(ByValue).named($part),)*
            ]);

            #[inline(always)]
            unsafe fn read($cursor: &mut Cursor, $name: &'static str) -> Self {
                // SAFETY: the launch has passed what is declared.
                unsafe { $read }
            }
        }
    )*};
}
composites! {
    [T] &'a T: Item[u8] => |cursor, name| &*cursor.item::<T, false>(name);
    [T] &'a mut T: ItemMut[u8] => |cursor, name| &mut *cursor.item::<T, true>(name);
    [T] &'a mut [T]: ChunksMut[u8], "chunk" usize => |cursor, name| &mut *cursor.chunk(name);
    [T] Option<&'a [T]>: Slice[u8], "is_some" bool =>
        |cursor, name| Some(cursor.slice(name)).filter(|_| cursor.number(true));
    [T] Option<SliceMut<'a, T>>: SliceMut[T], "is_some" bool =>
        |cursor, name| Some(cursor.slice_mut(name)).filter(|_| cursor.number(true));
    [T, const D: usize] View<'a, T, D>: Slice[u8], "shape" [usize; D], "strides" [usize; D], "density" u8 =>
        |cursor, name| View::from_raw(cursor.slice::<T>(name).as_ptr().cast_mut(), axes(cursor));
    [T, const D: usize] ViewMut<'a, T, D>: SliceMut[u8], "shape" [usize; D], "strides" [usize; D], "density" u8 =>
        |cursor, name| ViewMut::from_raw(cursor.slice_mut(name).as_ptr(), axes(cursor));
    [T, const R: usize, const C: usize, const D: usize] TensorMap<'a, T, R, C, D>:
        Slice[u8], "shape" [usize; D], "strides" [usize; D], "descriptor" Descriptor =>
        |cursor, name| tensor_map(cursor.slice::<T>(name).as_ptr().cast_mut(), cursor);
    [T, const R: usize, const C: usize, const D: usize] TensorMapMut<'a, T, R, C, D>:
        SliceMut[u8], "shape" [usize; D], "strides" [usize; D], "descriptor" Descriptor =>
        |cursor, name| TensorMapMut(tensor_map(cursor.slice_mut(name).as_ptr(), cursor));
}

/// # Safety
///
/// The next parameters are the rest of a tensor map.
#[inline(always)]
unsafe fn tensor_map<'a, T, const R: usize, const C: usize, const D: usize>(
    start: *mut T,
    cursor: &mut Cursor,
) -> TensorMap<'a, T, R, C, D> {
    // SAFETY: as the caller promises.
    unsafe {
        let axes = Axes {
            shape: cursor.number(cursor.specialises),
            strides: cursor.number(false),
        };
        TensorMap::from_raw(start, axes, cursor.place())
    }
}
