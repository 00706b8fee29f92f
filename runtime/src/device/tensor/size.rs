//! The sizes that a fragment can have. Stable Rust cannot divide a constant parameter in a type.

/// Names a number of rows or columns, for the bound `Size<N>: FragmentSize`.
pub struct Size<const N: usize>;

/// Holds of a multiple of 16 from 16 to 256. Code that is generic over a fragment's size needs it.
///
/// Where there is just one such bound, rustc takes any size that it does not yet know for that one. Write
/// the others out there, as in `sums.mma::<_, _, 64>(&a, &b)`.
#[diagnostic::on_unimplemented(
    message = "a fragment cannot have a side of `{Self}`",
    label = "not a multiple of 16 from 16 to 256",
    note = "for a constant parameter `N`, add the bound `Size<N>: FragmentSize`"
)]
pub trait FragmentSize: sealed::Sealed {}

pub(super) mod sealed {
    pub trait Sealed {
        /// One for each sixteen.
        type Each<T: Copy>: Copy;
    }
}

/// One `T` for each block of 16 by 16, row by row.
pub(super) type Blocks<T, const ROWS: usize, const COLUMNS: usize> = Each<Each<T, COLUMNS>, ROWS>;
pub(super) type Each<T, const N: usize> = <Size<N> as sealed::Sealed>::Each<T>;

macro_rules! sizes {
    ($($size:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl FragmentSize for Size<$size> {}

        impl sealed::Sealed for Size<$size> {
            type Each<T: Copy> = [T; $size / 16];
        }
    )*};
}
sizes!(16 32 48 64 80 96 112 128 144 160 176 192 208 224 240 256);
