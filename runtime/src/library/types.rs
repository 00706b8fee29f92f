//! The structs and enums of `core` that device code sees the inside of.

use crate::describe::{Outline, Recorder, type_ref};
use chevrons_codegen::facts::{RecordKind, Variant};
use chevrons_macros::library;
use std::array::TryFromSliceError;
use std::cmp::Ordering;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::ops::ControlFlow;

pub fn is<A, B>() -> bool {
    type_ref::<A>().id == type_ref::<B>().id
}

/// Every other type's name has a path or punctuation in it.
pub fn is_primitive<T>() -> bool {
    type_ref::<T>().name.chars().all(char::is_alphanumeric)
}

#[library(remote)]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Ord)]
enum Option<T> {
    None,
    Some(T),
}

// Only generic code builds a `TryFromSliceError`, and that cannot describe it.
#[library(remote(|cx| TryFromSliceError::outline(cx)))]
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Ord)]
enum Result<T, E> {
    Ok(T),
    Err(E),
}

impl Outline for TryFromSliceError {
    fn outline(cx: &mut Recorder) {
        cx.record::<Self>(RecordKind::Struct, &["Clone", "Copy", "Debug"], || {
            let fields = vec![("0", type_ref::<()>(), 0)];
            vec![Variant {
                name: "TryFromSliceError",
                discriminant: 0,
                fields,
            }]
        });
    }
}

#[library(remote)]
#[derive(Clone, Copy, Debug, PartialEq)]
enum ControlFlow<B, C> {
    Continue(C),
    Break(B),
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
