//! Atomic access to a number that other threads can reach.

mod order;
mod pairs;
mod place;
mod steps;

pub use order::{fence, scoped_fence};
pub use pairs::AtomicElement;
pub use place::atomic_in_view;

use super::arithmetic::{greater, lesser};
use super::element::Number;
use super::marker::on_device;
use crate::backend::cpu::Step;
use crate::{Scope, SliceMut};
use num_traits::PrimInt;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Add;
use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Release};
use steps::instruction;

/// A number that has atomics: an integer of up to 64 bits, `f32`, `f64`, `f16` or `bf16`.
/// [`AtomicRef`] has an example.
#[diagnostic::on_unimplemented(
    message = "there are no atomics for `{Self}`",
    label = "not an integer of up to 64 bits, or a float",
    note = "for a part of an element, write `atomic!(y[r][c])` or `atomic!(y[i].field)`; bound a type parameter with `AtomicValue`"
)]
pub trait AtomicValue: AtomicElement + Debug + PartialOrd + Add<Output = Self> + Sealed {}

pub trait Sealed {
    fn negated(self) -> Self;
}

macro_rules! atomic_values {
    ($(|$value:ident| $negated:expr, $($ty:ty)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl AtomicValue for $ty {}
        #[diagnostic::do_not_recommend]
        impl AtomicElement for $ty {}
        impl pairs::Sealed for $ty {}

        impl Sealed for $ty {
            #[inline]
            fn negated(self) -> Self {
                let $value = self;
                $negated
            }
        }
    )*)*};
}
atomic_values! {
    |value| value.wrapping_neg(), u8 i8 u16 i16 u32 i32 u64 i64 usize isize;
    |value| -value, f32 f64 half::f16 half::bf16;
}

/// Atomic access to one number, with the methods of [`std::sync::atomic`]'s types. It comes from
/// [`SliceMut::atomic`] or [`atomic!`](crate::atomic), and is atomic for the whole device unless
/// [`scope`](Self::scope) says otherwise.
///
/// Integers wrap. The methods panic where `std`'s do for an ordering, and outside a kernel.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn total<T: AtomicValue>(x: &[T], sum: SliceMut<T>) {
///     sum.atomic(0).fetch_add(x[global_idx().x], Relaxed);
/// }
///
/// let (x, mut sum) = (Buffer::from_slice(&[0.5f32; 64])?, Buffer::zeroed(1)?);
/// launch!(total<<<2, 32>>>(&x, &mut sum))?;
/// assert_eq!(sum.to_vec()?, [32.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # On a GPU
///
/// | Method | Is one instruction, except for |
/// |---|---|
/// | `load`, `store`, `fetch_and`, `fetch_or`, `fetch_xor` | |
/// | `compare_exchange` | 8 bits |
/// | `swap` | 8 and 16 bits |
/// | `fetch_add`, `fetch_sub` | 8-bit and 16-bit integers; `bf16` before sm_90; an `f32` operand below 2⁻¹⁰¹ |
/// | `fetch_min`, `fetch_max` | 8 and 16 bits; floats |
///
/// The exceptions are loops of compare-and-swap, and so are `fetch_nand` and the updates. In global memory an
/// ordering is free for a load that acquires, a store that releases, and an exchange, an integer sum or a bitwise
/// step that acquires. Other orderings add fences.
///
/// An 8-bit or 16-bit integer is updated through the aligned four bytes around it, for which buffers, variables
/// and static shared arrays are padded. A launch with such an update is an `Err` if its dynamic shared memory, or
/// a slice of cudarc's that it can write, does not end at a multiple of four bytes.
///
/// # Spinning
///
/// Spin on this type and not on one of `core`'s atomics, which lets no other thread run on the CPU.
///
/// A thread that still spins some time after another has panicked is stopped. On the CPU so are those that wait
/// for it at a barrier, and blocks that have not begun may never run. To notice the panic, each round on a GPU
/// adds to a counter, and one in 256 reads a word of device memory. That is left out of a kernel that cannot
/// panic, a `for` over a range with no early exit, these methods' own loops, and a loop that ignores its
/// atomics' results, unless its function is too large to inline.
#[derive(Clone, Copy, Debug)]
pub struct AtomicRef<'a, T> {
    address: *mut T,
    scope: Scope,
    memory: PhantomData<&'a ()>,
}

impl<'a, T> SliceMut<'a, T> {
    /// Atomic access to the element at `index`. [`AtomicRef`] has an example.
    ///
    /// # Panics
    ///
    /// If `index` is out of bounds.
    #[inline]
    #[track_caller]
    pub fn atomic(self, index: usize) -> AtomicRef<'a, T>
    where
        T: AtomicElement,
    {
        // SAFETY: it is an element of a view.
        unsafe { AtomicRef::from_ptr(self.element(index)) }
    }
}

impl<'a, T: AtomicElement> AtomicRef<'a, T> {
    /// Atomic access through a raw pointer.
    ///
    /// # Safety
    ///
    /// For `'a`, `address` points at a `T` in a writable buffer, a device variable or shared
    /// memory, and no reference does. A GPU has no atomics on a thread's own variables. It
    /// updates an 8-bit or 16-bit integer through the aligned four bytes around it, which must all
    /// be allocated. They are in a [`Buffer`](crate::Buffer).
    #[inline]
    pub unsafe fn from_ptr(address: *mut T) -> Self {
        AtomicRef {
            address,
            scope: Scope::Device,
            memory: PhantomData,
        }
    }

    /// The same number, with steps that are atomic for the threads of `scope`.
    #[inline]
    #[must_use]
    pub fn scope(self, scope: Scope) -> Self {
        AtomicRef { scope, ..self }
    }

