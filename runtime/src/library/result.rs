//! The methods of `Result`.

use super::iter::cursor::for_start;
use chevrons_macros::library;
use std::result;

#[library(extend)]
impl<T, E> Results for Result<T, E> {
    fn is_ok(&self) -> bool {
        matches!(self, Ok(_))
    }

    fn is_err(&self) -> bool {
        matches!(self, Err(_))
    }

    fn is_ok_and(self, f: impl FnOnce(T) -> bool) -> bool {
        matches!(self, Ok(value) if f(value))
    }

    fn is_err_and(self, f: impl FnOnce(E) -> bool) -> bool {
        matches!(self, Err(error) if f(error))
    }

    fn ok(self) -> Option<T> {
        match self {
            Ok(value) => Some(value),
            Err(_) => None,
        }
    }

    fn err(self) -> Option<E> {
        match self {
            Ok(_) => None,
            Err(error) => Some(error),
        }
    }

    fn as_ref(&self) -> Result<&T, &E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn as_mut(&mut self) -> Result<&mut T, &mut E> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    fn iter(&self) -> result::Iter<'_, T> {
        for_start(self)
    }

    fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Result<U, E> {
        match self {
            Ok(value) => Ok(f(value)),
            Err(error) => Err(error),
        }
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        match self {
            Ok(value) => f(value),
            Err(_) => default,
        }
    }

    fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        match self {
            Ok(value) => f(value),
            Err(error) => default(error),
        }
    }

    fn map_err<U, F: FnOnce(E) -> U>(self, f: F) -> Result<T, U> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => Err(f(error)),
        }
    }

    fn inspect<F: FnOnce(&T)>(self, f: F) -> Self {
        if let Ok(value) = &self {
            f(value);
        }
        self
    }

    fn inspect_err<F: FnOnce(&E)>(self, f: F) -> Self {
        if let Err(error) = &self {
            f(error);
        }
        self
    }

    fn expect(self, message: &str) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("{}: {:?}", message, error),
        }
    }

    fn expect_err(self, message: &str) -> E {
        match self {
            Ok(value) => panic!("{}: {:?}", message, value),
            Err(error) => error,
        }
    }

    fn unwrap(self) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("called `Result::unwrap()` on an `Err` value: {:?}", error),
        }
    }

    fn unwrap_err(self) -> E {
        match self {
            Ok(value) => panic!(
                "called `Result::unwrap_err()` on an `Ok` value: {:?}",
                value
            ),
            Err(error) => error,
        }
    }

    fn unwrap_unchecked(self) -> T {
        self.ok().unwrap_unchecked()
    }

    fn unwrap_or(self, default: T) -> T {
        match self {
            Ok(value) => value,
            Err(_) => default,
        }
    }

    fn unwrap_or_else<F: FnOnce(E) -> T>(self, f: F) -> T {
        match self {
            Ok(value) => value,
            Err(error) => f(error),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        self.ok().unwrap_or_default()
    }

    fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
        match self {
            Ok(_) => other,
            Err(error) => Err(error),
        }
    }

    fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, f: F) -> Result<U, E> {
        match self {
            Ok(value) => f(value),
            Err(error) => Err(error),
        }
    }

    fn or<U>(self, other: Result<T, U>) -> Result<T, U> {
        match self {
            Ok(value) => Ok(value),
            Err(_) => other,
        }
    }

    fn or_else<U, F: FnOnce(E) -> Result<T, U>>(self, f: F) -> Result<T, U> {
        match self {
            Ok(value) => Ok(value),
            Err(error) => f(error),
        }
    }
}

#[library(extend)]
impl<'a, T, E> ResultRefs for Result<&'a T, E> {
    fn copied(self) -> Result<T, E> {
        self.map(|value| *value)
    }

    fn cloned(self) -> Result<T, E>
    where
        T: Clone,
    {
        self.map(|value| value.clone())
    }
}

#[library(extend)]
impl<T, E> ResultResults for Result<Result<T, E>, E> {
    fn flatten(self) -> Result<T, E> {
        self.and_then(|inner| inner)
    }
}

#[library(extend)]
impl<T, E> ResultOptions for Result<Option<T>, E> {
    fn transpose(self) -> Option<Result<T, E>> {
        match self {
            Ok(Some(value)) => Some(Ok(value)),
            Ok(None) => None,
            Err(error) => Some(Err(error)),
        }
    }
}
