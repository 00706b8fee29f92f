//! What the runtime's search for NVRTC, which is compiled into this crate, needs of its host.

use std::path::PathBuf;

pub fn path(variable: &str) -> Option<PathBuf> {
    let value = std::env::var(variable).ok()?;
    Some(value.trim())
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}
