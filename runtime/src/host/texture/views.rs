//! Images as kernels see them.

use super::instructions::{self, three};
use super::{Filterable, Handle, Texel, filter};
use crate::SliceMut;
use crate::backend::cpu::check;
use crate::device::marker::{self, on_device};
use crate::host::variable::Storage;
use std::marker::PhantomData;
use std::mem::transmute_copy;

/// An [`Image`](crate::Image) that a kernel reads through its [`Sampler`](crate::Sampler): CUDA's
/// texture object.
///
/// A kernel takes it as `&Texture<T, D>`, for which a launch passes `&image`. It can also be a
/// `#[device] static`, which is [bound](Self::bind) to an image.
///
/// ```
/// use chevrons::prelude::*;
/// use chevrons::{Image, Sampler, Texture};
///
/// #[kernel]
/// fn stretch(ramp: &Texture<u8, 1>, out: SliceMut<f32>) {
///     let i = thread_idx().x;
///     out[i] = ramp.sample([0.5 + i as f32 / 2.0]);
/// }
///
/// let (mut ramp, mut out) = (Image::from_slice([2], &[0, 255])?, Buffer::zeroed(3)?);
/// ramp.set_sampler(Sampler::linear())?;
/// launch!(stretch<<<1, 3>>>(&ramp, &mut out))?;
/// let [dark, grey, light] = out.to_vec()?[..] else { unreachable!() };
/// assert!(dark == 0.0 && (grey - 0.5).abs() < 1e-4 && light == 1.0);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// # Accuracy
///
/// The CPU rounds each coordinate to the nearest 1/256 of a texel, and a blend of `u8`, `u16` or `i16` to 16
/// bits. CUDA documents neither a GPU's rounding nor its arithmetic, so these may differ between devices:
///
/// - Linear filtering, by `D`/128 of the range of the blended texels and the rounding to their type. That allows
///   for a step in each coordinate, and for rounded weights.
/// - Which texel is chosen for a normalised coordinate within rounding error of a boundary.
/// - Which is chosen for a NaN coordinate, or an infinite one that wraps or mirrors. The CPU takes it as zero.
/// - Whether an infinite, NaN or subnormal texel affects a blend beside it.
#[repr(transparent)]
pub struct Texture<T, const D: usize>(pub(super) Storage<Handle>, pub(super) PhantomData<T>);

/// An [`Image`](crate::Image) whose texels a kernel reads and writes: CUDA's surface object.
///
/// A kernel takes it as `&Surface<T, D>`, for which a launch passes `&mut image`. It can also be a
/// `#[device] static`, which is [bound](Self::bind) to an image.
///
/// ```
/// use chevrons::prelude::*;
/// use chevrons::{Image, Surface, Texel};
///
/// #[kernel]
/// fn swap_channels<T: Element>(image: &Surface<[T; 2], 2>)
/// where
///     [T; 2]: Texel,
/// {
///     let at = [thread_idx().x, thread_idx().y];
///     let [a, b] = image.read(at);
///     image.write(at, [b, a]);
/// }
///
/// let mut image = Image::from_slice([1, 2], &[[1i16, 2], [3, 4]])?;
/// launch!(swap_channels<<<1, (1, 2)>>>(&mut image))?;
/// assert_eq!(image.to_vec()?, [[2, 1], [4, 3]]);
/// # Ok::<(), chevrons::Error>(())
/// ```
///
/// A surface of one dimension has at most 32,768 texels. In a `#[kernel(unchecked)]`, a GPU does not check its
/// indices. The checked device reports threads that race on a texel.
#[repr(transparent)]
pub struct Surface<T, const D: usize>(pub(super) Storage<Handle>, pub(super) PhantomData<T>);

/// The numbers for the axes that an image has.
#[inline(always)]
fn leading<const D: usize>(all: [usize; 3]) -> [usize; D] {
    *all.first_chunk().expect("an image has at most three axes")
}

