//! The closures that a launch takes.

use crate::Value;
use crate::base::seal::Seal;
use std::marker::PhantomData;
use std::ops::Deref;

/// What [`device_fn!`](crate::device_fn) makes. It dereferences to the closure itself, so the host
/// can call it too. A function that is to take plain closures is bounded by `Fn` and [`Value`].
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
/// fn map(f: impl Fn(f32) -> f32 + Value, x: &[f32]) -> chevrons::Result<Vec<f32>> {
///     let mut values = Buffer::from_slice(x)?;
///     launch!(apply<<<1, x.len()>>>(f, &mut values))?;
///     values.to_vec()
/// }
///
/// fn map_marked(f: impl DeviceFn<Target: Fn(f32) -> f32>, x: &[f32]) -> chevrons::Result<Vec<f32>> {
///     map(*f, x)
/// }
///
/// let gain = 3.0;
/// assert_eq!(map(move |x| x * gain, &[1.0, 2.0])?, [3.0, 6.0]);
/// assert_eq!(map_marked(device_fn!(|x: f32| x + gain), &[1.0, 2.0])?, [4.0, 5.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "this closure or function was not made by `device_fn!`",
    label = "not a `DeviceFn`",
    note = "wrap it, as in `device_fn!(move |x: f32| x * k)`, or bound the parameter by `Fn(..) + Value` instead"
)]
pub trait DeviceFn: Value + Deref<Target: Value> {
    #[doc(hidden)]
    const SEALED: Seal;
}

/// A closure from `device_fn!`.
#[derive(Clone, Copy)]
pub struct Marked<F>(pub F);

impl<F> Deref for Marked<F> {
    type Target = F;

    #[inline]
    fn deref(&self) -> &F {
        &self.0
    }
}

#[diagnostic::do_not_recommend]
impl<F: Value> DeviceFn for Marked<F> {
    const SEALED: Seal = Seal;
}

/// An argument for a parameter of type `F`, which is bounded by `Fn`. rustc infers the `Kind`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel as a closure",
    label = "not a function, a closure or a `device_fn!` that is `Copy + Send + Sync + 'static`"
)]
pub trait ClosureArg<F, Kind> {
    /// The closure itself.
    fn closure(self) -> F;
}

#[diagnostic::do_not_recommend]
impl<W: DeviceFn> ClosureArg<W::Target, ()> for W {
    #[inline(always)]
    fn closure(self) -> W::Target {
        *self
    }
}

macro_rules! plain {
    ($($first:ident $($rest:ident)*)?) => {
        #[diagnostic::do_not_recommend]
        impl<Own, Out $(, $first $(, $rest)*)?> ClosureArg<Own, fn($($first $(, $rest)*)?) -> Out> for Own
        where
            Own: FnOnce($($first $(, $rest)*)?) -> Out,
        {
            #[inline(always)]
            fn closure(self) -> Own {
                self
            }
        }
        $(plain!($($rest)*);)?
    };
}
plain!(A B C D E F G H I J K L);

/// Tells a closure that is written in a launch what the kernel expects of it.
pub struct Expected<F>(pub PhantomData<fn(F) -> F>);

impl<F> Expected<F> {
    /// The same closure.
    #[inline(always)]
    pub fn of(self, closure: F) -> F {
        closure
    }
}
