//! The types that buffers hold.

/// A type that has the same bytes on the host and on a device.
///
/// # Safety
///
/// The type must hold no reference and no view.
pub unsafe trait Storable: Copy + Send + Sync + 'static {}

/// A type that kernels can write to buffers and shared memory.
///
/// # Safety
///
/// Any mix of valid field values must be valid.
pub unsafe trait Element: Storable {
    #[doc(hidden)]
    const ZERO_IS_VALID: bool;
}

macro_rules! primitives {
    ($($name:ty)*) => {$(
        // SAFETY: a primitive is a plain value.
        unsafe impl Storable for $name {}
        // SAFETY: a primitive has no fields.
        unsafe impl Element for $name {
            const ZERO_IS_VALID: bool = true;
        }
    )*};
}

primitives!(bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);
