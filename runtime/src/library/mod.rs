//! The part of `core` that device code can call, written in Rust for the translator.
//!
//! None of this runs on the CPU, which calls the real `core`. A method here is only a twin, which
//! the copy of a body finds through [`methods`]. `docs/architecture.md` explains the forms that
//! this code may use and users' code may not.
//!
//! A twin is never borrow-checked, so it may move a value out from behind a reference. Each twin
//! that it calls is instantiated in the user's crate, so the common ones call few others.

#![allow(missing_docs, reason = "`core` documents these items")]

mod compare;
mod control;
mod convert;
mod iter;
mod memory;
mod numbers;
mod operators;
mod option;
mod pointer;
mod range;
mod result;
mod slice;
mod types;

macro_rules! twin_traits {
    (core: $($($named:ident)::+ { $($name:ident)* })* ; types: $($($module:ident)::+ { $($of:ident)* })*) => {
        /// Everything that gives types their twins, for a copy to import without taking any name.
        pub mod methods {
            pub use super::numbers::methods::*;
            pub use crate::describe::{
                AnyType as _, DeepType as _, Indexable as _, OnlyIndex as _, OtherOperands as _,
                OtherReceiver as _, OuterType as _,
            };
            $(pub use super::$($named)::+::{$($name as _),*};)*
            $(pub use super::$($module)::+::{$($of as _),*};)*
        }

        /// The twins of `core`'s traits, under the same names, for paths such as `Default::default`.
        pub mod traits {
            // A copy imports each of these only if it may mean it.
            pub use super::operators::{
                Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div,
                DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign,
                Shr, ShrAssign, Sub, SubAssign,
            };
            pub use super::numbers::traits::*;
            $(pub use super::$($named)::+::{$($name),*};)*
        }
    };
}
twin_traits! {
    core:
    compare { PartialEq PartialOrd Ord }
    convert { Clone Default From Into AsRef AsMut }
    iter::consumers { Iterator DoubleEndedIterator ExactSizeIterator }
    iter::cursor { IntoIterator }
    iter::sum { Sum Product };
    types:
    compare { Orderings }
    control { ControlFlows }
    iter::adapters { Adapters }
    iter::peekable { Peekables }
    option { Options OptionRefs OptionMuts OptionOptions OptionResults OptionPairs }
    pointer { ConstPointers MutPointers ReadingPointers WritingPointers }
    range { Ranges RangesFrom RangesTo RangesInclusive RangesToInclusive }
    result { Results ResultRefs ResultResults ResultOptions }
    slice::access { Slices SliceRefs SliceMuts }
    slice::array { Arrays ArraySlices }
    slice::change { SliceChanges }
    slice::search { SliceSearches }
    slice::sort { SliceSorts UnstableSliceSorts UnstableArraySorts }
    slice::split { SliceSplits }
    slice::pieces { SlicePieces ExactChunks ExactChunksMut }
}

/// The twins of `core`'s free functions, as `module_function`, and what sugar expands to.
pub mod functions {
    pub use super::control::{try_branch, try_leave};
    pub use super::iter::cursor::for_start;
    pub use super::iter::sources::*;
    pub use super::numbers::functions::*;
    pub use super::slice::{access::*, array::*};
    pub use super::{compare::*, convert::*, memory::*, pointer::*};
}
