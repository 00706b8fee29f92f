//! What a launch accepts for a kernel's `&Texture` and `&Surface` parameters.

use super::{Handle, Image, Surface, Texel, Texture};
use crate::device::cursor::Cursor;
use crate::host::memory::Use;
use crate::host::variable::Storage;
use crate::{BufferUse, Result};
use std::rc::Rc;
use std::sync::Arc;

/// A [`Texture`] or a [`Surface`].
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take a reference to `{Self}`",
    label = "not a `Texture` or a `Surface` of a `Texel`",
    note = "a texel has 1, 2 or 4 channels, each an integer of up to 32 bits, an `f16` or an `f32`",
    note = "pass any other type by value"
)]
pub trait ImageView {}

impl<T: Texel, const D: usize> ImageView for Texture<T, D> {}
impl<T: Texel, const D: usize> ImageView for Surface<T, D> {}

/// The next parameter. A GPU has only the handle that it starts with.
///
/// # Safety
///
/// It came from an `ImageArg<V>`, and lasts as long as the result, as its image does.
#[inline(always)]
pub unsafe fn image<'a, V: ImageView>(cursor: &mut Cursor) -> &'a V {
    // SAFETY: on a GPU a kernel's methods read nothing else of it.
    unsafe { &*cursor.place::<Handle>().cast() }
}

/// An image argument, packed. It has the layout of a `Texture` or `Surface` that is not a static.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawView {
    handle: Handle,
    registration: usize,
}

const _: () = assert!(size_of::<RawView>() == size_of::<Storage<Handle>>());

impl RawView {
    #[inline(always)]
    fn new(handle: Handle) -> RawView {
        let registration = 0;
        RawView {
            handle,
            registration,
        }
    }
}

impl<T, const D: usize> Image<T, D> {
    /// Lets `launch!` reborrow a `&mut Image`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __argument(&mut self) -> &mut Self {
        self
    }
}

/// A launch argument for a `&V` parameter: `&image` for a [`Texture`], and `&mut image` for a
/// [`Surface`].
///
/// # Safety
///
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel as a `&{V}`",
    label = "expected a reference to an `Image` of the same texel type and dimensions",
    note = "pass `&image` for a `Texture`, and `&mut image` for a `Surface`"
)]
pub unsafe trait ImageArg<V> {
    #[doc(hidden)]
    fn view(&self) -> Result<(RawView, Use<'_>)>;
}

macro_rules! image_arguments {
    ($view:ident, $writes:literal, $($argument:ty),*) => {$(
        // SAFETY: `self` borrows the image, and exclusively if it is written.
        #[diagnostic::do_not_recommend]
        unsafe impl<T, const D: usize> ImageArg<$view<T, D>> for $argument {
            #[inline]
            fn view(&self) -> Result<(RawView, Use<'_>)> {
                let image = &self.untyped;
                if $writes {
                    image.check_surface()?;
                }
                Ok((RawView::new(image.handle), Use::new(&image.allocation, $writes)))
            }
        }
    )*};
}
image_arguments!(
    Texture, false, &Image<T, D>, &&Image<T, D>, &mut Image<T, D>, &&mut Image<T, D>,
    &Box<Image<T, D>>, &Rc<Image<T, D>>, &Arc<Image<T, D>>
);
image_arguments!(
    Surface, true, &mut Image<T, D>, &mut &mut Image<T, D>, &mut Box<Image<T, D>>
);

impl<'a, T, const D: usize> From<&'a Image<T, D>> for BufferUse<'a> {
    fn from(image: &'a Image<T, D>) -> Self {
        let image = &image.untyped;
        BufferUse::image::<Texture<T, D>>(
            RawView::new(image.handle),
            Use::new(&image.allocation, false),
        )
    }
}

/// Fails if the image cannot be a [`Surface`].
impl<'a, T, const D: usize> TryFrom<&'a mut Image<T, D>> for BufferUse<'a> {
    type Error = crate::Error;

    fn try_from(image: &'a mut Image<T, D>) -> Result<Self> {
        let image = &image.untyped;
        image.check_surface()?;
        let used = Use::new(&image.allocation, true);
        Ok(BufferUse::image::<Surface<T, D>>(
            RawView::new(image.handle),
            used,
        ))
    }
}
