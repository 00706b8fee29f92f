//! Catches kernels' panics quietly.
//!
//! Only a panic hook learns where a panic happened, and only a hook can keep it from being
//! printed. Ours passes every panic outside a kernel to the hook that it replaced.

use super::{current, fibers};
use crate::backend::{Cause, Description, Failure};
use crate::base::error::warn;
use crate::base::sync::lock;
use std::any::Any;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

static INSTALLED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static RUNNING: Cell<Option<&'static Description>> = const { Cell::new(None) };
    /// The panics of the running thread: more than one if a destructor has panicked too. This has
    /// no destructor, so a launch can reach it from another thread-local's.
    static PANICS: Cell<ManuallyDrop<Vec<Cause>>> = const { Cell::new(ManuallyDrop::new(Vec::new())) };
}

/// Lives in our hook, and so notices when `set_hook` throws that away.
struct Sentinel;

impl Drop for Sentinel {
    fn drop(&mut self) {
        INSTALLED.store(false, Release);
    }
}

#[inline]
pub(super) fn install() {
    if !INSTALLED.load(Acquire) {
        install_now();
    }
}

#[cold]
fn install_now() {
    static INSTALLING: Mutex<()> = Mutex::new(());
    let _alone = lock(&INSTALLING);
    // The hook cannot be changed during a panic.
    if INSTALLED.load(Acquire) || std::thread::panicking() {
        return;
    }
    let (previous, sentinel) = (panic::take_hook(), Sentinel);
    panic::set_hook(Box::new(move |info| {
        let _ = &sentinel;
        match RUNNING.get() {
            Some(kernel) => note(kernel, info),
            None => previous(info),
        }
    }));
    INSTALLED.store(true, Release);
}

fn note(kernel: &'static Description, info: &PanicHookInfo<'_>) {
    let (mut panics, location) = (take_panics(), info.location().map(ToString::to_string));
    panics.push(cause(kernel, info.payload(), location));
    // `can_unwind` is not stable as a method.
    if cfg!(panic = "abort") || format!("{info:?}").contains("can_unwind: false") {
        // The process ends when the hook returns, so this is the only chance to tell.
        let at = current::position().whereabouts();
        for cause in panics {
            warn(Failure::Thread { kernel, at, cause });
        }
    } else {
        PANICS.set(ManuallyDrop::new(panics));
        fibers::begin_unwinding();
    }
}

fn take_panics() -> Vec<Cause> {
    ManuallyDrop::into_inner(PANICS.take())
}

/// Keeps the running thread's panics from the threads that run during `wait`.
pub(super) fn keeping_panics(wait: impl FnOnce() -> u32) {
    let own = take_panics();
    wait();
    drop(take_panics());
    PANICS.set(ManuallyDrop::new(own));
}

fn cause(kernel: &Description, payload: &dyn Any, location: Option<String>) -> Cause {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    Cause::Panic {
        message: text.unwrap_or("Box<dyn Any>").to_owned(),
        location: location.unwrap_or_else(|| kernel.location.to_string()),
    }
}

pub(super) struct Panic {
    payload: Box<dyn Any + Send>,
    /// `None` if the program has set our hook aside.
    noted: Option<Cause>,
}

impl Panic {
    pub fn into_cause(self, kernel: &Description) -> Cause {
        (self.noted).unwrap_or_else(|| cause(kernel, &*self.payload, None))
    }
}

/// The kernel that this host thread is running. A signal handler may ask.
pub(super) fn running() -> Option<&'static Description> {
    RUNNING.get()
}

/// Marks panics on this host thread as the kernel's, until it is dropped.
pub(super) struct Running(());

impl Running {
    pub fn start(kernel: &'static Description) -> Running {
        RUNNING.set(Some(kernel));
        Running(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.set(None);
    }
}

/// Nothing that a kernel's thread owns outlives it, so it is unwind safe.
#[inline]
pub(super) fn catch(code: impl FnOnce()) -> Result<(), Panic> {
    panic::catch_unwind(AssertUnwindSafe(code)).map_err(caught)
}

#[cold]
fn caught(payload: Box<dyn Any + Send>) -> Panic {
    fibers::end_unwinding();
    let noted = take_panics().pop();
    if noted.is_none() {
        INSTALLED.store(false, Release);
    }
    Panic { payload, noted }
}
