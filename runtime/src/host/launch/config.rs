//! What stands between a launch's chevrons.

use super::limits;
use crate::Stream;
use crate::backend::Shape;
use crate::base::seal::Seal;

/// A primitive integer of any type, as one dimension of a launch or as its shared bytes.
///
/// ```
/// use chevrons::{Dims, Integer};
///
/// fn square(side: impl Integer) -> impl Dims {
///     (side, side)
/// }
/// # square(16u8);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an integer",
    label = "expected an integer",
    note = "a launch is `kernel<<<grid, block, shared_bytes, &stream>>>(..)`; write `0` for no shared memory"
)]
pub trait Integer: Copy {
    #[doc(hidden)]
    const SEALED: Seal;

    #[doc(hidden)]
    fn widen(self) -> i128;
}

/// The size of a grid or block: an [`Integer`], or a tuple of two or three for `x`, `y` and `z`.
///
/// ```
/// fn blocks_for(width: usize, height: usize) -> impl chevrons::Dims {
///     (width.div_ceil(16), height.div_ceil(16))
/// }
/// # blocks_for(640, 480);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the size of a grid or block",
    label = "expected an integer, or a tuple of two or three"
)]
pub trait Dims: Copy {
    #[doc(hidden)]
    const SEALED: Seal;

    #[doc(hidden)]
    fn extents(self) -> [i128; 3];
}

macro_rules! integers {
    ($($name:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Integer for $name {
            const SEALED: Seal = Seal;

            #[inline]
            fn widen(self) -> i128 {
                i128::try_from(self).unwrap_or(i128::MAX)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[diagnostic::do_not_recommend]
impl<X: Integer> Dims for X {
    const SEALED: Seal = Seal;

    #[inline]
    fn extents(self) -> [i128; 3] {
        [self.widen(), 1, 1]
    }
}

#[diagnostic::do_not_recommend]
impl<X: Integer, Y: Integer> Dims for (X, Y) {
    const SEALED: Seal = Seal;

    #[inline]
    fn extents(self) -> [i128; 3] {
        [self.0.widen(), self.1.widen(), 1]
    }
}

#[diagnostic::do_not_recommend]
impl<X: Integer, Y: Integer, Z: Integer> Dims for (X, Y, Z) {
    const SEALED: Seal = Seal;

    #[inline]
    fn extents(self) -> [i128; 3] {
        [self.0.widen(), self.1.widen(), self.2.widen()]
    }
}

/// A launch's shape and stream. The launch checks them.
#[derive(Clone, Copy)]
pub struct Config<'a> {
    pub(super) sizes: Sizes,
    pub(super) stream: Option<&'a Stream>,
    /// That of a launch `over` one. If its sizes are unusual, their grid is the extent as written.
    pub(super) extent: Option<[u64; 3]>,
}

/// Which of these it is gets worked out where the launch is written, since the sizes there are
/// mostly constants.
#[derive(Clone, Copy)]
pub(super) enum Sizes {
    /// [No size is unusual](limits::ordinary_threads), and a block has this many threads.
    Ordinary(Shape, u32),
    Unusual(Written),
}

/// The sizes as they were written.
#[derive(Clone, Copy)]
pub(super) struct Written {
    pub grid: [i128; 3],
    pub block: [i128; 3],
    pub shared_bytes: i128,
}

impl Written {
    /// The sizes, once they are known to be within the limits.
    #[inline(always)]
    pub fn narrow(&self) -> Shape {
        let narrow = |[x, y, z]: [i128; 3]| [x as u32, y as u32, z as u32];
        Shape {
            grid: narrow(self.grid),
            block: narrow(self.block),
            shared_bytes: self.shared_bytes as u32,
        }
    }
}

impl Sizes {
    #[inline]
    fn new(grid: [i128; 3], block: [i128; 3]) -> Sizes {
        let written = Written {
            grid,
            block,
            shared_bytes: 0,
        };
        match limits::ordinary_threads(&grid, &block) {
            Some(threads) => Sizes::Ordinary(written.narrow(), threads),
            None => Sizes::unusual(written),
        }
    }

    /// Inlined, its stores would be made for ordinary sizes too.
    #[cold]
    #[inline(never)]
    pub fn unusual(written: Written) -> Sizes {
        Sizes::Unusual(written)
    }

    #[inline]
    pub fn written(self) -> Written {
        let widen = |[x, y, z]: [u32; 3]| [x.into(), y.into(), z.into()];
        match self {
            Sizes::Ordinary(shape, _) => Written {
                grid: widen(shape.grid),
                block: widen(shape.block),
                shared_bytes: shape.shared_bytes.into(),
            },
            Sizes::Unusual(written) => written,
        }
    }

    #[inline]
    fn with_shared(mut self, bytes: i128) -> Sizes {
        if let (Sizes::Ordinary(shape, _), Ok(bytes)) = (&mut self, u32::try_from(bytes)) {
            shape.shared_bytes = bytes;
            return self;
        }
        Sizes::unusual(Written {
            shared_bytes: bytes,
            ..self.written()
        })
    }
}

impl<'a> Config<'a> {
    /// With no dynamic shared memory, on the thread's default stream.
    #[inline]
    pub fn new(grid: impl Dims, block: impl Dims) -> Config<'a> {
        Config {
            sizes: Sizes::new(grid.extents(), block.extents()),
            stream: None,
            extent: None,
        }
    }

    pub(crate) fn of_shape(shape: &Shape) -> Config<'a> {
        let dims = |[x, y, z]: [u32; 3]| (x, y, z);
        Config::new(dims(shape.grid), dims(shape.block)).shared(shape.shared_bytes)
    }

    /// Sets the bytes of dynamic shared memory.
    #[inline]
    pub fn shared(self, bytes: impl Integer) -> Config<'a> {
        let sizes = self.sizes.with_shared(bytes.widen());
        Config { sizes, ..self }
    }

    /// Sets the stream.
    #[inline]
    pub fn stream(self, stream: &'a Stream) -> Config<'a> {
        Config {
            stream: Some(stream),
            ..self
        }
    }

    /// The sizes, once they are known to be within the limits.
    pub(super) fn shape(&self) -> Shape {
        self.sizes.written().narrow()
    }
}
