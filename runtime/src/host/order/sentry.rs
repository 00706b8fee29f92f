//! The thread that prints panics in adopted streams, whose owners never wait through us.
//!
//! It only reads host memory. A call to the driver could spoil a capture.

use super::ledger;
use crate::base::resident::stay_loaded;
use crate::base::sync::lock;
use crate::{Error, ErrorKind, Result};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(10);

#[derive(PartialEq)]
enum State {
    Idle,
    Running,
    Stopped,
}

/// It is held during each look.
static STATE: Mutex<State> = Mutex::new(State::Idle);

pub(super) fn start() -> Result<()> {
    let mut state = lock(&STATE);
    if *state == State::Idle {
        stay_loaded();
        let started = thread::Builder::new()
            .name("chevrons-panics".into())
            .spawn(run);
        started.map_err(|error| {
            let message = format!("cannot start the thread that prints panics: {error}");
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        *state = State::Running;
    }
    Ok(())
}

/// Comes before the driver unmaps the memory that it reads.
pub(super) fn stop() {
    *lock(&STATE) = State::Stopped;
}

fn run() {
    loop {
        thread::sleep(PAUSE);
        let state = lock(&STATE);
        if *state == State::Stopped {
            return;
        }
        ledger::look();
    }
}
