//! The methods of `Option`.

use super::iter::cursor::for_start;
use chevrons_macros::library;
use std::option;

#[library(extend)]
impl<T> Options for Option<T> {
    fn is_some(&self) -> bool {
        matches!(self, Some(_))
    }

    fn is_none(&self) -> bool {
        matches!(self, None)
    }

    fn is_some_and(self, f: impl FnOnce(T) -> bool) -> bool {
        matches!(self, Some(value) if f(value))
    }

    fn is_none_or(self, f: impl FnOnce(T) -> bool) -> bool {
        match self {
            Some(value) => f(value),
            None => true,
        }
    }

    fn as_ref(&self) -> Option<&T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }

    fn as_mut(&mut self) -> Option<&mut T> {
        match self {
            Some(value) => Some(value),
            None => None,
        }
    }

    fn iter(&self) -> option::Iter<'_, T> {
        for_start(self)
    }

    fn iter_mut(&mut self) -> option::IterMut<'_, T> {
        for_start(self)
    }

    fn expect(self, message: &str) -> T {
        let Some(value) = self else {
            panic!("{}", message)
        };
        value
    }

    fn unwrap(self) -> T {
        let Some(value) = self else {
            panic!("called `Option::unwrap()` on a `None` value")
        };
        value
    }

    fn unwrap_unchecked(self) -> T {
        match self {
            Some(value) => value,
            None => intrinsic!(unreachable() -> T),
        }
    }

    fn unwrap_or(self, default: T) -> T {
        match self {
            Some(value) => value,
            None => default,
        }
    }

    fn unwrap_or_else<F: FnOnce() -> T>(self, f: F) -> T {
        match self {
            Some(value) => value,
            None => f(),
        }
    }

    fn unwrap_or_default(self) -> T
    where
        T: Default,
    {
        match self {
            Some(value) => value,
            None => dispatch!(<T as Default>::default() -> T),
        }
    }

    fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Option<U> {
        match self {
            Some(value) => Some(f(value)),
            None => None,
        }
    }

    fn inspect<F: FnOnce(&T)>(self, f: F) -> Self {
        if let Some(value) = &self {
            f(value);
        }
        self
    }

    fn map_or<U, F: FnOnce(T) -> U>(self, default: U, f: F) -> U {
        match self {
            Some(value) => f(value),
            None => default,
        }
    }

    fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(self, default: D, f: F) -> U {
        match self {
            Some(value) => f(value),
            None => default(),
        }
    }

    fn ok_or<E>(self, error: E) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(error),
        }
    }

    fn ok_or_else<E, F: FnOnce() -> E>(self, f: F) -> Result<T, E> {
        match self {
            Some(value) => Ok(value),
            None => Err(f()),
        }
    }

    fn and<U>(self, other: Option<U>) -> Option<U> {
        match self {
            Some(_) => other,
            None => None,
        }
    }

    fn and_then<U, F: FnOnce(T) -> Option<U>>(self, f: F) -> Option<U> {
        match self {
            Some(value) => f(value),
            None => None,
        }
    }

    fn filter<P: FnOnce(&T) -> bool>(self, keep: P) -> Self {
        match &self {
            Some(value) if keep(value) => self,
            _ => None,
        }
    }

    fn or(self, other: Self) -> Self {
        match self {
            Some(_) => self,
            None => other,
        }
    }

    fn or_else<F: FnOnce() -> Self>(self, f: F) -> Self {
        match self {
            Some(_) => self,
            None => f(),
        }
    }

    fn xor(self, other: Self) -> Self {
        match self {
            None => other,
            Some(_) if other.is_none() => self,
            Some(_) => None,
        }
    }

    fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
        if let Some(a) = self
            && let Some(b) = other
        {
            Some((a, b))
        } else {
            None
        }
    }

    fn insert(&mut self, value: T) -> &mut T {
        *self = Some(value);
        self.as_mut().unwrap_unchecked()
    }

    fn get_or_insert(&mut self, value: T) -> &mut T {
        match self {
            Some(old) => old,
            None => self.insert(value),
        }
    }

    fn get_or_insert_with<F: FnOnce() -> T>(&mut self, f: F) -> &mut T {
        match self {
            Some(old) => old,
            None => self.insert(f()),
        }
    }

    fn take(&mut self) -> Self {
        let old = *self;
        *self = None;
        old
    }

    fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, wanted: P) -> Self {
        if let Some(value) = self
            && wanted(value)
        {
            self.take()
        } else {
            None
        }
    }

    fn replace(&mut self, value: T) -> Self {
        let old = *self;
        *self = Some(value);
        old
    }
}

#[library(extend)]
impl<'a, T> OptionRefs for Option<&'a T> {
    fn copied(self) -> Option<T> {
        match self {
            Some(value) => Some(*value),
            None => None,
        }
    }

    fn cloned(self) -> Option<T>
    where
        T: Clone,
    {
        match self {
            Some(value) => Some(value.clone()),
            None => None,
        }
    }
}

#[library(extend)]
impl<'a, T> OptionMuts for Option<&'a mut T> {
    fn copied(self) -> Option<T> {
        match self {
            Some(value) => Some(*value),
            None => None,
        }
    }

    fn cloned(self) -> Option<T>
    where
        T: Clone,
    {
        match self {
            Some(value) => Some((*value).clone()),
            None => None,
        }
    }
}

#[library(extend)]
impl<T> OptionOptions for Option<Option<T>> {
    fn flatten(self) -> Option<T> {
        match self {
            Some(inner) => inner,
            None => None,
        }
    }
}

#[library(extend)]
impl<T, E> OptionResults for Option<Result<T, E>> {
    fn transpose(self) -> Result<Option<T>, E> {
        match self {
            Some(Ok(value)) => Ok(Some(value)),
            Some(Err(error)) => Err(error),
            None => Ok(None),
        }
    }
}

#[library(extend)]
impl<A, B> OptionPairs for Option<(A, B)> {
    fn unzip(self) -> (Option<A>, Option<B>) {
        match self {
            Some((a, b)) => (Some(a), Some(b)),
            None => (None, None),
        }
    }
}
