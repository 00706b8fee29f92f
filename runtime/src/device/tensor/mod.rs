//! Tensor cores, and the tiles in shared memory that feed them.
//!
//! | To | Use |
//! |---|---|
//! | keep a matrix in shared memory | [`tile!`], which gives a [`TileMut`] to fill and, after a barrier, `view` |
//! | multiply in a warp | [`MatrixA`], [`MatrixB`] and [`Accumulator`] |
//! | multiply in a warpgroup, on Hopper | [`warpgroup`](crate::warpgroup) |
//! | load tiles ahead of their use | [`ring!`], or on Hopper [`pipeline!`] and a [`TensorMap`] |
//! | store sums | [`Accumulator::store`], or on Hopper [`staging!`] |
//! | order copies by hand | [`copy`] and [`bulk`], which are `unsafe` |
//!
//! A kernel that uses any of these has blocks of whole warps, along `x` alone. The manual's page on
//! tensor cores builds a fast matrix product from this one, step by step.
//!
//! ```
//! use chevrons::{prelude::*, tensor::*};
//! use half::bf16;
//!
//! #[kernel]
//! fn multiply(a: View<bf16, 2>, b: View<bf16, 2>, c: ViewMut<f32, 2>) {
//!     let mut sums = Accumulator::<f32, 16, 16>::zero();
//!     sums.mma(&MatrixA::<_, 16, 16>::read(a.at([0, 0])), &MatrixB::read(b.at([0, 0])));
//!     sums.store(c, [0, 0]);
//! }
//!
//! if Device::current()?.supports(Feature::Mma) {
//!     let a = Buffer::from_slice(&[1.0, 2.0, 3.0, 4.0].map(bf16::from_f32))?;
//!     let (a, mut c) = (a.view([2, 2])?, Buffer::zeroed(4)?);
//!     launch!(multiply<<<1, 32>>>(a, a, c.view_mut([2, 2])?))?;
//!     assert_eq!(c.to_vec()?, [7.0, 10.0, 15.0, 22.0]);
//! }
//! # Ok::<(), chevrons::Error>(())
//! ```

mod accumulator;
pub mod bulk;
pub mod copy;
pub(super) mod fragment;
pub(crate) mod map;
pub(super) mod native;
pub(super) mod number;
mod pipeline;
pub(crate) mod place;
mod ring;
mod rows;
#[doc(hidden)]
pub mod site;
mod size;
mod stage;
mod staging;
mod store;
pub(super) mod tile;
mod window;

pub use crate::{mbarriers, pipeline, ring, staging, tile};
pub use accumulator::Accumulator;
pub use fragment::{MatrixA, MatrixB};
pub use map::{TensorMap, TensorMapMut, TensorWindow, TensorWindowMut};
pub use number::{Factor, FromSum, Half, Multiplies, Scalar, Sum, Tf32};
pub use pipeline::{Consumer, Full, Producer};
pub use ring::{Prefetch, Ring};
pub use rows::Rows;
pub use size::{FragmentSize, Size};
pub use stage::{Multicast, Stage, TensorWindows, Windows};
pub use staging::Staging;
pub use tile::{Left, Right, Tile, TileMut, Transposed};
pub use window::Window;
