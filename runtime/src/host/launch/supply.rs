//! The host's side of the parameters that [a type describes](super::composite).
#![allow(
    missing_docs,
    clippy::missing_safety_doc,
    reason = "only generated code sees these items"
)]

use super::composite::{Composite, Passes, density};
use super::raw::{Both, ByValue, Flat, Raw};
use super::{Config, cannot_launch};
use crate::device::view::Axes;
use crate::host::memory::{Allocation, Named, RawSlice, Use};
use crate::tensor::{TensorMap, TensorMapMut};
use crate::{BufferMap, BufferMapMut};
use crate::{BufferView, BufferViewMut, ChunksMut, Each, EachMut, Error, ErrorKind, Kernel};
use crate::{Element, ReadArg, Result, SliceMut, Storable, View, ViewMut, WriteArg};
use std::marker::PhantomData;

/// The launch that arguments are being packed for.
#[derive(Clone, Copy)]
pub struct Packing<'a>(pub &'static Kernel, pub &'a Config<'a>);

impl Packing<'_> {
    /// The launch reports a flawed view, whose length means nothing.
    #[inline(always)]
    fn check_items(self, (name, used): Named<'_>, items: (u64, &str)) -> Result<()> {
        match used.flaw.is_some() && !used.is_placeholder() && self.1.extent.is_some() {
            true => Ok(()),
            false => self.1.check_items(self.0, name, items),
        }
    }

    #[cold]
    pub(super) fn empty_chunks(self, name: &str) -> Error {
        let message = format!("argument `{name}` has chunks of no elements");
        cannot_launch(self.0, Error::new(ErrorKind::InvalidArgument, message))
    }
}

/// An argument for the composite parameter `P`. rustc infers `Kinds`.
///
/// # Safety
///
/// It packs what `P` declares, from memory that it borrows as `P` would, and names that memory.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an argument for a parameter of type `{P}`",
    label = "not what the kernel takes here",
    note = "`&T` takes `buffer.each()`, `&mut T` takes `buffer.each_mut()`, and `&mut [T]` takes `buffer.chunks_mut(n)`",
    note = "an `Option` of a slice takes `Some(&buffer)`, `Some(&mut buffer)` or `None`",
    note = "to give every thread a whole buffer, make the parameter `&[T]`, or `SliceMut<T>` to write it"
)]
pub unsafe trait Supplies<P, Kinds> {
    fn pack<'a>(
        &'a mut self,
        name: &'static str,
        launch: Packing<'_>,
    ) -> Result<(impl Raw, impl Flat<Named<'a>>)>;
}

/// The kinds of a parameter that is written as a path.
pub struct AsValue;
pub struct AsParts<Kinds>(PhantomData<Kinds>);

/// Such a parameter, and its argument. If it is not composite, rustc finds that only one impl can
/// apply, and so expects the parameter's own type.
#[diagnostic::on_unimplemented(
    message = "`{Argument}` is not an argument for a parameter of type `{Self}`",
    label = "not what the kernel takes here",
    note = "a `View` takes `buffer.view(shape)?`, and a `ViewMut` takes `buffer.view_mut(shape)?`",
    note = "a `TensorMap` takes `view.tensor_map()?`, and a `TensorMapMut` takes `view.tensor_map_mut()?`",
    note = "a struct `S` that derives `Arguments` takes an `SArgs`, with an argument for each field"
)]
pub trait Takes<Argument, Kind> {
    const HAS_PARTS: bool;

    /// A value has to be `Copy`.
    unsafe fn pack<'a>(
        argument: &'a mut Argument,
        name: &'static str,
        launch: Packing<'_>,
    ) -> Result<(impl Raw, impl Flat<Named<'a>>)>;
}

#[diagnostic::do_not_recommend]
impl<T> Takes<T, AsValue> for T {
    const HAS_PARTS: bool = false;

    #[inline(always)]
    unsafe fn pack<'a>(
        value: &'a mut T,
        _: &'static str,
        _: Packing<'_>,
    ) -> Result<(impl Raw, impl Flat<Named<'a>>)> {
        // SAFETY: as the caller promises.
        Ok((unsafe { ByValue::new(value) }, []))
    }
}

#[diagnostic::do_not_recommend]
impl<P: Composite<Raced: Element>, A: Supplies<P, Kinds>, Kinds> Takes<A, AsParts<Kinds>> for P {
    const HAS_PARTS: bool = true;

    #[inline(always)]
    unsafe fn pack<'a>(
        argument: &'a mut A,
        name: &'static str,
        launch: Packing<'_>,
    ) -> Result<(impl Raw, impl Flat<Named<'a>>)> {
        argument.pack(name, launch)
    }
}

/// Requires of a generic parameter what the kernel could not know.
pub trait Allows<T> {}

impl<T> Allows<T> for AsValue where (): Passes<T> {}
impl<T, Kinds> Allows<T> for AsParts<Kinds> {}

