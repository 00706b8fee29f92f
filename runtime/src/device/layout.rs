//! Tells the compiler of the types whose layouts matter. Only code for a GPU calls these.

/// Stands for `T` in a marker. Its debug information has the layout.
#[inline]
#[allow(clippy::extra_unused_type_parameters)]
fn named<T>() {}

macro_rules! describe {
    ($ty:ty, $role:literal $(, $($operand:tt)*)?) => {
        #[allow(clippy::pointers_in_nomem_asm_block)]
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            std::arch::asm!(
                concat!("/*chevrons type ", $role, " {0}*/"),
                sym named::<$ty>,
                $($($operand)*,)?
                options(nomem, nostack, preserves_flags)
            );
        }
    };
}

/// The type of a parameter.
#[inline(always)]
pub(crate) fn value<T>(name: &'static str) {
    describe!(T, "value {1} {2}", in(reg) name.as_ptr(), in(reg) name.len());
}

/// The elements of a parameter.
#[inline(always)]
pub(crate) fn buffer<T>(name: &'static str) {
    describe!(T, "buffer {1} {2}", in(reg) name.as_ptr(), in(reg) name.len());
}

/// The elements of the `SliceMut` that starts at the C++ parameter `at`.
#[inline(always)]
pub(crate) fn view<T>(at: usize) {
    describe!(T, "view {1}", in(reg) at);
}

/// The value of a `#[device]` static.
#[inline(always)]
pub(crate) fn variable<T, V>(variable: &V) {
    describe!(T, "variable {1}", in(reg) std::ptr::from_ref(variable));
}

/// The elements of shared memory, or of a view of vectors.
#[inline(always)]
pub(crate) fn element<T>() {
    describe!(T, "element");
}

/// What any bytes are viewed as.
#[inline(always)]
pub(crate) fn from_bytes<T>() {
    describe!(T, "bytes");
}
