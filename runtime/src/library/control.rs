//! What `for` and `?` expand to.

use chevrons_macros::library;

#[library(twin)]
pub fn for_start<C: IntoIterator>(items: C) -> C::IntoIter {
    dispatch!(<C as IntoIterator>::into_iter(items) -> C::IntoIter)
}

#[library(twin)]
pub fn for_next<I: Iterator>(iterator: &mut I) -> Option<I::Item> {
    dispatch!(<I as Iterator>::next(iterator) -> Option<I::Item>)
}

/// What `?` applies to. `core`'s trait for this is unstable.
#[library]
pub trait Try {
    type Output;
    type Failure;

    fn branch(self) -> Result<Self::Output, Self::Failure>;
}

/// What a function can return when `?` fails with an `F`.
#[library]
pub trait Leave<F> {
    fn leave(failure: F) -> Self;
}

#[library]
impl<T> Try for Option<T> {
    type Output = T;
    type Failure = ();

    fn branch(self) -> Result<T, ()> {
        match self {
            Some(value) => Ok(value),
            None => Err(()),
        }
    }
}

#[library]
impl<T> Leave<()> for Option<T> {
    fn leave((): ()) -> Self {
        None
    }
}

#[library]
impl<T, E> Try for Result<T, E> {
    type Output = T;
    type Failure = E;

    fn branch(self) -> Self {
        self
    }
}

#[library]
impl<T, E, F: From<E>> Leave<E> for Result<T, F> {
    #[on_device(Err(dispatch!(<F as From<E>>::from(failure) -> F)))]
    fn leave(failure: E) -> Self {
        Err(failure.into())
    }
}

#[library]
pub fn try_branch<T: Try>(value: T) -> Result<T::Output, T::Failure> {
    value.branch()
}

#[library]
pub fn try_leave<R: Leave<F>, F>(failure: F) -> R {
    R::leave(failure)
}
