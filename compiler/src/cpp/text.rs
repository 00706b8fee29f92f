//! Reads C++ just well enough to tell its words from its comments and literals, and to find its directives.

use std::iter;

/// Whether a name or a number can have this character.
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
        '/' if text.starts_with("//") => end_of_line(text),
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

/// The text with spaces for its comments and for the line ends within those and raw strings. No byte moves.
pub fn without_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len());
    for (offset, token) in tokens(text).chain([(text.len(), "")]) {
        code.extend(iter::repeat_n(' ', offset - code.len()));
        match token.starts_with(is_in_word) {
            true => code += &token.replace('\n', " "),
            false => code += token,
        }
    }
    code
}

/// Each line with those that a backslash joins to it, and its offset.
pub fn lines(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut start = 0;
    iter::from_fn(move || {
        let rest = &code[start..];
        let line = &rest[..end_of_line(rest).map_or(rest.len(), |it| it + 1)];
        start += line.len();
        (!line.is_empty()).then_some((start - line.len(), line))
    })
}

fn end_of_line(text: &str) -> Option<usize> {
    let mut ends = text.match_indices('\n').map(|it| it.0);
    ends.find(|&it| !text[..it].trim_end_matches('\r').ends_with('\\'))
}

/// Passes over spaces, and the backslashes that join lines.
pub fn skip_space(code: &str) -> &str {
    code.trim_start_matches(|c: char| c.is_whitespace() || c == '\\')
}

/// The word after a line's `#`, and the rest of the line.
pub fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = skip_space(skip_space(line).strip_prefix('#')?);
    Some(rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len())))
}

/// The name of a header that some code starts with, whether it is in quotes, and what follows it.
pub fn header_name(code: &str) -> Option<(&str, bool, &str)> {
    let code = skip_space(code);
    let (name, rest) = match code.strip_prefix('"') {
        Some(inside) => inside.split_once('"')?,
        None => code.strip_prefix('<')?.split_once('>')?,
    };
    Some((name, code.starts_with('"'), rest))
}

/// The macro that is defined if this header is built in. NVRTC 12.0's `__has_include` sees none in memory.
pub fn presence_macro(header: &str) -> String {
    let name = header.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("CHEVRONS_HAS_{name}")
}

/// Lets `rename` say what follows each `#include`, given the header's name and whether that is in quotes.
/// No line moves.
pub fn rewrite_includes<E>(
    text: &str,
    mut rename: impl FnMut(&str, bool) -> Result<Option<String>, E>,
) -> Result<String, E> {
    let (code, mut rewritten, mut copied) = (without_comments(text), String::new(), 0);
    for (start, line) in lines(&code) {
        if let Some(("include", rest)) = directive(line)
            && let Some((name, quoted, rest)) = header_name(rest)
            && let Some(operand) = rename(name, quoted)?
        {
            let end = start + line.len() - rest.len();
            let breaks = "\n".repeat(text[start..end].matches('\n').count());
            rewritten.extend([&text[copied..start], &breaks, "#include ", &operand]);
            copied = end;
        }
    }
    Ok(rewritten + &text[copied..])
}

#[test]
fn only_whole_directives_outside_comments_and_strings_are_rewritten() {
    let unchanged = "// #include <a> \\\n#include <a>\n/*\n#include <a>\n*/ R\"(\n#include <a>\n)\"\n#include <a\n#include_next <a>\n";
    let text = format!("{unchanged} # include\t\"é/a b.h\" // \"c\"\n/* c\n*/#include \\\n<x>");
    let rename = |name: &str, quoted| Ok::<_, ()>(Some(format!("[{name}, {quoted}]")));
    assert_eq!(
        rewrite_includes(&text, rename),
        Ok(format!(
            "{unchanged}#include [é/a b.h, true] // \"c\"\n\n\n#include [x, false]"
        ))
    );
    for (end, _) in text.char_indices() {
        let lines = |text: &str| text.matches('\n').count();
        let rewritten = rewrite_includes(&text[..end], rename).unwrap();
        assert_eq!(lines(&rewritten), lines(&text[..end]));
    }
}
