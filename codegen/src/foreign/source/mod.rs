//! The translation units that are made from foreign source.

mod glue;
mod host_code;
mod inline_ptx;
mod layout;
mod libraries;
mod report;
mod standard;
mod statics;
mod unused;

pub use glue::Glue;
pub use host_code::WithHostCode;
pub use report::{Bound, Unbound};
pub use statics::{is_declared_constant, keep_statics};
pub use unused::leave_out_unused;

use super::image::Export;
use super::{File, Parameter};
use chevrons_compiler::cpp_text::presence_macro;
use chevrons_compiler::ir::{ForeignId, Id};
use std::fmt::Write;

/// What the compiler is given.
#[derive(Default)]
pub struct Unit {
    pub source: String,
    pub headers: Vec<(String, String)>,
    pub options: Vec<String>,
    /// Whether a header is neither embedded nor standard.
    pub needs_toolkit: bool,
}

/// The option by which `promotion.cuh` renames `pow`.
pub const RENAME_POW: &str = "-DCHEVRONS_RENAMES_POW";
/// What the log mostly has if a file needs that.
pub const AMBIGUOUS_POW: &str = "NeedsRenaming_";

const OPTIONS: [&str; 3] = ["--std=c++17", "--device-int128", "--disable-warnings"];

/// The kernel of [`Linker::probe`].
pub const PROBE: &str = "chevrons_probe";

const SUPPORT: &str = include_str!("support.cuh");
const SUPPORT_FOR_NVRTC: &str = concat!(include_str!("support.cuh"), include_str!("promotion.cuh"));

