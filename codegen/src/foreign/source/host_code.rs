//! A file and its glue as nvcc takes them: on disk, with the real standard headers.

use super::{Glue, SUPPORT, Unit, option_name};
use crate::foreign::File;
use chevrons_compiler::cpp_support::quoted;
use chevrons_compiler::cpp_text::rewrite_includes;
use std::collections::HashMap;
use std::convert::Infallible;
use std::fmt::Write;

/// The options that nvcc does not know, and has no need of.
const OF_NVRTC: &str =
    "builtin-initializer-list builtin-move-forward default-device device-as-default-execution-space
    device-float128 device-int128 minimal no-source-include";

/// What nvcc is given.
pub struct WithHostCode {
    /// The name and text of each file of one folder. The first includes the others.
    pub files: Vec<(String, String)>,
    pub options: Vec<String>,
    expressions: usize,
}

impl WithHostCode {
    /// Headers get numbers for names, since their own could lead out of the folder.
    pub fn new(file: &File, glue: &[&Glue<'_>]) -> WithHostCode {
        let mut unit = Unit::with_glue(SUPPORT, file, glue);
        let is_nvrtcs = |option: &str| {
            OF_NVRTC
                .split_whitespace()
                .any(|it| it == option_name(option))
        };
        unit.options.retain(|it| !is_nvrtcs(it));
        unit.default_options(&["--std=c++17", "--disable-warnings", "-lineinfo"]);
        // nvcc takes no name expressions. But the PTX has the symbol that a variable starts with.
        let expressions = Vec::from_iter(glue.iter().flat_map(|it| it.name_expressions()));
        for (number, expression) in expressions.iter().enumerate() {
            _ = writeln!(
                unit.source,
                "namespace chevrons_foreign {{ extern \"C\" {{ __device__ auto {} = {expression}; }} }}",
                holder(number)
            );
        }
        let own = [(file.name, file.source())];
        let own = Vec::from_iter(own.iter().chain(file.headers));
        let numbers = HashMap::<_, _>::from_iter(own.iter().map(|it| it.0).zip(0..));
        let renumbered = |text: &str| {
            let Ok(text) = rewrite_includes::<Infallible>(text, |name, quoted| {
                let number = numbers.get(name).filter(|_| quoted);
                Ok(number.map(|it| format!("\"{it}.cuh\"")))
            });
            text
        };
        let headers = own.iter().zip(0..).map(|((name, text), number)| {
            (
                format!("{number}.cuh"),
                format!("#line 1 {}\n{}", quoted(name), renumbered(text)),
            )
        });
        let main = ("main.cu".into(), renumbered(&unit.source));
        WithHostCode {
            files: [main].into_iter().chain(headers).collect(),
            options: unit.options,
            expressions: expressions.len(),
        }
    }

    /// The symbol of each of the glue's name expressions, from the PTX that nvcc has made.
    pub fn symbols(&self, ptx: &str) -> Option<Vec<String>> {
        let symbol = |number| {
            let value = ptx
                .split_once(&format!(" {} = ", holder(number)))?
                .1
                .split_once(';')?
                .0;
            let within = value
                .strip_prefix("generic(")
                .and_then(|it| it.strip_suffix(')'));
            Some(within.unwrap_or(value).to_owned())
        };
        (0..self.expressions).map(symbol).collect()
    }
}

fn holder(number: usize) -> String {
    format!("chevrons_foreign_symbol_{number}")
}
