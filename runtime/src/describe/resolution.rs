//! Steers the copy's calls and indexing to what rustc resolves them to in the real body.

use super::{Call, Describer, Probe, any};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Stands where the twin of a function without `#[device]` would be.
pub struct Unmarked;

pub struct ThisFunction;

#[diagnostic::on_unimplemented(
    message = "this function cannot be called in device code",
    label = "not a `#[device]` function",
    note = "put `#[device]` on the function; of the standard library, device code has the part that needs no heap and that the manual lists"
)]
pub trait DeviceFunction {}

impl Unmarked {
    #[allow(non_upper_case_globals)]
    pub const __device: Self = Self;
}

/// A free function's twin on its way through a probe from the gate, which silences errors about it.
pub struct Callee<F>(F);

impl Probe<()> {
    pub fn callee<F>(self, twin: F) -> Callee<F> {
        Callee(twin)
    }
}

impl<F: IsUnmarked> Callee<F> {
    pub fn twin<Unknowable>(self) -> Unknowable
    where
        F: DeviceFunction,
    {
        any()
    }
}

pub trait IsUnmarked {}

impl IsUnmarked for Unmarked {}

pub trait MarkedCallee<F>: Sized {
    fn twin(self) -> F {
        any()
    }
}

impl<F> MarkedCallee<F> for Callee<F> {}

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

/// A receiver that method lookup tries just before the number itself.
pub trait Ahead {
    type Number;
}

impl<T> Ahead for Primitive<T> {
    type Number = T;
}

impl<T: IsPrimitive> Ahead for &mut &T {
    type Number = T;
}

impl<T: IsPrimitive> Ahead for &mut &mut T {
    type Number = T;
}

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

/// Stands where the macro of a trait without `#[device]` would be.
#[doc(hidden)]
#[macro_export]
macro_rules! __unmarked_trait {
    ($each:ident) => { $each! {} };
    ($marked:tt else { $($unmarked:tt)* }) => { $($unmarked)* };
}
pub use __unmarked_trait as unmarked_trait;
