//! The structs and enums of `core` that device code sees the inside of.

use chevrons_macros::library;
use std::cmp::Ordering;
use std::convert::Infallible;
use std::marker::PhantomData;

#[library(remote)]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Ord)]
enum Option<T> {
    None,
    Some(T),
}

#[library(remote)]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord)]
enum Result<T, E> {
    Ok(T),
    Err(E),
}

#[library(remote)]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord)]
#[repr(i8)]
enum Ordering {
    Less = -1,
    Equal,
    Greater,
}

#[library(remote)]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord)]
enum Infallible {}

#[library(remote)]
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
struct PhantomData<T: ?Sized>;

// SAFETY: it has no bytes.
unsafe impl<T: ?Sized> crate::Storable for PhantomData<T> where Self: crate::Value {}

// SAFETY: it has no bytes.
unsafe impl<T: ?Sized> crate::Element for PhantomData<T>
where
    Self: crate::Value,
{
    const ZERO_IS_VALID: bool = true;
}
