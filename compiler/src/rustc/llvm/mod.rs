//! Reads LLVM's text. Only the top-level lines are looked at until something is asked for.
//!
//! Unknown attributes and metadata are skipped, since they cannot change what code means.

mod debug;
mod layouts;
mod type_names;
mod types;
mod values;

pub use debug::Frame;
pub use layouts::LayoutReader;
pub use types::{Lane, Ty};
pub use values::{Val, name};

use crate::scan::{Result, Scanner};
use std::cell::OnceCell;
use std::collections::HashMap;

/// One LLVM module. Names are as they are written, without the sigil or quotes.
#[derive(Default)]
pub struct Text<'a> {
    pub functions: HashMap<&'a str, Definition<'a>>,
    /// What follows the `=` of each global variable or alias.
    globals: HashMap<&'a str, &'a str>,
    types: HashMap<&'a str, &'a str>,
    attributes: HashMap<&'a str, &'a str>,
    metadata: HashMap<&'a str, &'a str>,
    /// The folder that rustc ran in.
    home: OnceCell<Option<String>>,
    /// The type of the left and of the right side of the assertion in each scope.
    sides: OnceCell<[HashMap<&'a str, &'a str>; 2]>,
}

/// A function.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    /// Its first line, after `define` or `declare`.
    pub header: &'a str,
    /// The lines between its braces, if it is defined.
    pub body: Option<&'a str>,
}

/// What a global's name stands for.
pub enum Global<'a> {
    /// It is in another module.
    Elsewhere,
    Alias(Val<'a>),
    /// A variable, and its alignment.
    Constant(Ty, Val<'a>, u64),
    Mutable(Val<'a>),
    ThreadLocal,
}

impl<'a> Text<'a> {
    pub fn index(source: &'a str) -> Text<'a> {
        let (mut text, mut rest) = (Text::default(), source);
        while !rest.is_empty() {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let mut scanner = Scanner::new(line);
            rest = after;
            let table = match scanner.token() {
                keyword @ ("define" | "declare") => {
                    let (header, mut body) = (scanner.rest(), None);
                    if keyword == "define" {
                        let (lines, after) = rest.split_once("\n}").unwrap_or((rest, ""));
                        (body, rest) = (Some(lines), after);
                    }
                    while !matches!(scanner.token(), "@" | "") {}
                    (text.functions).insert(name(&mut scanner), Definition { header, body });
                    continue;
                }
                "@" => &mut text.globals,
                "%" => &mut text.types,
                "!" => &mut text.metadata,
                "attributes" if scanner.eat("#") => &mut text.attributes,
                _ => continue,
            };
            let key = name(&mut scanner);
            if scanner.eat("=") {
                table.insert(key, scanner.rest());
            }
        }
        text
    }

    /// Whether a function has an attribute such as `noreturn`.
    pub fn has_attribute(&self, function: Definition<'_>, attribute: &str) -> bool {
        let groups = function.header.split(" #").skip(1);
        let mut groups = groups.filter_map(|rest| self.attributes.get(Scanner::new(rest).peek()));
        groups.any(|group| group.split(' ').any(|word| word == attribute))
    }

    /// Whether it defines or declares a symbol.
    pub fn has(&self, name: &str) -> bool {
        self.functions.contains_key(name) || self.globals.contains_key(name)
    }

    /// `None` if the module has no variable or alias of this name.
    pub fn global(&self, name: &str) -> Option<Result<Global<'a>>> {
        Some(self.parse_global(Scanner::new(self.globals.get(name)?)))
    }

    fn parse_global(&self, mut line: Scanner<'a>) -> Result<Global<'a>> {
        let mut is_elsewhere = false;
        let keyword = loop {
            match line.token() {
                "thread_local" => return Ok(Global::ThreadLocal),
                "external" | "extern_weak" => is_elsewhere = true,
                keyword @ ("global" | "constant" | "alias") => break keyword,
                "" => return line.expected("a kind of global"),
                _ => {}
            }
        };
        if is_elsewhere {
            return Ok(Global::Elsewhere);
        } else if keyword == "alias" {
            self.ty(&mut line)?;
            line.skip_group();
            line.expect(",")?;
            return Ok(Global::Alias(self.typed(&mut line)?.1));
        }
        let (ty, value) = self.typed(&mut line)?;
        let align = alignment(line).unwrap_or(ty.align());
        Ok(match keyword {
            "constant" => Global::Constant(ty, value, align),
            _ => Global::Mutable(value),
        })
    }
}

/// The number after the next `align`.
pub fn alignment(mut line: Scanner<'_>) -> Option<u64> {
    while !matches!(line.token(), "align" | "") {}
    line.number().ok().filter(|it: &u64| it.is_power_of_two())
}
