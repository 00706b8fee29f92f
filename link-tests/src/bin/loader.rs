//! `loader PLUGIN STEP..` drives the plugin as a C program would, without linking `chevrons`.
//!
//! A step is `open`, `close`, `pause`, a function's name, or `thread:` and a function's name.

use std::time::Duration;
use std::{env, thread};

use libloading::Library;

fn main() {
    let mut arguments = env::args().skip(1);
    let path = arguments.next().expect("the plugin's path");
    let mut plugin = None;
    for step in arguments {
        match step.as_str() {
            // SAFETY: the plugin's initialisers only register its kernels.
            "open" => plugin = Some(unsafe { Library::new(&path) }.unwrap()),
            "close" => plugin.take().expect("an open plugin").close().unwrap(),
            // A thread or callback that was left behind gets the chance to run unmapped code.
            "pause" => thread::sleep(Duration::from_millis(200)),
            _ => {
                let threaded = step.strip_prefix("thread:");
                let plugin = plugin.as_ref().expect("an open plugin");
                // SAFETY: every function of the plugin has this signature.
                let function = unsafe { plugin.get::<extern "C" fn()>(threaded.unwrap_or(&step)) };
                let function = *function.unwrap();
                match threaded {
                    Some(_) => thread::spawn(move || function()).join().unwrap(),
                    None => function(),
                }
            }
        }
    }
    println!("done");
}
