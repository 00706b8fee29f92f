//! The `CHEVRONS_*` variables. Surrounding spaces are ignored, and an empty value is no value.

use crate::{Error, ErrorKind, Result};
use std::path::PathBuf;

/// What `CHEVRONS_DEVICE` asks for.
#[derive(Debug, PartialEq)]
pub(crate) enum DeviceName {
    Cpu,
    Checked,
    Cuda(usize),
}

pub(crate) fn device() -> Result<Option<DeviceName>> {
    let value = std::env::var_os("CHEVRONS_DEVICE").unwrap_or_default();
    parse_device(&value.to_string_lossy())
}

fn parse_device(value: &str) -> Result<Option<DeviceName>> {
    let invalid = || {
        let message = format!(
            "CHEVRONS_DEVICE is {value:?}, which names no device: use `cuda`, `cuda:N`, `cpu` or `checked`"
        );
        Error::new(ErrorKind::Environment, message)
    };
    match value.trim().to_ascii_lowercase().as_str() {
        "" => Ok(None),
        "cpu" => Ok(Some(DeviceName::Cpu)),
        "cuda" => Ok(Some(DeviceName::Cuda(0))),
        "checked" => Ok(Some(DeviceName::Checked)),
        other => other
            .strip_prefix("cuda:")
            .and_then(|ordinal| ordinal.trim().parse().ok())
            .map(|ordinal| Some(DeviceName::Cuda(ordinal)))
            .ok_or_else(invalid),
    }
}

/// What a variable says that is a switch, or names a file or a folder.
#[derive(Debug, PartialEq)]
pub(crate) enum Setting {
    Unset,
    On,
    Off,
    /// Anything else. A folder that is really called `off` is written `./off`.
    Value(PathBuf),
}

pub(crate) fn setting(variable: &str) -> Setting {
    const ON: [&str; 7] = ["1", "on", "true", "yes", "y", "enable", "enabled"];
    const OFF: [&str; 8] = [
        "0", "off", "false", "no", "n", "disable", "disabled", "none",
    ];
    let Some(value) = path(variable) else {
        return Setting::Unset;
    };
    let is = |word: &&str| value.as_os_str().eq_ignore_ascii_case(word);
    if ON.iter().any(is) {
        Setting::On
    } else if OFF.iter().any(is) {
        Setting::Off
    } else {
        Setting::Value(value)
    }
}

impl Setting {
    pub fn value(self) -> Option<PathBuf> {
        match self {
            Setting::Value(value) => Some(value),
            Setting::Unset | Setting::On | Setting::Off => None,
        }
    }
}

/// Whether `CHEVRONS_SPECIALISE` lets kernels be specialised on their launches.
pub(crate) fn specialises() -> Result<bool> {
    match setting("CHEVRONS_SPECIALISE") {
        Setting::Unset | Setting::On => Ok(true),
        Setting::Off => Ok(false),
        Setting::Value(value) => {
            let message = format!("CHEVRONS_SPECIALISE is {value:?}: use `on` or `off`");
            Err(Error::new(ErrorKind::Environment, message))
        }
    }
}

/// The copy of NVRTC that the user named.
pub(crate) fn nvrtc() -> Option<PathBuf> {
    setting("CHEVRONS_NVRTC").value()
}

pub(crate) fn dump_folder() -> Option<PathBuf> {
    match setting("CHEVRONS_DUMP") {
        Setting::On => Some("chevrons-dump".into()),
        other => other.value(),
    }
}

/// The file that a run's launches are added to.
pub(crate) fn recording() -> Option<PathBuf> {
    match setting("CHEVRONS_RECORD") {
        Setting::On => Some("chevrons-launches.txt".into()),
        other => other.value(),
    }
}

pub(crate) fn path(variable: &str) -> Option<PathBuf> {
    let value = std::env::var_os(variable)?;
    let path = PathBuf::from(value.to_str().map_or(&*value, |text| text.trim().as_ref()));
    (!path.as_os_str().is_empty()).then_some(path)
}
