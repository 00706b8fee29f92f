//! Text, however an editor or a shell saved it.
//!
//! It is UTF-8 unless a byte-order mark says UTF-16. No other encoding is guessed: the second byte
//! of a Shift-JIS or GBK character can be a backslash, which in C++ joins a comment to the next line.

use encoding_rs::UTF_8;

/// CUDA C++ with `\n` for line ends, or else the number of the first line that is not text.
pub fn source(saved: &[u8]) -> Result<String, usize> {
    let (text, _, is_malformed) = UTF_8.decode(saved);
    let text = tidy(&text);
    let is_flaw = |c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER;
    match text.find(is_flaw) {
        Some(at) => Err(text[..at].matches('\n').count() + 1),
        None => Ok(text),
    }
}

/// PTX as ASCII, which is all that `ptxas` takes. Other characters belong only in comments and file
/// names, where their encoding changes nothing, since PTX joins no lines. `None` if it is not text.
pub fn ptx(saved: &[u8]) -> Option<String> {
    let text = tidy(&UTF_8.decode(saved).0);
    (!text.contains('\0')).then(|| text.replace(|c: char| !c.is_ascii(), "?"))
}

/// Gives every line the same end, and removes a terminator.
fn tidy(text: &str) -> String {
    let text = text.trim_end_matches(['\0', '\x1a']);
    // Some tools add a line end after the terminator.
    let text = match text.split_once('\0') {
        Some((text, rest)) if rest.trim_matches(['\0', '\r', '\n']).is_empty() => text,
        _ => text,
    };
    (text.replace("\r\r\n", "\n"))
        .replace("\r\n", "\n")
        .replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::{ptx, source};
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    #[test]
    fn every_way_of_saving_unicode_gives_the_same_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let pieces = ["x", " ", ";\n", "// é ", "能\u{fffd}", "\\\n", "\t"];
            let middle = (0..random.usize(..12)).map(|_| pieces[random.usize(..7)]);
            let text = format!("#{};", String::from_iter(middle));
            let saved = text.replace('\n', ["\n", "\r\n", "\r"][random.usize(..3)])
                + ["", "\0", "\0\n"][random.usize(..3)];
            let marked = format!("\u{feff}{saved}");
            let mut bytes: Vec<u8> = match random.u8(..4) {
                0 => saved.into(),
                1 => marked.into(),
                2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            assert_eq!(source(&bytes), Ok(text), "{bytes:?}");
            let at = random.usize(..bytes.len());
            bytes[at] = random.u8(..);
            assert!(!source(&bytes).is_ok_and(|text| text.contains(['\0', '\r'])));
        }
    }

    #[test]
    fn another_encoding_is_refused_at_its_line_in_source_and_harmless_in_ptx() {
        for (encoding, comment) in [
            (SHIFT_JIS, "機能"),
            (GBK, "错誠"),
            (BIG5, "成功"),
            (EUC_KR, "한글"),
            (WINDOWS_1251, "шаг"),
            (WINDOWS_1252, "café"),
        ] {
            let text = format!("first;\r\n// {comment}\r\nlast;\r\n");
            let saved = encoding.encode(&text).0;
            assert_eq!(source(&saved), Err(2), "{comment}");
            let read = ptx(&saved).unwrap();
            let code = read.lines().filter(|line| !line.starts_with("// "));
            assert_eq!(Vec::from_iter(code), ["first;", "last;"]);
            assert!(read.is_ascii());
        }
    }

    #[test]
    fn utf_16_needs_its_mark_and_must_be_whole() {
        let units = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(source(&units("int a;")), Err(1));
        assert_eq!(ptx(&units(".version")), None);
        let marked = units("\u{feff}int a;\nint b;");
        assert_eq!(source(&marked[..marked.len() - 1]), Err(2));
    }
}
