//! Launches with a thread for each position of an extent.
#![allow(missing_docs, reason = "only generated code sees the traits")]

use super::config::{Sizes, Written};
use super::{Config, Dims, cannot_launch, limits};
use crate::backend::Shape;
use crate::host::kernel::{Handled, note_over};
use crate::{Error, ErrorKind, Kernel, Result, Stream};

/// The extent of a launch, from [`over`].
#[derive(Clone, Copy, Debug)]
pub struct Over([i128; 3]);

/// Between a launch's chevrons, runs the kernel once for each position of an extent:
/// `<<<over(n)>>>`, `<<<over((w, h))>>>` or `<<<over((w, h, d)), &stream>>>`.
///
/// A thread's position is its [`global_idx`](crate::global_idx), and the extent is
/// [`global_dim`](crate::global_dim). The runtime chooses the blocks, differently for each device.
/// So a kernel that has barriers, warp calls or shared memory is refused, and so is one that asks for
/// `thread_idx`, `block_idx`, `block_dim`, `grid_dim` or `lane_id`.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[kernel]
/// fn saxpy(a: f32, x: &f32, y: &mut f32) {
///     *y += a * x;
/// }
///
/// let (x, mut y) = (Buffer::from_slice(&[1.0; 1000])?, Buffer::from_slice(&[2.0; 1000])?);
/// launch!(saxpy<<<over(1000)>>>(2.0, x.each(), y.each_mut()))?;
/// assert_eq!(y.to_vec()?, [4.0; 1000]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[inline]
pub fn over(extent: impl Dims) -> Over {
    Over(extent.extents())
}

impl<'a> Config<'a> {
    #[inline]
    pub(super) fn over(Over(written): Over, stream: Option<&'a Stream>) -> Config<'a> {
        let extent = written.map(|length| length.clamp(0, u64::MAX.into()) as u64);
        let shape = (!extent.contains(&0)).then(|| chevrons_compiler::over::shape(extent));
        let sizes = match shape {
            Some(Some((grid, block))) => {
                let shared_bytes = 0;
                let shape = Shape {
                    grid,
                    block,
                    shared_bytes,
                };
                Sizes::Ordinary(shape, block[0] * block[1] * block[2])
            }
            _ => Sizes::unusual(Written {
                grid: match shape.is_none() && written.iter().all(|&length| length >= 0) {
                    true => [0; 3],
                    false => written,
                },
                block: [1; 3],
                shared_bytes: 0,
            }),
        };
        Config {
            sizes,
            stream,
            extent: Some(extent),
        }
    }

    /// Fails unless there is a position for each of an argument's items, which are `what`.
    #[inline]
    pub(super) fn check_items(
        &self,
        kernel: &Kernel,
        name: &str,
        (count, what): (u64, &str),
    ) -> Result<()> {
        let positions = |[x, y, z]: [u64; 3]| x.checked_mul(y)?.checked_mul(z);
        match self.extent.and_then(positions) == Some(count) {
            true => Ok(()),
            false => self
                .wrong_items(name, count, what)
                .map_err(|it| cannot_launch(kernel, it)),
        }
    }

    #[cold]
    fn wrong_items(&self, name: &str, count: u64, what: &str) -> Result<()> {
        let Some(extent) = self.extent else {
            let message = format!(
                "each thread gets its own part of argument `{name}`, so write `<<<over({count})>>>` \
                 in the place of a grid and a block"
            );
            return Err(Error::new(ErrorKind::InvalidLaunch, message));
        };
        limits::check_grid(self)?;
        let positions = extent
            .iter()
            .fold(1, |all: u64, &it| all.saturating_mul(it));
        if positions == count {
            return Ok(());
        }
        let message = format!(
            "argument `{name}` has {count} {what}, but the launch has {positions} positions: there \
             must be exactly one for each"
        );
        Err(Error::new(ErrorKind::InvalidArgument, message))
    }
}

/// What a launch's chevrons hold, before the kernel is known.
pub trait Chevrons<'a> {
    fn of<K: Handled>(self) -> Config<'a>;
}

impl<'a> Chevrons<'a> for Config<'a> {
    #[inline(always)]
    fn of<K: Handled>(self) -> Config<'a> {
        self
    }
}

pub struct OverConfig<'a>(Config<'a>);

impl<'a> Chevrons<'a> for OverConfig<'a> {
    #[inline(always)]
    fn of<K: Handled>(self) -> Config<'a> {
        note_over::<K>();
        self.0
    }
}

/// The only value between the chevrons.
#[diagnostic::on_unimplemented(
    message = "a launch needs a grid and a block, or `over`",
    label = "write `<<<grid, block>>>`, or `<<<over(n)>>>` for a thread for each of `n` items"
)]
pub trait Alone {
    fn alone<'a>(self) -> OverConfig<'a>;
}

#[diagnostic::do_not_recommend]
impl Alone for Over {
    #[inline]
    fn alone<'a>(self) -> OverConfig<'a> {
        OverConfig(Config::over(self, None))
    }
}

/// The first of two values between the chevrons. rustc prefers the inherent method where it applies.
pub struct First<T>(pub T);

impl First<Over> {
    #[inline]
    pub fn and(self, stream: &Stream) -> OverConfig<'_> {
        OverConfig(Config::over(self.0, Some(stream)))
    }
}

pub trait FirstIsGrid<Grid> {
    fn and<'a>(self, block: impl Dims) -> Config<'a>
    where
        Grid: Dims;
}

impl<Grid> FirstIsGrid<Grid> for First<Grid> {
    #[inline]
    fn and<'a>(self, block: impl Dims) -> Config<'a>
    where
        Grid: Dims,
    {
        Config::new(self.0, block)
    }
}
