//! What goes into a compilation, and what comes out.

use super::{Architecture, Version};
use crate::Compiled;
use crate::compile::storage::Writer;
use chevrons_codegen::foreign::source::leave_out_unused;
use std::path::PathBuf;

/// One translation unit. A bundle finds its code by these fields, so apart from `label` and
/// `include_folders` they must be the same in every run of a program, on every machine.
#[derive(Clone, Default)]
pub(crate) struct Request {
    /// What the user knows this as: a kernel's path, or a foreign file's.
    pub label: String,
    /// The source's file name, in messages and line information.
    pub name: String,
    pub source: String,
    pub kind: Source,
    /// Whether it is specialised on a launch, so that a bundle can lack it and not be stale.
    pub is_variant: bool,
    /// Each name as `#include` gives it, and its text. The code may lack the kernels in these that
    /// nothing names, if it is for a Rust kernel or for some name expressions.
    pub headers: Vec<(String, String)>,
    /// Any but the architecture and `-lineinfo`.
    pub options: Vec<String>,
    /// Where this machine keeps the toolkit's headers.
    pub include_folders: Vec<PathBuf>,
    /// C++ expressions, such as `ns::k<float>` or `&table`, whose symbols are wanted.
    pub name_expressions: Vec<String>,
    /// Whether the code is to be linked with other device code.
    pub relocatable: bool,
}

/// What a request's source is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Source {
    /// Someone's CUDA C++, which gets the code that NVRTC makes of it.
    #[default]
    Foreign,
    /// A translated kernel, with any foreign functions that it calls.
    Rust,
    /// A module of PTX in an `asm`, which has its own line information.
    WrappedPtx,
}

impl Request {
    /// The options as NVRTC gets them.
    pub fn all_options(&self, compiler: Version, architecture: Architecture) -> Vec<String> {
        let mut options = vec![format!("--gpu-architecture={architecture}")];
        // With line information, that assembler recurses without end on a kernel that can panic.
        if (compiler, architecture.capability) != (Version(12, 0), Version(9, 0)) {
            options.push(match self.kind {
                Source::Foreign | Source::Rust => "-lineinfo".into(),
                Source::WrappedPtx => "--ptxas-options=-lineinfo".into(),
            });
        }
        // NVRTC keeps this setting from one compilation to the next, so all get it.
        options.extend(chevrons_compiler::cpp_support::SOUND_LOOPS.map(String::from));
        if self.relocatable {
            options.push("--relocatable-device-code=true".into());
        }
        options.extend_from_slice(&self.options);
        let folders = self.include_folders.iter();
        options.extend(folders.map(|folder| format!("--include-path={}", folder.display())));
        options
    }

    /// The same, for less work, if its headers have kernels that nothing names. It may fail to compile.
    pub(super) fn without_unused_kernels(&self) -> Option<Request> {
        if self.kind != Source::Rust && self.name_expressions.is_empty() {
            return None;
        }
        let users = [&self.source].into_iter().chain(&self.options);
        let users = users.chain(&self.name_expressions).map(String::as_str);
        let lines = leave_out_unused(self.headers.iter().map(|it| &*it.1), users);
        (!lines.is_empty()).then(|| Request {
            source: format!("{lines}#line 1\n{}", self.source),
            ..self.clone()
        })
    }

    /// Adds to a key the fields that the cache and bundles treat alike.
    pub fn write_rest(&self, key: &mut Writer) {
        // A new field does not compile until it has been given its place in the keys.
        let Request {
            headers,
            name_expressions,
            relocatable,
            label: _,
            name: _,
            source: _,
            // The source itself tells the kinds apart.
            kind: _,
            is_variant: _,
            options: _,
            include_folders: _,
        } = self;
        key.list(headers, |key, (name, text)| {
            key.bytes(name);
            key.bytes(text);
        });
        key.texts(name_expressions);
        key.number(u64::from(*relocatable));
    }
}

/// Whether an option of NVRTC or nvcc defines a macro.
pub(crate) fn is_define(option: &str) -> bool {
    option.starts_with("-D") || option.starts_with("--define-macro")
}

#[derive(Clone, Debug)]
pub(crate) struct Output {
    pub compiled: Compiled,
    /// The symbol of each name expression, in order.
    pub lowered_names: Vec<String>,
    pub architecture: Architecture,
    /// The version of the NVRTC that made it.
    pub compiler: Version,
    /// The name of the bundle that it came from, if it did.
    pub bundle: Option<String>,
}
