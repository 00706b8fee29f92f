//! Runs code before `main`, or when a shared library is loaded.
//!
//! The section is chosen here, when this crate is compiled. A `cfg` inside the macro would be
//! checked in the user's crate, where a newer system's name is a warning that nothing can silence.

macro_rules! define {
    ($section:literal) => {
        /// Has the loader evaluate an expression, which may allocate but must not panic.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! __at_start_up {
            ($action:expr) => {
                const _: () = {
                    extern "C" fn __start() {
                        $action
                    }

                    #[used]
                    #[unsafe(link_section = $section)]
                    static __START: extern "C" fn() = __start;
                };
            };
        }
        pub use __at_start_up as at_start_up;
    };
}

#[cfg(windows)]
define!(".CRT$XCU");
#[cfg(target_vendor = "apple")]
define!("__DATA,__mod_init_func,mod_init_funcs");
#[cfg(not(any(windows, target_vendor = "apple")))]
define!(".init_array");

/// Has the loader call an `extern "C"` function, which may be generic, if the code around this is
/// compiled. The function may allocate, but must not panic. On other systems this does nothing.
macro_rules! call_at_start_up {
    ($function:path) => {
        #[cfg(any(target_os = "linux", target_os = "freebsd"))]
        call_at_start_up!($function, ".init_array,\"aw\"");
        #[cfg(windows)]
        call_at_start_up!($function, ".CRT$XCU,\"dr\"");
        #[cfg(target_vendor = "apple")]
        call_at_start_up!($function, "__DATA,__mod_init_func,mod_init_funcs");
    };
    ($function:path, $section:literal) => {
        // In Intel syntax the assembler takes the `$` of a COFF section for an operator.
        #[cfg(all(not(miri), target_arch = "x86_64"))]
        call_at_start_up!($function, $section, [att_syntax]);
        #[cfg(all(not(miri), target_arch = "aarch64"))]
        call_at_start_up!($function, $section, []);
    };
    ($function:path, $section:literal, [$($syntax:ident)?]) => {
        // SAFETY: this emits no instruction.
        unsafe {
            std::arch::asm!(
                concat!(".pushsection ", $section),
                ".p2align 3",
                ".quad {function}",
                ".popsection",
                function = sym $function,
                options(nomem, nostack, preserves_flags, $($syntax)?),
            );
        }
    };
}
pub(crate) use call_at_start_up;