    /// The number's address.
    #[inline]
    pub fn as_ptr(self) -> *mut T {
        self.address
    }
}

impl<T: AtomicValue> AtomicRef<'_, T> {
    /// Reads the value. A loop that waits for another thread must use this, not a plain read.
    #[inline]
    #[track_caller]
    pub fn load(self, order: Ordering) -> T {
        match order {
            Release => panic!("there is no such thing as a release load"),
            AcqRel => panic!("there is no such thing as an acquire-release load"),
            _ => self.read(order),
        }
    }

    /// Writes the value.
    #[inline]
    #[track_caller]
    pub fn store(self, value: T, order: Ordering) {
        match order {
            Acquire => panic!("there is no such thing as an acquire store"),
            AcqRel => panic!("there is no such thing as an acquire-release store"),
            _ => self.write(value, order),
        }
    }

    /// Writes the value and returns the old one.
    #[inline]
    #[track_caller]
    pub fn swap(self, value: T, order: Ordering) -> T {
        match (on_device(), T::NUMBER) {
            (false, _) => self.step(Step::Swap(value), order),
            (true, Number::F16 | Number::Bf16) => self.modify(order, |_| value),
            (true, _) => instruction!("atomic_swap"(self, value, order)),
        }
    }

    /// Writes `new` if the value has the same bits as `current`. Returns the old value, in an `Ok`
    /// if it was replaced.
    #[inline]
    #[track_caller]
    pub fn compare_exchange(
        self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        match failure {
            Release => panic!("there is no such thing as a release failure ordering"),
            AcqRel => panic!("there is no such thing as an acquire-release failure ordering"),
            _ => self.exchange::<false>(current, new, success, failure),
        }
    }

    /// The same as [`compare_exchange`](Self::compare_exchange): no device fails spuriously.
    #[inline]
    #[track_caller]
    pub fn compare_exchange_weak(
        self,
        current: T,
        new: T,
        success: Ordering,
        failure: Ordering,
    ) -> Result<T, T> {
        self.compare_exchange(current, new, success, failure)
    }

    /// Replaces the value with what `f` makes of it, unless that is `None`, and returns the old
    /// one. `f` is called again if another thread has changed the value meanwhile.
    #[inline]
    #[track_caller]
    pub fn try_update(
        self,
        set_order: Ordering,
        fetch_order: Ordering,
        mut f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let mut old = self.load(fetch_order);
        while let Some(new) = f(old) {
            match self.exchange::<true>(old, new, set_order, fetch_order) {
                Ok(_) => return Ok(old),
                Err(now) => old = now,
            }
        }
        Err(old)
    }

    /// The older name of [`try_update`](Self::try_update).
    #[inline]
    #[track_caller]
    pub fn fetch_update(
        self,
        set_order: Ordering,
        fetch_order: Ordering,
        f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        self.try_update(set_order, fetch_order, f)
    }

    /// [`try_update`](Self::try_update) with a function that always has a new value.
    #[inline]
    #[track_caller]
    pub fn update(
        self,
        set_order: Ordering,
        fetch_order: Ordering,
        mut f: impl FnMut(T) -> T,
    ) -> T {
        let (Ok(old) | Err(old)) = self.try_update(set_order, fetch_order, |old| Some(f(old)));
        old
    }

    /// Adds, and returns the old value.
    #[inline]
    #[track_caller]
    pub fn fetch_add(self, value: T, order: Ordering) -> T {
        self.increase(value, order)
    }

    /// Subtracts, and returns the old value.
    #[inline]
    #[track_caller]
    pub fn fetch_sub(self, value: T, order: Ordering) -> T {
        self.increase(value.negated(), order)
    }

    /// Keeps the lesser, and returns the old value. A number wins over a NaN.
    #[inline]
    #[track_caller]
    pub fn fetch_min(self, value: T, order: Ordering) -> T {
        match (on_device(), T::NUMBER) {
            (true, Number::Unsigned) => instruction!("atomic_min"(self, value, order)),
            (true, Number::Signed) => instruction!("atomic_smin"(self, value, order)),
            _ => self.modify(order, |old| lesser(old, value)),
        }
    }

    /// Keeps the greater, and returns the old value. A number wins over a NaN.
    #[inline]
    #[track_caller]
    pub fn fetch_max(self, value: T, order: Ordering) -> T {
        match (on_device(), T::NUMBER) {
            (true, Number::Unsigned) => instruction!("atomic_max"(self, value, order)),
            (true, Number::Signed) => instruction!("atomic_smax"(self, value, order)),
            _ => self.modify(order, |old| greater(old, value)),
        }
    }
}

macro_rules! bitwise {
    ($($method:ident $word:literal $op:tt;)*) => {
        impl<'a, T: AtomicValue + PrimInt> AtomicRef<'a, T> {
            $(
                #[doc = concat!("Applies `", stringify!($op), "`, and returns the old value.")]

                #[inline]
                #[track_caller]
                pub fn $method(self, value: T, order: Ordering) -> T {
                    if on_device() {
                        return instruction!($word(self, value, order));
                    }
                    self.modify(order, |old| old $op value)
                }
            )*

            /// Stores `!(old & value)`, and returns the old value.
            #[inline]
            #[track_caller]
            pub fn fetch_nand(self, value: T, order: Ordering) -> T {
                self.modify(order, |old| !(old & value))
            }
        }
    };
}
bitwise! {
    fetch_and "atomic_and" &;
    fetch_or "atomic_or" |;
    fetch_xor "atomic_xor" ^;
}
