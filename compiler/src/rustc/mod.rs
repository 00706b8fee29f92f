//! All that knows rustc and LLVM: their flags, their text, and the private symbols of `core`.

pub mod flags;
mod half;
mod import;
mod llvm;
pub mod nested;
mod panics;
mod spelling;

pub use import::{Call, Kernel, Refusal, import};
pub use spelling::spelt_types;

/// How the symbol of a `#[device]` static starts. It is a variable if it can change.
pub const MARKED_STATIC: &str = "chevrons_static_";
/// How it starts if the static's type is written as that of a variable.
pub const VARIABLE: &str = "chevrons_static_variable_";
