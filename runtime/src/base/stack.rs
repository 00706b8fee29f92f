//! A stack for work that recurses as deeply as its input nests.

use super::sync::lock;
use std::sync::Mutex;

/// Runs `run` on a large stack, since the caller's may be small.
pub(crate) fn with_deep_stack<T: Send>(run: &(dyn Fn() -> T + Sync)) -> T {
    let result = Mutex::new(None);
    run_deep(&|| *lock(&result) = Some(run()));
    lock(&result).take().expect("it has run")
}

/// Starting a thread takes much code, which is so compiled only once.
fn run_deep(run: &(dyn Fn() + Sync)) {
    std::thread::scope(|scope| {
        // Where addresses are scarce, a smaller stack is still likely to beat the caller's.
        let spawn = |mib: usize| {
            let thread = std::thread::Builder::new().stack_size(mib << 20);
            thread.spawn_scoped(scope, run).ok()
        };
        match [256, 64, 16].into_iter().find_map(spawn) {
            Some(thread) => {
                (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
            None => run(),
        }
    })
}
