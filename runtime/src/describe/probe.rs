//! What the copy of a body is written with. None of it ever runs: it exists to be type-checked.

use super::{Callable, Recorder};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Ends the live part of a block. rustc infers the types of what follows, but neither
/// borrow-checks nor compiles it.
pub fn stop() -> ! {
    unreachable!("code that exists only for its types was run")
}

/// A value of whatever type is wanted.
pub fn any<T>() -> T {
    stop()
}

/// Tells a closure what it is expected to return.
pub fn returning<R>(_: impl FnOnce() -> R) -> R {
    stop()
}

/// Ties the item type of an array to the type of `_item`.
pub fn repeated<T, const N: usize>(_item: T, array: [T; N]) -> [T; N] {
    array
}

/// Names `!`, as `<fn() -> ! as Returns>::Type`.
pub trait Returns {
    type Type;
}

impl<T> Returns for fn() -> T {
    type Type = T;
}

/// A zero-sized closure that records the facts of a function, or of part of one.
pub trait Describer: Fn(&mut Recorder) {}

impl<F: Fn(&mut Recorder)> Describer for F {}

/// The result of a twin: that of the real function, and its describer.
pub struct Call<R, D>(PhantomData<(R, D)>);

impl<R, D: Fn(&mut Recorder)> Call<R, D> {
    pub fn new(_: Probe<R>, _: D) -> Self {
        Self(PhantomData)
    }
}

/// Exists for rustc to infer `T`.
pub struct Probe<T: ?Sized>(PhantomData<fn() -> *const T>);

impl<T: ?Sized> Clone for Probe<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Probe<T> {}

impl<T: ?Sized> Probe<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn at(_: &T) -> Self {
        Self::NEW
    }
}

impl<T> Probe<T> {
    pub fn of(self, value: T) -> T {
        value
    }

    /// Unlike [`Self::of`], keeps what is expected of an operator's result from its operand.
    pub fn operand(self, value: T) -> (T,) {
        (value,)
    }

    pub fn get(self) -> T {
        any()
    }

    pub fn call<R>(self, _: Call<R, T>) -> R {
        any()
    }

    pub fn describer(self, _: T)
    where
        T: Fn(&mut Recorder),
    {
    }
}

impl<L: ?Sized, R: ?Sized> Probe<(Probe<L>, Probe<R>)> {
    pub fn left_place(self, _: &L) -> &'static mut L {
        any()
    }

    pub fn right_place(self, _: &R) -> &'static mut R {
        any()
    }
}

impl<L, R> Probe<(Probe<L>, Probe<R>)> {
    pub fn left(self, value: L) -> L {
        value
    }

    pub fn right(self, value: R) -> R {
        value
    }
}

impl<F, D> Probe<(F, D)> {
    /// Gives a function and its twin the same generic arguments.
    pub fn function<A, W>(self, function: F, _: W) -> F
    where
        F: Callable<A>,
        W: Callable<A, Output = Call<F::Output, D>>,
    {
        function
    }
}

/// The source of every probe and parameter in a copy.
///
/// A type error in a body would also be one in its copy, in other words. So the gate is opened
/// through a function that holds the body as written and returns an opaque [`Checked`]. If that
/// has an error, its hidden type becomes rustc's error type, which unlike `Checked` is `Send`.
/// The gate then has the error type too, and rustc says nothing about what comes through it.
#[derive(Clone, Copy)]
pub struct Gate;

pub struct Checked(PhantomData<*const ()>);

impl Checked {
    pub const NEW: Self = Self(PhantomData);
}

impl Gate {
    pub fn open(self) -> Self {
        self
    }

    pub fn probe<T: ?Sized>(self) -> Probe<T> {
        Probe::NEW
    }

    pub fn pass<T: ?Sized>(self, probe: Probe<T>) -> Probe<T> {
        probe
    }
}

pub struct Verdict<T>(pub T);

