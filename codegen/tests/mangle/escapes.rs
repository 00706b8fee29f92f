//! Rust names as C identifiers.

use std::collections::HashMap;

use chevrons_codegen::mangle::identifier;

#[test]
fn ordinary_names_are_kept() {
    for name in ["saxpy", "add_u32_x4", "_private", "Vec3", "a__b", "std"] {
        assert_eq!(identifier(name), name);
    }
    assert_eq!(identifier("r#match"), "match");
}

#[test]
fn escapes_show_the_code_point() {
    assert_eq!(identifier("出力"), "_U51FA__U529B_");
    assert_eq!(identifier("𝑥2"), "_U1D465_2");
    assert_eq!(identifier("2d"), "_U0032_d");
    assert_eq!(identifier("MAX_U8"), "MAX_U005F_U8");
}

#[test]
fn names_that_look_like_escapes_stay_distinct_and_valid() {
    const PIECES: [&str; 10] = ["_", "U", "_U", "00F6", "005F", "ö", "{{", "}}", "a", " "];
    let mut names = vec![String::new()];
    let mut seen = HashMap::new();
    for _ in 0..=5 {
        for name in &names {
            let escaped = identifier(name);
            assert!(escaped.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic()));
            assert!(
                escaped
                    .bytes()
                    .all(|b| b == b'_' || b.is_ascii_alphanumeric())
            );
            assert_eq!(seen.entry(escaped).or_insert_with(|| name.clone()), name);
        }
        let longer = |name: &String| PIECES.map(|piece| format!("{name}{piece}"));
        names = names.iter().flat_map(longer).collect();
    }
}