// SAFETY: it borrows the argument exclusively.
#[diagnostic::do_not_recommend]
unsafe impl<P, Kinds, A: Supplies<P, Kinds>> Supplies<P, Kinds> for &mut A {
    #[inline(always)]
    fn pack<'a>(
        &'a mut self,
        name: &'static str,
        launch: Packing<'_>,
    ) -> Result<(impl Raw, impl Flat<Named<'a>>)> {
        A::pack(self, name, launch)
    }
}

#[inline(always)]
fn optional<'a, T>(
    name: &'static str,
    view: Option<(RawSlice, Use<'a>)>,
) -> (impl Raw + use<T>, [Named<'a>; 1]) {
    let (raw, named) = match view {
        Some((raw, used)) => (raw, (name, used)),
        None => {
            let address = align_of::<T>().max(Allocation::MIN_ALIGNMENT) as u64;
            let nothing = Use::new(Allocation::nowhere(), false);
            (RawSlice { address, len: 0 }, ("", nothing))
        }
    };
    (Both(raw, ByValue::of(view.is_some())), [named])
}

#[inline(always)]
fn strided<'a, const D: usize>(
    name: &'static str,
    (raw, used): (RawSlice, Use<'a>),
    axes: Axes<D>,
) -> (impl Raw + use<D>, [Named<'a>; 1]) {
    let known = match axes.strides.last() {
        _ if axes.strides == Axes::dense(axes.shape).strides => density::ALL_AXES,
        Some(1) => density::LAST_AXIS,
        _ => density::NONE,
    };
    let [shape, strides] = [axes.shape, axes.strides].map(ByValue::of);
    (
        Both(Both(raw, shape), Both(strides, ByValue::of(known))),
        [(name, used)],
    )
}

#[inline(always)]
fn mapped<'a, T, const R: usize, const C: usize, const D: usize>(
    name: &'static str,
    map: &'a BufferMap<'_, T, R, C, D>,
    writes: bool,
) -> (impl Raw + use<T, R, C, D>, [Named<'a>; 1]) {
    let ((raw, used), axes) = (map.view.memory.raw(writes), map.view.axes);
    let [shape, strides] = [axes.shape, axes.strides].map(ByValue::of);
    (
        Both(Both(raw, shape), Both(strides, ByValue::of(map.descriptor))),
        [(name, used)],
    )
}

macro_rules! supplies {
    ($([$($generics:tt)*] $argument:ty => $parameter:ty, |$it:ident, $name:ident, $launch:pat_param| $pack:expr;)*) => {$(
        // SAFETY: each borrows its memory, and exclusively if that is written.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Storable, $($generics)*> Supplies<$parameter, ()> for $argument {
            #[inline(always)]
            fn pack<'a>(&'a mut self, $name: &'static str, $launch: Packing<'_>) -> Result<(impl Raw, impl Flat<Named<'a>>)> {
                let $it = self;
                Ok($pack)
            }
        }
    )*};
}
supplies! {
    [] Each<'_, T> => &'static T, |it, name, launch| {
        let (raw, used) = it.0.raw(false);
        launch.check_items((name, used), (raw.len, "elements"))?;
        (raw, [(name, used)])
    };
    [] EachMut<'_, T> => &'static mut T, |it, name, launch| {
        let (raw, used) = it.0.raw(true);
        launch.check_items((name, used), (raw.len, "elements"))?;
        (raw, [(name, used)])
    };
    [] ChunksMut<'_, T> => &'static mut [T], |it, name, launch| {
        let ((raw, used), size) = (it.0.raw(true), it.1);
        if size == 0 {
            return Err(launch.empty_chunks(name));
        }
        launch.check_items((name, used), (raw.len.div_ceil(size as u64), "chunks"))?;
        (Both(raw, ByValue::of(size)), [(name, used)])
    };
    [A: ReadArg<T>] Option<A> => Option<&'static [T]>,
        |it, name, _| optional::<T>(name, it.as_ref().map(A::view));
    [A: WriteArg<T>] Option<A> => Option<SliceMut<'static, T>>,
        |it, name, _| optional::<T>(name, it.as_mut().map(A::view));
    [const D: usize] BufferView<'_, T, D> => View<'static, T, D>,
        |it, name, _| strided(name, it.memory.raw(false), it.axes);
    [const D: usize] &BufferView<'_, T, D> => View<'static, T, D>,
        |it, name, _| strided(name, it.memory.raw(false), it.axes);
    [const D: usize] BufferViewMut<'_, T, D> => View<'static, T, D>,
        |it, name, _| strided(name, it.memory.raw(false), it.axes);
    [const D: usize] BufferViewMut<'_, T, D> => ViewMut<'static, T, D>,
        |it, name, _| strided(name, it.memory.raw(true), it.axes);
    [const R: usize, const C: usize, const D: usize] BufferMap<'_, T, R, C, D> => TensorMap<'static, T, R, C, D>,
        |it, name, _| mapped(name, it, false);
    [const R: usize, const C: usize, const D: usize] &BufferMap<'_, T, R, C, D> => TensorMap<'static, T, R, C, D>,
        |it, name, _| mapped(name, it, false);
    [const R: usize, const C: usize, const D: usize] BufferMapMut<'_, T, R, C, D> => TensorMapMut<'static, T, R, C, D>,
        |it, name, _| mapped(name, &it.0, true);
}
