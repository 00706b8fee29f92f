//! What `?` expands to.

use chevrons_macros::library;
use std::ops::ControlFlow;

/// What `?` applies to. `core`'s trait for this is unstable.
#[library]
pub trait Try {
    type Output;
    type Failure;

    fn branch(self) -> Result<Self::Output, Self::Failure>;

    fn succeed(output: Self::Output) -> Self;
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

    fn succeed(output: T) -> Self {
        Some(output)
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

    fn succeed(output: T) -> Self {
        Ok(output)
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
impl<B, C> Try for ControlFlow<B, C> {
    type Output = C;
    type Failure = B;

    fn branch(self) -> Result<C, B> {
        match self {
            ControlFlow::Continue(output) => Ok(output),
            ControlFlow::Break(failure) => Err(failure),
        }
    }

    fn succeed(output: C) -> Self {
        ControlFlow::Continue(output)
    }
}

#[library]
impl<B, C> Leave<B> for ControlFlow<B, C> {
    fn leave(failure: B) -> Self {
        ControlFlow::Break(failure)
    }
}

#[library(extend)]
impl<B, C> ControlFlows for ControlFlow<B, C> {
    fn is_break(&self) -> bool {
        matches!(self, ControlFlow::Break(_))
    }

    fn is_continue(&self) -> bool {
        !self.is_break()
    }

    fn break_value(self) -> Option<B> {
        self.branch().err()
    }

    fn continue_value(self) -> Option<C> {
        self.branch().ok()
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
