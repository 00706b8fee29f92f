//! Variables in constant memory.

use super::Storage;
use std::ops::Deref;

/// A `#[device] static` that the host writes and kernels read: CUDA's `__constant__`.
///
/// Each device has one value, which all kernels see. In a kernel it dereferences to `T`, and
/// anywhere else that panics. The constants that one kernel uses can take 64 KiB in all.
/// For that, each is rounded up to 8 bytes or to the largest alignment among them.
///
/// ```
/// use chevrons::prelude::*;
///
/// #[device]
/// static WEIGHTS: Constant<[f32; 2]> = Constant::new([0.5, 0.5]);
///
/// #[kernel]
/// fn blend(x: &[f32], y: SliceMut<f32>) {
///     y[0] = WEIGHTS[0] * x[0] + WEIGHTS[1] * x[1];
/// }
///
/// let (x, mut y) = (Buffer::from_slice(&[4.0, 8.0])?, Buffer::zeroed(1)?);
/// WEIGHTS.write([0.75, 0.25])?;
/// launch!(blend<<<1, 1>>>(&x, &mut y))?;
/// assert_eq!(y.to_vec()?, [5.0]);
/// # Ok::<(), chevrons::Error>(())
/// ```
#[repr(transparent)]
pub struct Constant<T>(pub(super) Storage<T>);

impl<T> Deref for Constant<T> {
    type Target = T;

    #[inline]
    #[track_caller]
    fn deref(&self) -> &T {
        self.0.given_or_in_kernel()
    }
}