macro_rules! common_methods {
    ($($name:ident)*) => {$(
        impl<T: Texel, const D: usize> $name<T, D> {
            #[inline]
            #[track_caller]
            fn handle(&self) -> &Handle {
                self.0.given_or_in_kernel()
            }

            /// In a kernel, the number of texels along each axis.
            #[inline]
            #[track_caller]
            pub fn size(&self) -> [usize; D] {
                leading(self.handle().size)
            }
        }
    )*};
}
common_methods!(Texture Surface);

impl<T: Texel, const D: usize> Texture<T, D> {
    /// In a kernel, the texel that `at` falls in, as it is stored. The sampler's coordinates and
    /// address modes apply, but not its filtering.
    /// It is CUDA's `tex2D` with `cudaReadModeElementType`.
    #[inline]
    #[track_caller]
    pub fn fetch(&self, at: [f32; D]) -> T {
        if on_device() {
            return instructions::fetch(self.handle().unfiltered, at);
        }
        // SAFETY: on the CPU, this is a handle of such an image, which the launch only reads.
        unsafe { filter::View::new(self.handle()) }.fetch(at)
    }

    /// In a kernel, the filtered value at `at`, with an `f32` for each channel. Unsigned integers
    /// are normalised to the range from 0 to 1, and signed ones to that from -1 to 1.
    /// The least signed value is -1 too. It is CUDA's `tex2D` with `cudaReadModeNormalizedFloat`.
    #[inline]
    #[track_caller]
    pub fn sample(&self, at: [f32; D]) -> T::Sample
    where
        T: Filterable,
    {
        let channels = match on_device() {
            true => instructions::sample(self.handle().filtered, at),
            // SAFETY: as in `fetch`.
            false => unsafe { filter::View::<T>::new(self.handle()) }.sample(at),
        };
        // SAFETY: a sample is an `f32` for each of at most four channels.
        unsafe { transmute_copy(&channels) }
    }
}

impl<T: Texel, const D: usize> Surface<T, D> {
    /// The CPU checks even in an `unchecked` kernel. A loop over the axes would keep both arrays in
    /// memory on a GPU.
    #[inline]
    #[track_caller]
    fn check(&self, at: [usize; D]) {
        let ([width, height, depth], [x, y, z]) = (three(self.size()), three(at));
        if (x >= width) | (y >= height) | (z >= depth) {
            marker::bad_index();
            let size: [usize; D] = leading([width, height, depth]);
            let at: [usize; D] = leading([x, y, z]);
            panic!("surface index out of bounds: the size is {size:?} but the index is {at:?}");
        }
    }

    /// In a kernel, the texel at `at`, which counts texels and not bytes.
    ///
    /// The launch must not have written it, even in this thread: a GPU may give the old value, and
    /// the checked device reports a race.
    ///
    /// # Panics
    ///
    /// If that is out of bounds.
    #[inline]
    #[track_caller]
    pub fn read(&self, at: [usize; D]) -> T {
        self.check(at);
        if on_device() {
            return instructions::read(self.handle().surface, at);
        }
        let texel = self.texel(at);
        let value = texel.load(0);
        check::texel_read(texel.as_ptr());
        value
    }

    /// In a kernel, changes the texel at `at`.
    ///
    /// # Panics
    ///
    /// If that is out of bounds.
    #[inline]
    #[track_caller]
    pub fn write(&self, at: [usize; D], value: T) {
        self.check(at);
        if on_device() {
            marker::writes(self);
            return instructions::write(self.handle().surface, at, value);
        }
        self.texel(at).store(0, value);
    }

    /// A view of one texel that has passed [`Self::check`], on the CPU.
    #[inline]
    #[track_caller]
    fn texel(&self, at: [usize; D]) -> SliceMut<'_, T> {
        let Handle { surface, size, .. } = *self.handle();
        let index = (0..D).rfold(0, |outer, axis| outer * size[axis] + at[axis]);
        let texels = std::ptr::with_exposed_provenance_mut::<T>(surface as usize);
        check::surface(texels, size, D);
        // SAFETY: the texel is in bounds, and only views reach the image during the launch.
        unsafe { SliceMut::from_raw(texels.add(index), 1) }
    }
}
