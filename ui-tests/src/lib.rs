//! What the cases need from another crate.

use std::ptr::NonNull;

/// A string that is kept for ever, behind a pointer that only the host can follow.
#[derive(Clone, Copy)]
pub struct Interned(NonNull<u8>);

// SAFETY: the string never changes.
unsafe impl Send for Interned {}
// SAFETY: as above.
unsafe impl Sync for Interned {}

impl Interned {
    /// `None` if the string is empty.
    pub fn new(text: &'static str) -> Option<Interned> {
        text.as_bytes().first().map(NonNull::from).map(Interned)
    }

    /// Its first byte.
    #[inline]
    pub fn first(self) -> u8 {
        // SAFETY: it came from a `'static` reference.
        unsafe { self.0.read() }
    }
}
