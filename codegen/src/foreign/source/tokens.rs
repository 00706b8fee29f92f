//! Reads C++ just well enough to tell its words from its comments and literals.

use std::iter;

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Words, literals, `##`, ends of lines and single signs, each with its offset.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    let pieces = iter::from_fn(move || {
        let rest = &text[start..];
        let piece = &rest[..length(rest, rest.chars().next()?).unwrap_or(rest.len())];
        start += piece.len();
        Some((start - piece.len(), piece))
    });
    pieces.filter(|&(_, it)| {
        it == "\n" || !(it.trim().is_empty() || it.starts_with("//") || it.starts_with("/*"))
    })
}

/// That of the piece that `text` starts with, unless it runs to the end.
fn length(text: &str, first: char) -> Option<usize> {
    match first {
        '/' if text.starts_with("//") => text.find('\n'),
        '/' if text.starts_with("/*") => Some(text[2..].find("*/")? + 4),
        '#' if text.starts_with("##") => Some(2),
        '"' | '\'' => {
            let mut is_escaped = false;
            let end = 1 + text[1..].find(|c| {
                let ends = !is_escaped && (c == first || c == '\n');
                is_escaped = !is_escaped && c == '\\';
                ends
            })?;
            Some(end + usize::from(text[end..].starts_with(first)))
        }
        '0'..='9' => text.find(|c| !is_in_word(c) && c != '\''),
        _ if is_in_word(first) => {
            let (word, rest) = text.split_at(text.find(|c| !is_in_word(c))?);
            let is_raw = ["R", "LR", "uR", "UR", "u8R"].contains(&word) && rest.starts_with('"');
            if !is_raw {
                return Some(word.len());
            }
            let end = format!("){}\"", &rest[1..rest.find('(')?]);
            Some(text.find(&end)? + end.len())
        }
        _ => Some(first.len_utf8()),
    }
}
