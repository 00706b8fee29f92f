//! How device code asks for what Rust has no words for.
//!
//! A marker is an `asm!` that is only a comment. It stands behind [`on_device`], so the CPU never
//! gets to it, and the compiler finds it in the LLVM IR of the nested build.

use chevrons_compiler::rustc::nested::PROBE;

/// Whether this code is being compiled for a GPU. An optimised build pays nothing for asking.
#[inline(always)]
pub fn on_device() -> bool {
    unsafe extern "C" {
        safe fn llabs(x: i64) -> i64;
    }
    llabs(PROBE) == 0
}

/// A row of the compiler's table of intrinsics, by its word. With `::<T>`, each operand and result
/// of the row's generic type is a `u64` from [`bits`].
macro_rules! intrinsic {
    (pure $($call:tt)*) => { $crate::device::marker::intrinsic!(@ [, pure, nomem] $($call)*) };
    ($word:literal $($call:tt)*) => { $crate::device::marker::intrinsic!(@ [] $word $($call)*) };
    (@ [$($option:tt)*] $word:literal $(::<$generic:ty>)? ($($operand:expr),*) $(-> $ty:ty)?) => {{
        $(let result: $ty;)?
        #[allow(asm_sub_register, unused_unsafe, clippy::pointers_in_nomem_asm_block)]
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            ::std::arch::asm!(
                concat!(
                    "/*chevrons ", $word,
                    $($crate::device::marker::second!($generic, " {} {}"),)?
                    " ;",
                    $($crate::device::marker::second!($ty, " {}"),)?
                    $($crate::device::marker::second!($operand, " {}"),)*
                    "*/"
                ),
                $(
                    const size_of::<$generic>(),
                    const matches!(<$generic as $crate::Element>::NUMBER, $crate::device::element::Number::Float) as u8,
                )?
                $(lateout(reg) $crate::device::marker::second!($ty, result),)?
                $(in(reg) $operand,)*
                options(nostack, preserves_flags $($option)*)
            )
        };
        $($crate::device::marker::second!($ty, result))?
    }};
}
pub(crate) use intrinsic;

/// A row that has more operands or results than the host has registers. After its first few operands
/// come arrays of 32-bit numbers, each with `in`, `out` or `inout`, its type and length, and its address.
macro_rules! arrays {
    ($word:literal($($operand:expr),*), $($way:tt[$ty:ty; $len:expr] $address:expr),*) => {{
        #[allow(asm_sub_register, unused_unsafe)]
        // SAFETY: it is a comment, and only the compiler gets to it.
        unsafe {
            ::std::arch::asm!(
                concat!(
                    "/*chevrons arrays ", $word, $(" ", stringify!($way), " {} {}",)* " ;",
                    $($crate::device::marker::second!($operand, " {}"),)*
                    $($crate::device::marker::second!($address, " {}"),)*
                    "*/"
                ),
                $(
                    const matches!(<$ty as $crate::Element>::NUMBER, $crate::device::element::Number::Float) as u8,
                    const $len,
                )*
                $(in(reg) $operand,)*
                $(in(reg) $address,)*
                options(nostack, preserves_flags)
            )
        }
    }};
}
pub(crate) use arrays;

/// Lets a repetition repeat something that does not mention its variable.
macro_rules! second {
    ($first:tt, $second:tt) => {
        $second
    };
}
pub(crate) use second;

/// Evaluates the block with the unsigned integer that is as large as `$ty`, of up to 8 bytes.
macro_rules! with_word {
    ($ty:ty, $word:ident $body:block) => {
        match size_of::<$ty>() {
            1 => {
                type $word = u8;
                $body
            }
            2 => {
                type $word = u16;
                $body
            }
            4 => {
                type $word = u32;
                $body
            }
            _ => {
                type $word = u64;
                $body
            }
        }
    };
}

/// The bits of a number.
///
/// # Safety
///
/// `T` is a primitive number or a 16-bit float, of at most 8 bytes.
#[inline(always)]
#[allow(clippy::useless_conversion, reason = "one of the words is a `u64`")]
pub(crate) unsafe fn bits<T>(value: T) -> u64 {
    // SAFETY: it has the word's size, and no padding.
    with_word!(T, Word { unsafe { (&raw const value).cast::<Word>().read() }.into() })
}

/// The number with these low bits.
///
/// # Safety
///
/// That of [`bits`].
#[inline(always)]
pub(crate) unsafe fn from_bits<T>(bits: u64) -> T {
    // SAFETY: it has the word's size, and any bits are valid.
    with_word!(T, Word { unsafe { std::ptr::from_ref(&(bits as Word)).cast::<T>().read() } })
}

/// Notes that the kernel uses a variable, and says whether the compiler can tell which static it is.
#[inline(always)]
pub(crate) fn variable<const WRITTEN: u8, V>(variable: &V) -> bool {
    let is_known: u32;
    #[allow(asm_sub_register, clippy::pointers_in_nomem_asm_block)]
    // SAFETY: it is a comment, and only the compiler gets to it.
    unsafe {
        std::arch::asm!(
            "/*chevrons variable {} ; {} {}*/",
            const WRITTEN,
            lateout(reg) is_known,
            in(reg) std::ptr::from_ref(variable),
            options(nomem, nostack, preserves_flags)
        );
    }
    is_known != 0
}

/// Notes that the kernel may write through a variable.
#[inline(always)]
pub(crate) fn writes<V>(written: &V) {
    variable::<1, V>(written);
}

/// Asks for the loop whose body this starts to be unrolled `count` times, or fully for zero.
#[inline(always)]
pub fn unroll(count: usize) {
    if on_device() {
        intrinsic!(@ [, nomem] "unroll"(count as u32));
    }
}

/// Says that the panic which follows is that of a check that an `unchecked` kernel does without.
#[inline(always)]
pub(crate) fn bad_index() {
    if on_device() {
        intrinsic!(@ [, nomem] "bad_index"());
    }
}

/// The same offset of an element in a view. LLVM would otherwise add each term of a sum to the address by itself, in 64 bits.
#[inline(always)]
pub(crate) fn view_offset(offset: usize) -> usize {
    match on_device() {
        true => intrinsic!(pure "view_offset"(offset) -> usize),
        false => offset,
    }
}
