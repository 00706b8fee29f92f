//! Finds the local headers that a source file reaches.
//!
//! The compiler gets them from memory, where it knows a header only by the name in the `#include`.
//! So each such line is rewritten to the one name that its file has. Conditions are not evaluated:
//! a header that is missing is left for the compiler to judge.

use super::file::{Format, Found};
use super::text;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const HEADER_LIMIT: usize = 1024;

pub struct Includes<'a> {
    folders: &'a [PathBuf],
    /// The source file, then its headers.
    files: Vec<Found>,
    /// The names that are not local files.
    pub others: BTreeSet<String>,
    /// The macros that stand for the name of a local file, and the operands of `__has_include`.
    naming_files: BTreeSet<String>,
    asked: BTreeSet<String>,
}

impl<'a> Includes<'a> {
    pub fn new(folders: &'a [PathBuf], source: &Found) -> Includes<'a> {
        Includes {
            folders,
            files: vec![source.clone()],
            others: BTreeSet::new(),
            naming_files: BTreeSet::new(),
            asked: BTreeSet::new(),
        }
    }

    pub fn paths(&self) -> Vec<&PathBuf> {
        self.files.iter().map(|file| &file.canonical).collect()
    }

    /// The source file's bytes, and each header's name and text.
    pub fn embed_all(&mut self) -> Result<(TokenStream, Vec<TokenStream>), String> {
        let (source, mut headers) = (self.embed(0)?, Vec::new());
        while let Some(header) = self.files.get(headers.len() + 1) {
            let (name, text) = (header.name.clone(), self.embed(headers.len() + 1)?);
            headers.push(quote!((#name, #text)));
        }
        if let Some(name) = self.asked.intersection(&self.naming_files).next() {
            return Err(format!(
                "`__has_include({name})` would not find a local header through a macro; write the header's name there"
            ));
        }
        Ok((quote!(#source.as_bytes()), headers))
    }

    fn embed(&mut self, index: usize) -> Result<TokenStream, String> {
        let file = self.files[index].clone();
        let saved = file.read()?;
        let text = text::source(&saved).map_err(|line| {
            format!(
                "line {line} of `{}` is not UTF-8 text; save it as UTF-8",
                file.name
            )
        })?;
        let (mut rewritten, mut is_condition) = (String::new(), false);
        for line in text.split_inclusive('\n') {
            is_condition = is_condition && rewritten.ends_with("\\\n")
                || after_word(line, "if")
                    .or(after_word(line, "elif"))
                    .is_some();
            let Some((name, quoted, rest)) = directive(line) else {
                rewritten += &self.answer(line, is_condition, file.path.parent())?;
                continue;
            };
            match self.find(name, file.path.parent().filter(|_| quoted))? {
                Some(name) => rewritten += &format!("#include \"{name}\"{rest}"),
                None => {
                    self.others.insert(name.into());
                    rewritten += line;
                }
            }
        }
        Ok(file.text(&rewritten, &saved))
    }

    /// Makes each `__has_include` of a local header true, though the compiler will not know it by that name.
    /// In a condition a macro may be doing the asking, and is given a header that always exists.
    fn answer(
        &mut self,
        line: &str,
        is_condition: bool,
        folder: Option<&Path>,
    ) -> Result<String, String> {
        const EXISTING: &str = "stddef.h";
        if let Some((name, value)) =
            after_word(line, "define").and_then(|it| it.split_once([' ', '\t']))
            && let Some((header, true, _)) = operand(value)
            && folder.is_some_and(|it| it.join(header).is_file())
        {
            self.naming_files.insert(name.into());
        }
        let (mut answered, mut rest) = (String::new(), line);
        while let Some((before, after)) = rest.split_once('(') {
            let direct = before.trim_end().strip_suffix("__has_include");
            if direct.is_some() {
                self.asked
                    .extend(after.split(')').next().map(|it| it.trim().into()));
            }
            if (is_condition || direct.is_some())
                && let Some((name, quoted, after)) = operand(after)
                && self.find(name, folder.filter(|_| quoted))?.is_some()
            {
                self.others
                    .extend(direct.is_none().then(|| EXISTING.into()));
                answered +=
                    &direct.map_or(format!("{before}(<{EXISTING}>"), |it| format!("{it}(1"));
                rest = after;
            } else {
                answered.extend([before, "("]);
                rest = after;
            }
        }
        Ok(answered + rest)
    }

    /// The name from now on of the header that is `written`, if it is local.
    fn find(&mut self, written: &str, beside: Option<&Path>) -> Result<Option<String>, String> {
        let folders = beside
            .into_iter()
            .chain(self.folders.iter().map(PathBuf::as_path));
        let mut paths = folders.map(|folder| folder.join(written.replace('\\', "/")));
        let Some(path) = paths.find(|path| path.is_file()) else {
            return Ok(None);
        };
        let mut header = Found::new(path, Format::Source)?;
        if let Some(known) = self
            .files
            .iter()
            .find(|file| file.canonical == header.canonical)
        {
            return Ok(Some(known.name.clone()));
        }
        if self.files.len() > HEADER_LIMIT {
            return Err(format!(
                "it includes more than {HEADER_LIMIT} local headers, which is the limit"
            ));
        }
        // Through a symbolic link, two files can have paths that read the same.
        while self.files.iter().any(|file| file.name == header.name) {
            header.name.insert(0, '_');
        }
        self.files.push(header.clone());
        Ok(Some(header.name))
    }
}

/// The [`operand`] of an `#include` line.
fn directive(line: &str) -> Option<(&str, bool, &str)> {
    operand(after_word(line, "include")?)
}

/// The rest of a directive that starts with this word.
fn after_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    directive.strip_prefix(word).map(str::trim_start)
}

/// The name of a header that a text starts with, whether it is in quotes, and what follows it.
fn operand(text: &str) -> Option<(&str, bool, &str)> {
    let operand = text.trim_start();
    let (name, rest) = match operand.strip_prefix('"') {
        Some(inside) => inside.split_once('"')?,
        None => operand.strip_prefix('<')?.split_once('>')?,
    };
    Some((name, operand.starts_with('"'), rest))
}

#[test]
fn a_directive_is_read_whole_or_not_at_all() {
    for (line, name, quoted) in [
        (" # include\t\"é/a b.h\"", "é/a b.h", true),
        ("#include<x>", "x", false),
    ] {
        assert_eq!(
            directive(&format!("{line} // \"c\"\n")),
            Some((name, quoted, " // \"c\"\n"))
        );
        assert!(
            line.char_indices()
                .all(|(end, _)| directive(&line[..end]).is_none())
        );
    }
    assert_eq!(directive("// #include <x>"), None);
}

#[test]
fn a_question_about_a_local_header_through_a_macro_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (source, header) = (folder.path().join("k.cu"), folder.path().join("tuning.h"));
    let text = "#define TUNING \"tuning.h\"\n#if __has_include(TUNING)\n#endif\n";
    std::fs::write(&source, text).unwrap();
    let source = Found::new(source, Format::Source).unwrap();
    let refusal = || Includes::new(&[], &source).embed_all().err();
    assert_eq!(refusal(), None);
    std::fs::write(header, "").unwrap();
    assert!(refusal().is_some_and(|it| it.contains("`__has_include(TUNING)`")));
}
