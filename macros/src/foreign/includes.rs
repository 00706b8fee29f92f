//! Finds the local headers that a source file reaches.
//!
//! The compiler gets them from memory, where it knows a header only by the name in the `#include`.
//! So each such line is rewritten to the one name that its file has. Conditions are not evaluated:
//! a header that is missing is left for the compiler to judge.

use super::file::{Format, Found};
use super::has_include::Askers;
use super::text;
use proc_macro2::TokenStream;
use quote::quote;
use std::collections::BTreeSet;
use std::path::PathBuf;

const HEADER_LIMIT: usize = 1024;

pub struct Includes<'a> {
    folders: &'a [PathBuf],
    /// The source file, then its headers.
    files: Vec<Found>,
    /// The names that are not local files.
    pub others: BTreeSet<String>,
}

impl<'a> Includes<'a> {
    pub fn new(folders: &'a [PathBuf], source: &Found) -> Includes<'a> {
        Includes {
            folders,
            files: vec![source.clone()],
            others: BTreeSet::new(),
        }
    }

    pub fn paths(&self) -> Vec<&PathBuf> {
        self.files.iter().map(|file| &file.canonical).collect()
    }

    /// The source file's bytes, and each header's name and text.
    pub fn embed_all(&mut self) -> Result<(TokenStream, Vec<TokenStream>), String> {
        let mut read = Vec::new();
        while let Some(file) = self.files.get(read.len()).cloned() {
            read.push(self.rewrite(&file)?);
        }
        let askers = Askers::of(read.iter().map(|it| &*it.0));
        let mut texts = self.files.iter().zip(&read).map(|(file, (text, saved))| {
            let is_local = |name: &str, quoted| self.locate(name, quoted, file).is_some();
            (&file.name, file.text(&askers.answer(text, is_local), saved))
        });
        let source = texts.next().map(|it| it.1);
        let headers = texts.map(|(name, text)| quote!((#name, #text)));
        Ok((quote!(#source.as_bytes()), headers.collect()))
    }

    /// The file's text with the new names, and its bytes as they were saved.
    fn rewrite(&mut self, file: &Found) -> Result<(String, Vec<u8>), String> {
        let saved = file.read()?;
        let text = text::source(&saved).map_err(|line| {
            format!(
                "line {line} of `{}` is not UTF-8 text; save it as UTF-8",
                file.name
            )
        })?;
        let mut rewritten = String::new();
        for line in text.split_inclusive('\n') {
            let Some((name, quoted, rest)) = directive(line) else {
                rewritten += line;
                continue;
            };
            match self.locate(name, quoted, file) {
                Some(path) => rewritten += &format!("#include \"{}\"{rest}", self.add(path)?),
                None => {
                    self.others.insert(name.into());
                    rewritten += line;
                }
            }
        }
        Ok((rewritten, saved))
    }

    /// The header that is `written` in `file`, if it is local.
    fn locate(&self, written: &str, quoted: bool, file: &Found) -> Option<PathBuf> {
        let beside = file.path.parent().filter(|_| quoted);
        let folders = beside
            .into_iter()
            .chain(self.folders.iter().map(PathBuf::as_path));
        let mut paths = folders.map(|folder| folder.join(written.replace('\\', "/")));
        paths.find(|path| path.is_file())
    }

    /// Gives the header's name from now on.
    fn add(&mut self, path: PathBuf) -> Result<String, String> {
        let mut header = Found::new(path, Format::Source)?;
        if let Some(known) = self
            .files
            .iter()
            .find(|file| file.canonical == header.canonical)
        {
            return Ok(known.name.clone());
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
        Ok(header.name)
    }
}

/// The [`operand`] of an `#include` line.
fn directive(line: &str) -> Option<(&str, bool, &str)> {
    operand(after_word(line, "include")?)
}

/// The rest of a directive that starts with this word.
pub(super) fn after_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    directive.strip_prefix(word).map(str::trim_start)
}

/// The name of a header that a text starts with, whether it is in quotes, and what follows it.
pub(super) fn operand(text: &str) -> Option<(&str, bool, &str)> {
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
