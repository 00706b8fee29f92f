//! Whether threads may race on a type, for the code that a macro writes about a particular one.
//!
//! No trait can be implemented both for every `Element` and for every `Pod`. So that code asks
//! [`Writable`], whose inherent items rustc prefers to those of a trait wherever their bounds hold.
#![allow(missing_docs, reason = "only generated code sees these items")]

use crate::Element;
use std::marker::PhantomData;

/// Proof that any mix of the parts of several `T`s is a valid one.
pub struct Writable<T>(PhantomData<T>);

/// Proof that zero bytes are one too.
pub struct Zeroable<T>(PhantomData<T>);

#[cfg(feature = "bytemuck")]
impl<T: bytemuck::Pod + crate::Storable> Writable<T> {
    #[inline(always)]
    pub fn proof() -> Writable<T> {
        Writable(PhantomData)
    }

    #[inline(always)]
    pub fn zeroable() -> Zeroable<T> {
        Zeroable(PhantomData)
    }
}

pub trait WritableElement<T> {
    #[inline(always)]
    fn proof() -> Writable<T>
    where
        T: Element,
    {
        Writable(PhantomData)
    }

    #[inline(always)]
    fn zeroable() -> Zeroable<T>
    where
        T: Element,
    {
        const {
            assert!(
                T::ZERO_IS_VALID,
                "shared memory starts zeroed, so each enum in it needs a variant whose discriminant is 0"
            );
        }
        Zeroable(PhantomData)
    }
}

impl<T> WritableElement<T> for Writable<T> {}

/// One of those proofs.
#[doc(hidden)]
#[macro_export]
macro_rules! __prove {
    ($proof:ident $element:ty) => {{
        #[allow(unused_imports)]
        use $crate::__private::WritableElement as _;
        $crate::__private::Writable::<$element>::$proof()
    }};
}
pub use __prove as prove;
