//! Finds the local headers that a source file reaches.
//!
//! The compiler gets them from memory, where it knows a header only by the name in the `#include`.
//! So each such line is rewritten to the one name that its file has. Conditions are not evaluated:
//! a header that is missing is left for the compiler to judge.

use super::file::{Format, Found};
use super::has_include::{Asked, Askers};
use super::text;
use chevrons_compiler::cpp_text::rewrite_includes;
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
        let mut asked = Vec::new();
        let mut texts = self.files.iter().zip(&read).map(|(file, (text, saved))| {
            let text = askers.answer(text, |it| self.is_local(it, file), &mut asked);
            (&file.name, file.text(&text, saved))
        });
        let source = texts.next().map(|it| it.1);
        let headers = Vec::from_iter(texts.map(|(name, text)| quote!((#name, #text))));
        self.others.extend(asked);
        Ok((quote!(#source.as_bytes()), headers))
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
        let rewritten = rewrite_includes::<String>(&text, |name, quoted| {
            if let Some(path) = self.locate(name, quoted, file) {
                return Ok(Some(format!("\"{}\"", self.add(path)?)));
            }
            self.others.insert(name.into());
            // For a name in quotes, NVRTC would look under whichever folder the program is run in.
            Ok(quoted.then(|| format!("/* not found beside this file */ <{name}>")))
        });
        Ok((rewritten?, saved))
    }

    /// `None` if that depends on which file uses the macro that asks.
    fn is_local(&self, asked: &Asked<'_>, file: &Found) -> Option<bool> {
        let from = |file| self.locate(asked.name, asked.is_quoted, file).is_some();
        let users = self.files.iter().filter(|_| asked.is_in_macro);
        Some(from(file)).filter(|&own| users.map(from).all(|it| it == own))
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
