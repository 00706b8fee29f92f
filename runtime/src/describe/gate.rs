//! Keeps a type error in a body from being reported again in its copy.

use super::{Probe, any};
use std::marker::PhantomData;

/// The source of every probe and parameter in a copy.
///
/// A type error in a body would also be one in its copy, in other words. So the gate is opened
/// through a function that holds the body as written and returns an opaque [`Checked`]. If that
/// has an error, its hidden type becomes rustc's error type, which unlike `Checked` is `Send`.
/// The gate then has the error type too, and rustc says nothing about what comes through it.
#[derive(Clone, Copy)]
pub struct Gate;

pub struct Checked(PhantomData<*const ()>);

impl Checked {
    pub const NEW: Self = Self(PhantomData);
}

impl Gate {
    pub fn open(self) -> Self {
        self
    }

    pub fn probe<T: ?Sized>(self) -> Probe<T> {
        Probe::NEW
    }

    pub fn pass<T: ?Sized>(self, probe: Probe<T>) -> Probe<T> {
        probe
    }
}

pub struct Verdict<T>(pub T);

impl<T: Send> Verdict<T> {
    pub fn gate<Unknowable>(self) -> Unknowable {
        any()
    }
}

pub trait NoErrors: Sized {
    fn gate(self) -> Gate {
        Gate
    }
}

impl<T> NoErrors for Verdict<T> {}
