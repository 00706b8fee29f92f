//! The markers that a `ptx!` is on a GPU: one for each operand, one for the instructions, and one
//! for each output. The compiler follows their [`Link`]s, and puts them together again.
#![allow(missing_docs, reason = "only generated code sees these items")]

use super::Register;
use std::arch::asm;
use std::marker::PhantomData;
use std::mem::transmute_copy;

/// Stands for the operands so far.
#[derive(Clone, Copy)]
pub struct Link(u64);

/// Carries an output's type from its declaration to its result.
pub struct Output<T>(PhantomData<T>);

/// A marker that takes a link and a value, and gives the next link.
macro_rules! operand {
    ($word:literal, $link:expr, $value:expr) => {{
        let (Link(last), value) = ($link, $value);
        let next;
        // SAFETY: it is a comment.
        #[allow(asm_sub_register, clippy::pointers_in_nomem_asm_block)]
        unsafe {
            asm!(
                concat!("/*chevrons ptx ", $word, " {} {} {}*/"),
                lateout(reg) next, in(reg) last, in(reg) value,
                options(pure, nomem, nostack)
            )
        };
        Link(next)
    }};
}

/// The type by which the compiler picks a kind of register.
pub trait Class: Copy {
    fn input(self, link: Link) -> Link;
    fn output(link: Link) -> Link;
    fn both(self, link: Link) -> Link;
    fn result<const OPERAND: usize>(link: Link) -> Self;
}

/// A class that is one register.
pub trait Single: Class {
    /// Its position among the compiler's types.
    const TYPE: u8;
}

/// A marker for all the registers of an array, which is at an address.
macro_rules! array {
    ($word:literal, $link:expr, $address:expr $(, $operand:expr)?) => {{
        const { assert!(N > 0, "an operand of `ptx!` cannot be an empty array") };
        let next;
        // SAFETY: it is a comment.
        unsafe {
            asm!(
                concat!("/*chevrons ptx array ", $word, " {} {}", $(crate::device::marker::second!($operand, " {}"),)? " {} {} {}*/"),
                const C::TYPE, const N, $(const $operand,)? lateout(reg) next, in(reg) $link.0, in(reg) $address,
                options(nostack)
            )
        };
        Link(next)
    }};
}

impl<C: Single, const N: usize> Class for [C; N] {
    #[inline(always)]
    fn input(self, link: Link) -> Link {
        array!("in", link, self.as_ptr())
    }

    #[inline(always)]
    fn output(link: Link) -> Link {
        array!("out", link, std::ptr::null::<C>())
    }

    #[inline(always)]
    fn both(self, link: Link) -> Link {
        array!("inout", link, self.as_ptr())
    }

    #[inline(always)]
    fn result<const OPERAND: usize>(link: Link) -> Self {
        let mut results = std::mem::MaybeUninit::<Self>::uninit();
        array!("result", link, results.as_mut_ptr(), OPERAND);
        // SAFETY: the compiler has written them.
        unsafe { results.assume_init() }
    }
}

macro_rules! classes {
    ($($ty:ty, $kind:ident = $zero:expr;)*) => {$(
        impl Single for $ty {
            const TYPE: u8 = chevrons_compiler::ir::Type::$kind as u8;
        }

        impl Class for $ty {
            #[inline(always)]
            fn input(self, link: Link) -> Link {
                operand!("in", link, self)
            }

            #[inline(always)]
            fn output(link: Link) -> Link {
                operand!("out", link, $zero)
            }

            #[inline(always)]
            fn both(self, link: Link) -> Link {
                operand!("inout", link, self)
            }

            #[inline(always)]
            fn result<const OPERAND: usize>(link: Link) -> Self {
                let result;
                // SAFETY: it is a comment, and any bits are a value of the type.
                #[allow(asm_sub_register)]
                unsafe {
                    asm!(
                        "/*chevrons ptx result {} {} {}*/",
                        const OPERAND, lateout(reg) result, in(reg) link.0,
                        options(pure, nomem, nostack)
                    )
                };
                result
            }
        }
    )*};
}
classes! {
    u16, I16 = 0u16;
    u32, I32 = 0u32;
    u64, I64 = 0u64;
    f32, F32 = 0f32;
    f64, F64 = 0f64;
    *const u8, Ptr = std::ptr::null::<u8>();
}

/// A type that a `const` operand can have.
#[diagnostic::on_unimplemented(
    message = "a `const` operand is a number of up to 64 bits, and not a `{Self}`",
    label = "not an integer or a float"
)]
pub trait Immediate {
    fn constant(self, link: Link) -> Link;
}

macro_rules! immediates {
    ($($word:literal $wide:ident: $($ty:ident)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Immediate for $ty {
            #[inline(always)]
            fn constant(self, link: Link) -> Link {
                operand!($word, link, self as $wide)
            }
        }
    )*)*};
}
immediates! {
    "const" u64: u8 u16 u32 u64 usize;
    "signed_const" i64: i8 i16 i32 i64 isize;
    "const" f32: f32;
    "const" f64: f64;
}

pub const START: Link = Link(0);

#[inline(always)]
fn raw<T: Register>(value: T) -> T::Class {
    // SAFETY: they have the same size, and any bits are a value of either.
    unsafe { transmute_copy(&value) }
}

#[inline(always)]
pub fn input<T: Register>(link: Link, value: T) -> Link {
    raw(value).input(link)
}

#[inline(always)]
pub fn output<T: Register>(link: Link) -> (Link, Output<T>) {
    (T::Class::output(link), Output(PhantomData))
}

#[inline(always)]
pub fn both<T: Register>(link: Link, value: T) -> (Link, Output<T>) {
    (raw(value).both(link), Output(PhantomData))
}

#[inline(always)]
pub fn constant<T: Immediate>(link: Link, value: T) -> Link {
    value.constant(link)
}

/// The instructions. An operand in `template` is its index between two NULs.
#[inline(always)]
pub fn run<const PURE: bool, const MEMORY: bool, const ON_CPU: bool>(
    link: Link,
    template: &'static str,
    (file, line, column): (&'static str, u32, u32),
) -> Link {
    let next;
    macro_rules! marker {
        ($($option:ident),*) => {
            asm!(
                "/*chevrons ptx run {} {} {} {} {} {} {} {} {} {}*/",
                const MEMORY as u8, const ON_CPU as u8, lateout(reg) next, in(reg) link.0,
                in(reg) template.as_ptr(), in(reg) template.len(),
                in(reg) file.as_ptr(), in(reg) file.len(), in(reg) line, in(reg) column,
                options(nostack $(, $option)*)
            )
        };
    }
    // SAFETY: it is a comment.
    #[allow(asm_sub_register, clippy::pointers_in_nomem_asm_block)]
    unsafe {
        match (PURE, MEMORY) {
            (true, true) => marker!(pure, readonly),
            (true, false) => marker!(pure, nomem),
            (false, true) => marker!(),
            (false, false) => marker!(nomem),
        }
    };
    Link(next)
}

#[inline(always)]
pub fn result<T: Register, const OPERAND: usize>(link: Link, _: Output<T>) -> T {
    // SAFETY: as in `raw`.
    unsafe { transmute_copy(&T::Class::result::<OPERAND>(link)) }
}
