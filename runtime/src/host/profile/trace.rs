//! The trace, in Chrome's JSON format: an array of events, one on each line.
//!
//! It is written as the program runs. Readers do not need the closing bracket, so a crash leaves a
//! trace that still opens.

use super::{Profiled, Row};
use crate::backend::Shape;
use crate::base::error::warn;
use crate::base::sync::lock;
use crate::{Device, Error, ErrorKind, Result};
use std::collections::HashSet;
use std::fmt::{self, Write as _};
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

pub(super) struct Trace {
    path: PathBuf,
    /// `None` once it has ended.
    output: Mutex<Option<Output>>,
}

struct Output {
    file: File,
    /// The process and thread of each track that has been named.
    tracks: HashSet<(usize, usize)>,
}

/// A row of the timeline. Readers take each for a thread of a process, and want its id to be unique
/// and to fit in 32 bits.
#[derive(Clone, Copy)]
enum Track {
    Thread(usize),
    Stream(Device, usize),
}

impl Track {
    fn of_this_thread() -> Track {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static NUMBER: usize = COUNT.fetch_add(1, Relaxed));
        Track::Thread(NUMBER.with(|&number| number))
    }

    /// Those of the process and of the thread.
    fn ids(self) -> (usize, usize) {
        match self {
            Track::Thread(number) => (1, 1000 + 2 * number),
            Track::Stream(device, number) => (2 + device.index(), 1001 + 2 * number),
        }
    }

    fn names(self) -> [String; 2] {
        match self {
            Track::Thread(number) => ["host".into(), format!("thread {number}")],
            Track::Stream(device, number) => [device.to_string(), format!("stream {number}")],
        }
    }
}

/// Shows a value as a JSON string.
struct Quoted<T>(T);

impl<T: fmt::Display> fmt::Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.to_string().chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                ..' ' => write!(f, "\\u{:04x}", character as u32)?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

fn microseconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_micros(), time.subsec_nanos() % 1000)
}

impl Trace {
    pub fn create(path: PathBuf) -> Result<Trace> {
        let started = File::create(&path).and_then(|mut file| file.write_all(b"[").map(|()| file));
        let file = started.map_err(|error| {
            let message = format!(
                "CHEVRONS_PROFILE must be `on`, `off` or a writable file, but `{}` is not: {error}",
                path.display()
            );
            Error::new(ErrorKind::Environment, message)
        })?;
        let output = Mutex::new(Some(Output {
            file,
            tracks: HashSet::new(),
        }));
        Ok(Trace { path, output })
    }

    pub fn launch(&self, version: Profiled, shape: Shape, stream: usize, time: Range<Duration>) {
        let Row { kernel, device, .. } = version.row;
        let mut details = format!(
            r#""grid":"{:?}","block":"{:?}","shared bytes":{}"#,
            shape.grid, shape.block, shape.shared_bytes
        );
        if let Some(registers) = version.registers {
            let name = (version.variant).map_or("general".into(), |it| format!("variant {it}"));
            details += &format!(r#","version":"{name}","registers":{registers}"#);
        }
        let track = Track::Stream(*device, stream);
        self.write(|output| output.slice(track, "kernel", kernel, time, &details));
    }

    pub fn compilation(&self, row: &Row, step: &str, time: Range<Duration>) {
        let name = format!("{step} {}", row.kernel);
        let details = format!(r#""device":{}"#, Quoted(row.device));
        let track = Track::of_this_thread();
        self.write(|output| output.slice(track, "compile", &name, time, &details));
    }

    pub fn finish(&self) {
        self.write(|output| output.file.write_all(b"\n]\n"));
        if lock(&self.output).take().is_some() {
            warn(format_args!("the trace is in `{}`", self.path.display()));
        }
    }

    fn write(&self, write: impl FnOnce(&mut Output) -> io::Result<()>) {
        let mut output = lock(&self.output);
        if let Some(Err(error)) = output.as_mut().map(write) {
            *output = None;
            warn(format_args!(
                "the trace `{}` is cut short: {error}",
                self.path.display()
            ));
        }
    }
}

impl Output {
    fn slice(
        &mut self,
        track: Track,
        category: &str,
        name: &str,
        time: Range<Duration>,
        details: &str,
    ) -> io::Result<()> {
        let (pid, tid) = track.ids();
        let ids = format!(r#""pid":{pid},"tid":{tid}"#);
        let mut text = String::from(if self.tracks.is_empty() { "\n" } else { ",\n" });
        if self.tracks.insert((pid, tid)) {
            for (key, name) in ["process", "thread"].into_iter().zip(track.names()) {
                let name = Quoted(name);
                text +=
                    &format!(r#"{{"ph":"M","name":"{key}_name",{ids},"args":{{"name":{name}}}}},"#);
                text += "\n";
            }
        }
        let (start, duration) = (
            microseconds(time.start),
            microseconds(time.end - time.start),
        );
        text += &format!(
            r#"{{"ph":"X","name":{},"cat":"{category}",{ids},"ts":{start},"dur":{duration},"args":{{{details}}}}}"#,
            Quoted(name)
        );
        // In one piece, so that a crash leaves only whole events.
        self.file.write_all(text.as_bytes())
    }
}
