//! The C++ that every program starts with, and how a user's text is put into C++.
//!
//! A header is paragraphs, each of which defines one name, perhaps overloaded: the word before
//! its first parenthesis outside comments. A paragraph may use only those before it.

use std::collections::HashSet;
use std::fmt::Write;

const HEADERS: [&str; 18] = [
    include_str!("memory.cuh"),
    include_str!("integer.cuh"),
    include_str!("float.cuh"),
    include_str!("thread.cuh"),
    include_str!("warp.cuh"),
    include_str!("atomic.cuh"),
    include_str!("grid.cuh"),
    include_str!("texture.cuh"),
    include_str!("fast.cuh"),
    include_str!("half.cuh"),
    include_str!("fp8.cuh"),
    include_str!("tile.cuh"),
    include_str!("groups.cuh"),
    include_str!("cluster.cuh"),
    include_str!("bulk.cuh"),
    include_str!("pipeline.cuh"),
    include_str!("print.cuh"),
    include_str!("operations.cuh"),
];

fn words(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.lines().filter(|line| !line.starts_with(['/', '#']));
    lines.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
}

fn defined_name(paragraph: &str) -> Option<&str> {
    let mut code = paragraph.lines().filter(|line| !line.starts_with('/'));
    let (before, _) = code.find_map(|line| line.split_once('('))?;
    words(before).last()
}

fn used_by(code: &str) -> String {
    let mut wanted: HashSet<_> = words(code).collect();
    // A checkout on Windows may have changed the line ends.
    let headers = HEADERS.map(|header| header.replace('\r', ""));
    let paragraphs: Vec<_> = headers.iter().flat_map(|h| h.split("\n\n")).collect();
    let mut used = Vec::new();
    for paragraph in paragraphs.into_iter().rev() {
        if defined_name(paragraph).is_some_and(|name| wanted.contains(name)) {
            wanted.extend(words(paragraph));
            used.push(format!("{}\n\n", paragraph.trim_end()));
        }
    }
    used.into_iter().rev().collect()
}

/// `code` after what it uses of the support headers.
pub fn translation_unit(code: &str) -> String {
    format!(
        "{}\nnamespace chevrons {{\n\n{}\n{}{code}\n}}  // namespace chevrons\n",
        include_str!("launch.cuh"),
        include_str!("types.cuh"),
        used_by(code),
    )
}

/// What NVRTC has to be told to get loops right below compute capability 10.0.
///
/// By default it takes a loop that is left when `i + k < i`, as any checked `i + k` is, for a loop
/// of one round. These turn that guess off. They are not documented, but 12.0, 12.9, 13.0 and 13.5
/// have them, and those only warn of an unknown option in the second's place. 12.0
/// ignores them from its second compilation on if they are given twice.
pub const SOUND_LOOPS: [&str; 2] = ["-Xnvvm=-Xopt", "-Xnvvm=-track-trip-count-more=0"];

/// What NVRTC has to be told for such a unit, apart from the architecture and line information.
pub fn nvrtc_options(fmad: bool, fast_math: bool) -> Vec<&'static str> {
    let fused = fmad || fast_math;
    let mut flags = vec!["--std=c++17", "--device-int128", "--disable-warnings"];
    flags.push(if fused { "--fmad=true" } else { "--fmad=false" });
    flags.extend(fast_math.then_some("--use_fast_math"));
    flags
}

/// What comes before a kernel's name to limit its registers.
pub fn launch_bounds(max_threads: Option<u32>, min_blocks: Option<u32>) -> String {
    match (max_threads, min_blocks) {
        (None, None) => String::new(),
        (Some(threads), None) => format!("__launch_bounds__({threads}) "),
        (threads, Some(blocks)) => {
            format!("__launch_bounds__({}, {blocks}) ", threads.unwrap_or(1024))
        }
    }
}

/// The part of a Rust name that is safe in any C++ compiler.
pub fn plain(name: &str, fallback: &str) -> String {
    let words = name
        .trim_start_matches("r#")
        .split(|c: char| !c.is_ascii_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>();
    match name.join("_") {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        _ => fallback.into(),
    }
}

/// A C++ string literal that holds exactly `text`, on one line.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        _ = match byte {
            b'"' | b'\\' | b'?' => write!(literal, "\\{}", byte as char),
            b'\n' => write!(literal, "\\n"),
            b'\t' => write!(literal, "\\t"),
            b' '..=b'~' => write!(literal, "{}", byte as char),
            _ => write!(literal, "\\{byte:03o}"),
        };
    }
    literal + "\""
}

/// A directive that gives the next line its place in the Rust source.
pub fn line_directive(name: &str, line: u32) -> String {
    let mut file = String::new();
    for c in name.chars() {
        match c {
            '\\' | '?' => _ = write!(file, "\\{c}"),
            // NVRTC copies the name into PTX without escaping these.
            '"' => file.push('\''),
            _ if c.is_control() => file.push('_'),
            _ => file.push(c),
        }
    }
    format!("#line {} \"{file}\"\n", line.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_string_in_cpp_and_in_ptx() {
        let directive = line_directive("dé \"q\"\n\\??/*/a.rs", 3);
        assert_eq!(directive, "#line 3 \"dé 'q'_\\\\\\?\\?/*/a.rs\"\n");
    }
}
