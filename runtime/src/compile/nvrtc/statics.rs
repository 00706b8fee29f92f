//! Applies [`keep_statics`] to all that a compilation reads, but the toolkit's headers.
//!
//! The headers on disk are given to NVRTC as copies if one of them is marked, has a byte-order mark, or includes a
//! neighbour with the name of a built-in header.

use super::{Request, is_define};
use crate::compile::cache::Headers;
use chevrons_codegen::foreign::source::keep_statics;
use chevrons_compiler::cpp_text::rewrite_includes;
use std::convert::Infallible;
use std::fs;
use std::path::Path;

/// The same request, with the static variables of foreign source kept from being optimised away.
pub(super) fn keep(request: &Request) -> Request {
    let mut kept = request.clone();
    if request.headers.is_empty() {
        return kept;
    }
    let found = Headers::of(request);
    let read = |path: &Path| Some((path.to_str()?.to_owned(), fs::read_to_string(path).ok()?));
    let on_disk = Vec::from_iter(found.files.keys().filter_map(|it| read(it)));
    kept.headers.extend_from_slice(&on_disk);
    let headers = kept.headers.iter_mut().map(|it| &mut it.1);
    let defines = kept.options.iter_mut().filter(|it| is_define(it));
    keep_statics(&mut kept.source, headers.chain(defines));
    if on_disk.is_empty() {
        return kept;
    }
    let mut must_copy = !kept.headers.ends_with(&on_disk);
    let mut copies = kept.headers.clone();
    // NVRTC knows a header in memory only by the name in the `#include`, and prefers it to one on disk.
    for (number, (own, text)) in copies.iter_mut().enumerate() {
        let beside = Path::new(own).parent();
        let beside = beside.filter(|_| number >= request.headers.len());
        let plain = text.trim_start_matches('\u{feff}');
        must_copy |= plain.len() < text.len();
        let Ok(rewritten) = rewrite_includes::<Infallible>(plain, |name, quoted| {
            let beside = beside.filter(|it| quoted && it.join(name).is_file());
            let is_in_memory = request.headers.iter().any(|it| it.0 == name);
            must_copy |= is_in_memory && beside.is_some();
            let path = found.users_file(name, beside);
            let path = path.filter(|_| !is_in_memory || beside.is_some());
            Ok(path.map(|it| format!("\"{}\"", it.display())))
        });
        *text = rewritten;
    }
    match must_copy {
        true => kept.headers = copies,
        false => kept.headers.truncate(request.headers.len()),
    }
    kept
}
