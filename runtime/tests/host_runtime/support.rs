//! Running a test on every device, or in a process of its own.

use chevrons::{Device, ErrorKind, Result};
use std::ffi::OsStr;
use std::fmt::Debug;
use std::path::Path;
use std::process::{self, Command};
use std::{env, fs, thread};

const CASE: &str = "HOST_TEST_CASE";

pub fn on_every_device(test: impl Fn(Device) -> Result<()>) {
    for device in Device::all() {
        println!("on {device}");
        device.make_current();
        test(device).unwrap_or_else(|error| panic!("on {device}: {error}"));
    }
}

/// Runs `body` on a new thread with `device` current.
pub fn on_another_thread<R: Send>(device: Device, body: impl FnOnce() -> R + Send) -> R {
    let body = || {
        device.make_current();
        body()
    };
    thread::scope(|scope| scope.spawn(body).join().unwrap())
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "wanted {part:?} in:\n{text}");
    }
}

/// Checks an error, and returns its text.
#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, kind: ErrorKind, parts: &[&str]) -> String {
    let error = result.expect_err("an error");
    assert_eq!(error.kind(), kind, "{error}");
    assert_has(&error.to_string(), parts);
    error.to_string()
}

/// In a [`Child`], runs `body` with the child's case and exits. In the parent, does nothing.
pub fn in_child(body: impl FnOnce(&str) -> Result<()>) {
    if let Ok(case) = env::var(CASE) {
        body(&case).unwrap();
        process::exit(0);
    }
}

/// The running test again, in a new process, with none of the variables that choose a device.
pub struct Child(Command);

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Child {
    pub fn new(case: &str) -> Child {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args([
            thread::current().name().unwrap(),
            "--exact",
            "--include-ignored",
            "--nocapture",
        ]);
        command
            .env(CASE, case)
            .env_remove("CHEVRONS_DEVICE")
            .env_remove("CHEVRONS_DUMP")
            .env_remove("CHEVRONS_PROFILE")
            .env_remove("CHEVRONS_RECORD");
        for variable in ["DEVICES", "CC", "DRIVER_VERSION", "FAIL", "TRACE"] {
            command.env_remove(format!("PTXSIM_{variable}"));
        }
        Child(command)
    }

    /// One child for each device present, with that device as its default.
    pub fn for_each_device(case: &str) -> Vec<Child> {
        let gpus = (0..Device::all().len() - 2).map(|ordinal| format!("cuda:{ordinal}"));
        let names = ["cpu", "checked"].map(String::from).into_iter().chain(gpus);
        let child = |name: String| {
            let count = env::var("PTXSIM_DEVICES").unwrap_or("1".into());
            Child::new(case)
                .env("CHEVRONS_DEVICE", name)
                .env("PTXSIM_DEVICES", count)
        };
        names.map(child).collect()
    }

    pub fn case(self, case: &str) -> Child {
        self.env(CASE, case)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Child {
        self.0.env(name, value);
        self
    }

    #[cfg(target_os = "linux")]
    pub fn without(mut self, names: &[&str]) -> Child {
        for name in names {
            self.0.env_remove(name);
        }
        self
    }

    #[track_caller]
    pub fn run(mut self) -> Printed {
        let output = self.0.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            output.status.success(),
            "{:?}: {}\n{stdout}{stderr}",
            self.0,
            output.status
        );
        assert!(
            !stdout.contains("test result"),
            "the child ran no `in_child` body:\n{stdout}"
        );
        Printed { stdout, stderr }
    }

    /// Runs a child that is meant to fail, and returns how it ended and its stderr.
    #[cfg(target_os = "linux")]
    pub fn end(mut self) -> (process::ExitStatus, String) {
        let output = self.0.output().unwrap();
        (output.status, String::from_utf8(output.stderr).unwrap())
    }

    /// Runs the child on the stand-in driver, and returns that driver's log.
    #[track_caller]
    pub fn trace(self) -> Trace {
        let folder = Scratch::new();
        let path = folder.join("trace");
        self.env("PTXSIM_TRACE", &path)
            .env("CHEVRONS_DEVICE", "cuda")
            .run();
        Trace(fs::read_to_string(path).unwrap())
    }
}

impl Printed {
    /// The cells of a kernel's row in the profile: launches, device time, its mean, compile time,
    /// registers, variants, and launches of the general version.
    #[track_caller]
    pub fn profile_of(&self, kernel: &str) -> Vec<&str> {
        let row = self.stderr.lines().find_map(|line| {
            let is_row = line.starts_with("  ") && line.ends_with(kernel);
            is_row.then(|| line.split_whitespace().take(7).collect())
        });
        row.unwrap_or_else(|| panic!("no row for `{kernel}` in:\n{}", self.stderr))
    }

    /// How many variants a kernel had, and how many of its launches ran none of them.
    #[track_caller]
    pub fn variants_and_general(&self, kernel: &str) -> [usize; 2] {
        [5, 6].map(|column| self.profile_of(kernel)[column].parse().unwrap())
    }
}

/// One line for each driver call.
pub struct Trace(pub String);

impl Trace {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.lines().filter_map(|line| line.split(' ').next())
    }

    /// Without the copy of each slab's new desks, which has a stream to itself.
    #[allow(dead_code, reason = "only the tests of streams ask")]
    pub fn without_desks(self) -> Trace {
        let mut is_copying = false;
        let lines = self.0.split_inclusive('\n').filter(|line| {
            is_copying |= line.starts_with("cuMemAlloc ");
            let is_kept = !is_copying;
            is_copying &= !line.starts_with("cuStreamDestroy ");
            is_kept
        });
        Trace(lines.collect())
    }

    pub fn successes(&self, call: &str) -> usize {
        let succeeded =
            |line: &&str| line.split(' ').next() == Some(call) && line.ends_with("SUCCESS");
        self.0.lines().filter(succeeded).count()
    }
}

/// A new, empty folder, removed when dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::TempDir::with_prefix("chevrons-").unwrap())
    }
}

impl std::ops::Deref for Scratch {
    type Target = Path;

    fn deref(&self) -> &Path {
        self.0.path()
    }
}
