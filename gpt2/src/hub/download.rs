//! Saves a download, which gets its real name only once it is whole.
//!
//! One that was interrupted starts again.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use ureq::Body;

use crate::Result;

pub fn save(request: impl FnOnce() -> Result<Body>, path: &Path, log: &mut dyn Write) -> Result {
    let partial = path.with_added_extension("incomplete");
    let on_disk = |error| format!("{}: {error}", partial.display());
    let body = request()?;
    let mut file = open_locked(&partial).map_err(on_disk)?;
    // Another process may have finished while this one waited for the lock.
    if path.is_file() {
        return Ok(());
    }
    file.set_len(0).map_err(on_disk)?;

    let name = path.file_name().unwrap_or_default().display();
    let mut progress = Progress::start(&name.to_string(), body.content_length(), log)?;
    let (mut reader, mut buffer) = (body.into_reader(), vec![0; 1 << 16]);
    let copied = loop {
        match reader.read(&mut buffer) {
            Ok(0) => break Ok(()),
            Ok(count) => match file.write_all(&buffer[..count]) {
                Ok(()) => progress.advance(count)?,
                Err(error) => break Err(on_disk(error)),
            },
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => break Err(format!("it stopped after {} bytes: {error}", progress.done)),
        }
    };
    progress.end_line()?;
    copied?;
    file.sync_all().map_err(on_disk)?;
    Ok(fs::rename(&partial, path).map_err(on_disk)?)
}

fn open_locked(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock()?;
    Ok(file)
}

/// One line that grows as the file arrives, which reads as well in a log as on a terminal.
struct Progress<'a> {
    total: Option<u64>,
    done: u64,
    log: &'a mut dyn Write,
}

impl<'a> Progress<'a> {
    fn start(name: &str, total: Option<u64>, log: &'a mut dyn Write) -> io::Result<Self> {
        let size = total.map_or(String::new(), |bytes| match bytes {
            ..1_000_000 => format!(" ({bytes} bytes)"),
            _ => format!(" ({:.1} MB)", bytes as f64 / 1e6),
        });
        write!(log, "Downloading {name}{size}:")?;
        log.flush()?;
        Ok(Self {
            total,
            done: 0,
            log,
        })
    }

    fn advance(&mut self, count: usize) -> io::Result<()> {
        let before = self.mark();
        self.done += count as u64;
        match (self.mark(), self.total) {
            (mark, _) if mark == before => return Ok(()),
            (mark, Some(_)) => write!(self.log, " {mark}%")?,
            (mark, None) => write!(self.log, " {mark} MB")?,
        }
        self.log.flush()
    }

    /// The percentage in tens, or for an unknown size the megabytes in fifties.
    fn mark(&self) -> u64 {
        match self.total {
            Some(total) => self.done * 10 / total.max(1) * 10,
            None => self.done / 50_000_000 * 50,
        }
    }

    fn end_line(self) -> io::Result<()> {
        writeln!(self.log)
    }
}
