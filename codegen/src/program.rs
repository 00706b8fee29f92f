//! What a translation yields.

use std::fmt;

/// A position in the user's Rust source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file, as `file!()` gives it.
    pub file: &'static str,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// Why a kernel cannot be translated.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// What is unsupported, and what to write instead.
    pub message: String,
    /// The code that is refused.
    pub location: Location,
}

/// One kernel instantiation, translated.
#[derive(Debug)]
pub struct Program {
    /// A whole CUDA C++ translation unit, with one `extern "C"` kernel.
    pub source: String,
    /// The kernel's symbol.
    pub entry: String,
    /// The NVRTC options that the source needs, apart from the architecture and line information.
    pub options: Vec<&'static str>,
    /// Whether a thread can wait for another, as at a barrier.
    pub waits: bool,
    /// The bytes of statically sized shared memory in a block.
    pub static_shared_bytes: usize,
    /// The bytes that the parameters take, with padding, and without the hidden last one.
    pub parameter_bytes: usize,
}

impl Program {
    /// The most 64-bit words that a panic stores.
    pub const PANIC_WORDS: usize = 64;

    /// The message and location of the panic that a thread recorded, if `site` is one of ours.
    pub fn panic(&self, _site: u32, _words: &[u64]) -> Option<(String, Location)> {
        None
    }
}