impl Unit {
    /// A file, followed by the glue for some of its declarations.
    pub fn of_file(file: &File, glue: &[&Glue<'_>]) -> Unit {
        let mut unit = Unit::with_glue(SUPPORT_FOR_NVRTC, file, glue);
        unit.add_headers(file);
        unit.nvrtc_options(&OPTIONS);
        unit
    }

    fn with_glue(support: &str, file: &File, glue: &[&Glue<'_>]) -> Unit {
        let mut unit = Unit {
            source: support.into(),
            ..Unit::default()
        };
        unit.include(file, glue);
        unit
    }

    /// Adds the options, and what NVRTC needs besides, unless the user gave some of the same names.
    pub fn nvrtc_options(&mut self, options: &[&str]) {
        self.default_options(options);
        // NVRTC would look for headers wherever the program is run. But the option that stops it
        // also keeps the toolkit's headers from finding their neighbours.
        if !self.needs_toolkit {
            self.default_options(&["--no-source-include"]);
        }
    }

    fn default_options(&mut self, options: &[&str]) {
        for &option in options {
            if !(self.options.iter()).any(|given| option_name(given) == option_name(option)) {
                self.options.push(option.into());
            }
        }
    }

    /// The file's own, and those that stand in for what NVRTC lacks or cannot compile.
    fn add_headers(&mut self, file: &File) {
        let mut add = |name: &str, text: String| {
            if !self.headers.iter().any(|header| header.0 == name) {
                self.headers.push((name.into(), text));
            }
        };
        for &(name, text) in [(file.name, file.source())].iter().chain(file.headers) {
            add(name, text.into());
        }
        let mut others = file.other_headers.to_vec();
        if !others.iter().all(|it| standard::stands_in_for(it)) {
            self.needs_toolkit = true;
            // The toolkit's headers include these too.
            others.extend(standard::of_the_language());
        }
        for header in others {
            if standard::stands_in_for(header) {
                add(header, standard::stub(header));
                add("chevrons_standard.cuh", standard::text());
            } else if let Some(text) = libraries::text(header) {
                add(header, text);
            } else if header == libraries::THRUST_COMPLEX.0 {
                add(header, libraries::THRUST_COMPLEX.1.into());
                ["complex", "sstream"]
                    .into_iter()
                    .for_each(|it| add(it, String::new()));
                self.options.push("-default-device".into());
            }
        }
    }

    fn include(&mut self, file: &File, glue: &[&Glue<'_>]) {
        // Those of one file may well repeat, as `-Xcompiler` does.
        let is_new = |option: &&&str| !self.options.iter().any(|given| given == **option);
        let options = Vec::from_iter(file.options.iter().filter(is_new).map(|&it| it.to_owned()));
        self.options.extend(options);
        for header in file.other_headers.iter().filter(|it| is_built_in(it)) {
            _ = writeln!(self.source, "#define {} 1", presence_macro(header));
        }
        for define in file.defines {
            _ = writeln!(self.source, "#define {define}");
        }
        _ = writeln!(self.source, "#include \"{}\"", file.name);
        self.source.extend(glue.iter().map(|glue| glue.text()));
        for define in file.defines {
            undefine(&mut self.source, define);
        }
    }
}

fn is_built_in(header: &str) -> bool {
    standard::stands_in_for(header) || libraries::text(header).is_some()
}

fn option_name(option: &str) -> &str {
    let name = option.split_once('=').map_or(option, |it| it.0);
    name.trim_start_matches('-')
}

/// `define` is what followed `#define`.
fn undefine(source: &mut String, define: &str) {
    _ = writeln!(
        source,
        "#undef {}",
        define.split([' ', '(']).next().unwrap_or(define)
    );
}

/// The head of the function by which a Rust kernel calls the `number`th of its foreign functions.
fn callee(number: usize) -> String {
    format!(
        "__device__ __forceinline__ void {}(unsigned char* arguments_, unsigned char* result_)",
        ForeignId::new(number).callee()
    )
}

/// What the symbols of a PTX module start with, given the number of its first callee.
pub fn ptx_prefix(first: usize) -> String {
    format!("chevrons_{first}_")
}

/// Joins a Rust kernel's C++ with the foreign functions that it calls, so that they can be inlined.
#[derive(Default)]
pub struct Linker {
    before: String,
    after: Unit,
}

impl Linker {
    /// Each piece of glue has the number of its callee.
    pub fn add_source(&mut self, file: &File, glue: &[Glue<'_>]) -> Result<(), String> {
        for &(name, text) in [(file.name, file.source())].iter().chain(file.headers) {
            if self
                .after
                .headers
                .iter()
                .any(|(other, known)| other == name && known != text)
            {
                return Err(format!(
                    "a kernel cannot call into two different files that are both {name}; rename one"
                ));
            }
        }
        self.after.add_headers(file);
        self.after.include(file, &Vec::from_iter(glue));
        for glue in glue {
            let (head, name) = (callee(glue.number), glue.namespace());
            let signature = &glue.declaration.signature;
            let bytes = |base: &str, it: &Parameter| {
                format!(
                    ", chevrons_foreign::Bytes_<{}>{{{base} + {}}}",
                    it.size, it.offset
                )
            };
            let result = bytes("result_", &signature.result);
            let arguments = signature
                .parameters
                .iter()
                .map(|it| bytes("arguments_", it));
            _ = writeln!(self.before, "namespace chevrons {{ {head}; }}");
            _ = writeln!(
                self.after.source,
                "namespace chevrons {{ {head} {{ chevrons_foreign::call_({name}::resolved_(){result}{}); }} }}",
                String::from_iter(arguments)
            );
        }
        Ok(())
    }

    /// Each function comes with the number of its callee.
    pub fn add_ptx(
        &mut self,
        ptx: &str,
        functions: &[(usize, &super::Declaration, &Export)],
    ) -> Result<(), String> {
        let prefix = ptx_prefix(functions.first().map_or(0, |first| first.0));
        let roots = Vec::from_iter(functions.iter().map(|function| &*function.2.symbol));
        self.before += &inline_ptx::definitions(ptx, &roots, &prefix)?;
        for &(number, declaration, export) in functions {
            self.before += &inline_ptx::caller(&callee(number), declaration, export, &prefix);
        }
        Ok(())
    }

    /// A unit whose kernel calls just these functions, with arguments of which nothing is known.
    pub fn probe(self, glue: &[Glue<'_>]) -> Unit {
        let calls = String::from_iter(glue.iter().map(|it| {
            let (callee, at) = (ForeignId::new(it.number).callee(), 2 * it.number);
            format!(" chevrons::{callee}(bytes[{at}], bytes[{at} + 1]);")
        }));
        let kernel =
            format!("extern \"C\" __global__ void {PROBE}(unsigned char** bytes) {{{calls} }}");
        let mut unit = self.finish(&kernel, PROBE);
        unit.nvrtc_options(&OPTIONS);
        unit
    }

    /// The kernel comes before foreign source, whose macros could otherwise change its meaning.
    pub fn finish(self, kernel: &str, name: &str) -> Unit {
        let Linker { before, after } = self;
        let mut source = before + kernel + "\n";
        for define in kernel
            .lines()
            .filter_map(|line| line.strip_prefix("#define "))
        {
            undefine(&mut source, define);
        }
        _ = write!(
            source,
            "#line 1 \"{name}\"\n{SUPPORT_FOR_NVRTC}{}",
            after.source
        );
        Unit { source, ..after }
    }
}
