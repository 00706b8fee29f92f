//! The traits that make one value from another, or from nothing.

use chevrons_macros::library;
use std::{clone, convert, default};

#[library(extend)]
impl<T: clone::Clone> Clone for T {
    fn clone(&self) -> T {
        dispatch!(<T as clone::Clone>::clone(self) -> T)
    }
}

#[library(extend)]
impl<T: default::Default> Default for T {
    fn default() -> T {
        dispatch!(<T as default::Default>::default() -> T)
    }
}

#[library(extend)]
impl<T: convert::From<S>, S> From for T {
    fn from(value: S) -> T {
        dispatch!(<T as convert::From<S>>::from(value) -> T)
    }
}

#[library(extend)]
impl<S: convert::Into<T>, T> Into for S {
    fn into(self) -> T {
        dispatch!(<S as convert::Into<T>>::into(self) -> T)
    }
}

#[library(extend)]
impl<A: convert::AsRef<T> + ?Sized, T: ?Sized> AsRef for A {
    fn as_ref(&self) -> &T {
        dispatch!(<A as convert::AsRef<T>>::as_ref(self) -> &T)
    }
}

#[library(extend)]
impl<A: convert::AsMut<T> + ?Sized, T: ?Sized> AsMut for A {
    fn as_mut(&mut self) -> &mut T {
        dispatch!(<A as convert::AsMut<T>>::as_mut(self) -> &mut T)
    }
}

#[library(twin)]
pub fn convert_identity<T>(value: T) -> T {
    value
}
