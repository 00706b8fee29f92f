//! Tests that build, link and inspect whole programs.
#![cfg(target_os = "linux")]

mod abort;
mod embedding;
mod encodings;
mod folding;
mod libraries;
mod mangling;
mod names;
#[path = "../../../codegen/tests/mangle/nvrtc.rs"]
mod nvrtc;
mod packaging;
mod paths;
mod registration;
mod stubs;
mod tools;
