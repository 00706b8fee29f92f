//! Runs the cases that the arguments name, and prints a line for each.

extern crate std as hosted;

use hosted::string::String;
use hosted::sync::mpsc;
use hosted::time::Duration;
use hosted::{env, format, println, thread};

pub type Case = (&'static str, fn() -> Result<(), String>);

const LIMIT: Duration = Duration::from_secs(120);

/// Stops at the first failure, which may have spoilt the process.
pub fn run(cases: &[Case]) {
    for name in env::args().skip(1) {
        let case = cases
            .iter()
            .find(|it| it.0 == name)
            .expect("it is a case")
            .1;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(case()));
        let result = receiver.recv_timeout(LIMIT);
        let result = result.unwrap_or_else(|error| Err(format!("{error}")));
        println!("{name} {result:?}");
        if result.is_err() {
            return;
        }
    }
}