impl<T: Send> Verdict<T> {
    pub fn gate<Unknowable>(self) -> Unknowable {
        any()
    }
}

pub trait NoErrors: Sized {
    fn gate(self) -> Gate {
        Gate
    }
}

impl<T> NoErrors for Verdict<T> {}

/// Stands where the twin of a function without `#[device]` would be.
pub struct Unmarked<T = ThisFunction>(T);

pub struct ThisFunction;

#[diagnostic::on_unimplemented(
    message = "this function cannot be called in device code",
    label = "not a `#[device]` function",
    note = "put `#[device]` on the function; of the standard library, device code has the part that needs no heap and that the manual lists"
)]
pub trait DeviceFunction {}

#[diagnostic::on_unimplemented(
    message = "this method cannot be called in device code",
    label = "not a `#[device]` method",
    note = "put `#[device]` on its `impl` or trait; of the standard library, device code has the part that needs no heap and that the manual lists"
)]
pub trait MethodIsMarkedDevice {}

impl<T> Unmarked<T>
where
    Self: DeviceFunction,
{
    pub fn __device() {}
}

/// Routes a method call on a number to the library, which thereby wins against a trait's method
/// of the same name, as the number's own method does in the real call.
pub struct Receiver<'a, T: ?Sized>(pub &'a T);

pub struct Primitive<T>(T);

impl<T> std::ops::Deref for Primitive<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> std::ops::DerefMut for Primitive<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

pub trait IsPrimitive {}

macro_rules! primitives {
    ($($ty:ty)*) => {$(impl IsPrimitive for $ty {})*};
}
primitives!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char);

impl<'a, T: IsPrimitive> Receiver<'a, T> {
    pub fn place(self) -> &'a mut Primitive<T> {
        any()
    }
}

pub trait OtherReceiver<'a, T: ?Sized>: Sized {
    fn place(self) -> &'a mut T {
        any()
    }
}

impl<'a, T: ?Sized> OtherReceiver<'a, T> for Receiver<'a, T> {}

impl<L: IsPrimitive, R: IsPrimitive> Probe<(Probe<L>, Probe<R>)> {
    pub fn are_primitive(self) -> bool {
        true
    }
}

pub trait OtherOperands: Sized {
    fn are_primitive(self) -> bool {
        false
    }
}

impl<T> OtherOperands for Probe<T> {}

/// `container[index]`, found by auto-deref as the operator is.
pub trait Indexable<I>: Index<I> {
    fn __subscript(&self, _: I) -> Indexed<'_, Self, I> {
        any()
    }
}

impl<C: Index<I> + ?Sized, I> Indexable<I> for C {}

pub struct Indexed<'a, C: ?Sized, I>(PhantomData<(&'a C, I)>);

impl<'a, C: IndexMut<I> + ?Sized, I> Indexed<'a, C, I> {
    pub fn place(self) -> Call<&'a mut C::Output, impl Describer> {
        Call::new(Probe::NEW, |cx| {
            cx.ask(C::index);
            cx.ask(C::index_mut);
        })
    }
}

pub trait OnlyIndex<'a, C: Index<I> + ?Sized + 'a, I>: Sized {
    fn place(self) -> Call<&'a mut C::Output, impl Describer> {
        Call::new(Probe::NEW, |cx| cx.ask(C::index))
    }
}

impl<'a, C: Index<I> + ?Sized, I> OnlyIndex<'a, C, I> for Indexed<'a, C, I> {}

/// Tells two function items apart, after making them the same if inference can.
pub struct Pair<A, B>(pub A, pub B);

impl<A> Pair<A, A> {
    pub fn differ(self) -> bool {
        false
    }
}

pub trait Different: Sized {
    fn differ(self) -> bool {
        true
    }
}

impl<A, B> Different for Pair<A, B> {}

/// Carries a type into a module where none of the user's traits is in scope.
pub trait Carry {
    type Type: ?Sized;
}
