//! Makes it defined to read bytes that Rust has left unset.

/// For all the compiler knows, this writes to all memory that `start` leads to. It does nothing.
#[inline(always)]
pub(crate) fn freeze<T>(start: *const T) {
    // SAFETY: it is a comment.
    unsafe { std::arch::asm!("/* {} */", in(reg) start, options(nostack, preserves_flags)) };
}
