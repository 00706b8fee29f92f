//! The nested build, through a small macro and a workspace that cargo really builds.
//!
//! Each program checks its own IR: it must have the `TypeId` that the program sees, and a number
//! that depends on how an indirect dependency was compiled.

mod caching;
mod commands;
mod definitions;
mod errors;
mod halves;
mod settings;
mod workspace;
