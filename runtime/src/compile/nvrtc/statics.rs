//! Applies [`keep_statics`] to all that a compilation reads, but the toolkit's headers.

use super::Request;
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
    let is_define = |it: &&mut String| it.starts_with("-D") || it.starts_with("--define-macro");
    let headers = kept.headers.iter_mut().map(|it| &mut it.1);
    let defines = kept.options.iter_mut().filter(is_define);
    keep_statics(&mut kept.source, headers.chain(defines));
    if kept.headers.ends_with(&on_disk) {
        kept.headers.truncate(request.headers.len());
        return kept;
    }
    // The marked copies are in memory, where NVRTC knows a header only by the name in the `#include`.
    for (number, (own, text)) in kept.headers.iter_mut().enumerate() {
        let beside = Path::new(own)
            .parent()
            .filter(|_| number >= request.headers.len());
        let Ok(rewritten) = rewrite_includes::<Infallible>(text, |name, quoted| {
            let is_embedded = request.headers.iter().any(|it| it.0 == name);
            let path = found.users_file(name, beside.filter(|_| quoted));
            Ok(path
                .filter(|_| !is_embedded)
                .map(|it| format!("\"{}\"", it.display())))
        });
        *text = rewritten;
    }
    kept
}
