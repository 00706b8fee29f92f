//! The tokens of all the texts of a unit, and where each name is used. No condition is evaluated.

use chevrons_compiler::cpp_text::{is_in_word, tokens};
use std::collections::{HashMap, HashSet};

pub struct Token<'a> {
    pub text: &'a str,
    pub file: usize,
    pub offset: usize,
    /// Where its directive's `#` is, among all tokens.
    pub directive: Option<usize>,
}

impl Token<'_> {
    pub fn is_beside(&self, other: &Token<'_>) -> bool {
        (self.file, self.directive) == (other.file, other.directive)
    }
}

#[derive(Default)]
pub struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    /// Where each word stands in code or in a macro's body.
    pub uses: HashMap<&'a str, Vec<usize>>,
    /// Macros and their parameters, which could stand for anything.
    pub unknown: HashSet<&'a str>,
    /// The macros that have a `;`.
    pub with_statements: HashSet<&'a str>,
    /// The macros that take arguments.
    like_functions: HashSet<&'a str>,
}

impl<'a> Tokens<'a> {
    pub fn of(texts: impl Iterator<Item = &'a str>) -> Tokens<'a> {
        let mut unit = Tokens::default();
        for (file, text) in texts.enumerate() {
            let all = Vec::from_iter(tokens(text));
            for line in all.chunk_by(|a, b| b.1 != "\n" || a.1 == "\\") {
                let line = Vec::from_iter(line.iter().filter(|it| !matches!(it.1, "\n" | "\\")));
                let body = match line[..] {
                    [(_, "#"), (_, "define"), (at, name), ref rest @ ..] => {
                        let has_list = text[at + name.len()..].starts_with('(');
                        let list = rest.iter().take_while(|it| has_list && it.1 != ")");
                        unit.unknown.extend(list.map(|it| it.1).chain([*name]));
                        unit.like_functions.extend(has_list.then_some(name));
                        unit.with_statements
                            .extend(rest.iter().any(|it| it.1 == ";").then_some(name));
                        3
                    }
                    [(_, "#"), ..] => line.len(),
                    _ => 0,
                };
                let directive = (body > 0).then_some(unit.all.len());
                for (column, &(offset, text)) in line.into_iter().enumerate() {
                    if column >= body && text.starts_with(is_in_word) {
                        unit.uses.entry(text).or_default().push(unit.all.len());
                    }
                    unit.all.push(Token {
                        text,
                        file,
                        offset,
                        directive,
                    });
                }
            }
        }
        unit.unknown.retain(|it| it.starts_with(is_in_word));
        unit
    }

    /// The tokens from `start` to the first `;`, unless a directive or its end parts them from `here`.
    pub fn statement(&self, here: &Token<'_>, start: usize) -> Vec<&'a str> {
        let mut words = Vec::new();
        for token in self.all[start..].iter().take_while(|it| it.is_beside(here)) {
            words.push(token.text);
            if token.text == ";" {
                break;
            }
        }
        words
    }

    /// Where the text goes on after the macro at `index` and its arguments.
    pub fn after_use(&self, index: usize) -> usize {
        let mut depth = 0;
        let end = self.all[index + 1..].iter().position(|it| {
            depth += i32::from(it.text == "(") - i32::from(it.text == ")");
            depth <= 0
        });
        let takes_arguments = self.like_functions.contains(self.all[index].text);
        index
            + 1
            + end
                .filter(|&it| takes_arguments && it > 0)
                .map_or(0, |it| it + 1)
    }
}
