//! Host closures for kernels.

use super::recorder::conjure;
use super::{Describe, Outline, Parts, Probe, Recorder, Value, type_ref};
use chevrons_codegen::facts::Shape;
use std::marker::PhantomData;
use std::ops::Deref;

/// What [`device_fn!`](crate::device_fn) makes: a closure that can be sent to a kernel. It
/// dereferences to the closure itself, so the host can call it too.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn apply<F: Fn(f32) -> f32>(f: F, values: SliceMut<f32>) {
///     let i = thread_idx().x;
///     values[i] = f(values[i]);
/// }
///
/// fn map(f: impl DeviceFn<Target: Fn(f32) -> f32>, x: &[f32]) -> chevrons::Result<Vec<f32>> {
///     let mut values = Buffer::from_slice(x)?;
///     launch!(apply<<<1, x.len()>>>(f, &mut values))?;
///     values.to_vec()
/// }
///
/// let gain = 3.0;
/// assert_eq!(map(device_fn!(move |x: f32| x * gain), &[1.0, 2.0])?, [3.0, 6.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "this closure or function cannot be sent to a kernel",
    label = "not made by `device_fn!`",
    note = "wrap it where it is written, as in `device_fn!(move |x: f32| x * k)`"
)]
pub trait DeviceFn: Value + Deref<Target: Copy> {}

/// The captures come first, as they are all that a GPU is sent.
#[repr(C)]
pub struct HostClosure<C, F, D> {
    captures: C,
    closure: F,
    describer: PhantomData<fn() -> D>,
}

pub fn host_closure<C: Value, F, D>(captures: C, closure: F, _: D) -> HostClosure<C, F, D>
where
    D: Fn(&mut Recorder, Probe<C>, Probe<F>),
{
    HostClosure {
        captures,
        closure,
        describer: PhantomData,
    }
}

impl<C: Copy, F: Copy, D> Clone for HostClosure<C, F, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Copy, F: Copy, D> Copy for HostClosure<C, F, D> {}

impl<C, F, D> Deref for HostClosure<C, F, D> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.closure
    }
}

#[diagnostic::do_not_recommend]
impl<C, F: Copy, D> DeviceFn for HostClosure<C, F, D> where Self: Value {}

impl<C, F, D: Fn(&mut Recorder, Probe<C>, Probe<F>)> Outline for HostClosure<C, F, D> {
    fn outline(cx: &mut Recorder) {
        let function = cx.enqueue(type_ref::<D>().id, |cx| match size_of::<D>() {
            0 => conjure::<D>()(cx, Probe::NEW, Probe::NEW),
            _ => cx.refuse("a captured variable is named like a constant; name it in lower case"),
        });
        cx.outline::<Self>(|| Shape::HostClosure(type_ref::<C>(), function));
        // The kernel's body is given the closure itself.
        cx.define::<F>(None, || Shape::Alias(type_ref::<Self>()));
    }

    fn inspect(&self, parts: &mut Parts<'_>) -> usize {
        parts.part(&self.captures);
        0
    }
}

impl<C: Describe, F, D> Describe for HostClosure<C, F, D>
where
    Self: Outline,
{
    fn describe(cx: &mut Recorder) {
        Self::outline(cx);
        C::describe(cx);
    }
}
