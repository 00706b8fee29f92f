//! Functions that give back their argument, by way of a zero that no compiler knows.

use crate::zero;

pub fn scalar<T: Copy>(mut value: T) -> T {
    let at = &raw mut value;
    // SAFETY: it is a number, a `bool` or a `char`, and its bits do not change.
    unsafe {
        match size_of::<T>() {
            1 => *at.cast::<u8>() ^= zero() as u8,
            2 => *at.cast::<u16>() ^= zero() as u16,
            4 => *at.cast::<u32>() ^= zero() as u32,
            8 => *at.cast::<u64>() ^= zero() as u64,
            _ => *at.cast::<u128>() ^= (zero() as u128) << 64 | zero() as u128,
        }
    }
    value
}

pub fn place<T: ?Sized>(value: &T) -> &T {
    // SAFETY: it is the same pointer.
    unsafe { &*(&raw const *value).wrapping_byte_add(zero()) }
}

pub fn text(text: &str) -> &str {
    let (start, length) = (place(text).as_ptr(), scalar(text.len()));
    // SAFETY: they are the same bytes.
    unsafe { str::from_utf8_unchecked(core::slice::from_raw_parts(start, length)) }
}
