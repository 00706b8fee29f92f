//! The part of Microsoft's C runtime that is linked into each program: its entry point, the
//! bounds of the tables of initialisers, and the description of thread-local storage.
//!
//! The linker sorts the sections `.CRT$..` by name, which puts each table between its bounds.
#![no_std]
#![allow(non_upper_case_globals)]

#[unsafe(link_section = ".CRT$XCA")]
static FIRST_INITIALISER: usize = 0;
#[unsafe(link_section = ".CRT$XCZ")]
static LAST_INITIALISER: usize = 0;

#[unsafe(link_section = ".CRT$XLA")]
static FIRST_THREAD_CALLBACK: extern "system" fn() = ignore_thread;
#[unsafe(link_section = ".CRT$XLZ")]
#[used]
static END_OF_THREAD_CALLBACKS: usize = 0;

extern "system" fn ignore_thread() {}

#[unsafe(link_section = ".tls")]
static mut THREAD_DATA_START: u8 = 0;
#[unsafe(link_section = ".tls$ZZZ")]
static mut THREAD_DATA_END: u8 = 0;

/// `IMAGE_TLS_DIRECTORY64`
#[repr(C)]
struct ThreadDirectory {
    start: *const u8,
    end: *const u8,
    index: *mut u32,
    callbacks: *const extern "system" fn(),
    zero_fill_and_flags: [u32; 2],
}

#[unsafe(no_mangle)]
static mut _tls_index: u32 = 0;

#[unsafe(no_mangle)]
static mut _tls_used: ThreadDirectory = ThreadDirectory {
    start: &raw const THREAD_DATA_START,
    end: &raw const THREAD_DATA_END,
    index: &raw mut _tls_index,
    callbacks: &raw const FIRST_THREAD_CALLBACK,
    zero_fill_and_flags: [0; 2],
};

/// Compiled code refers to these two, but never reads them.
#[unsafe(no_mangle)]
static _fltused: u32 = 0;
#[unsafe(export_name = "??_7type_info@@6B@")]
static TYPE_INFO_VTABLE: usize = 0;

unsafe extern "C" {
    safe fn _crt_atexit(handler: extern "C" fn()) -> i32;
    fn _initterm(first: *const usize, last: *const usize);
    fn main(count: i32, arguments: *const *const u8) -> i32;
    fn exit(status: i32) -> !;
}

#[unsafe(no_mangle)]
extern "C" fn atexit(handler: extern "C" fn()) -> i32 {
    _crt_atexit(handler)
}

#[unsafe(export_name = "mainCRTStartup")]
extern "C" fn start() -> ! {
    // SAFETY: the table holds functions and nulls, and on Windows `main` ignores its arguments.
    unsafe {
        _initterm(&FIRST_INITIALISER, &LAST_INITIALISER);
        exit(main(0, core::ptr::null()))
    }
}
