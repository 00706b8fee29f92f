//! `bool`, `char`, and `u8` as ASCII.

use crate::table::{Edges, table};

macro_rules! ascii {
    ($name:ident: $ty:ty = $edges:expr, |$a:ident, $b:ident, $c:ident| $($more:expr,)*) => {
        table! {
            $name: $ty = $edges, |$a, $b, $c|
            ($a.is_ascii(), $a.is_ascii_alphabetic()), ($a.is_ascii_digit(), $a.is_ascii_hexdigit()),
            ($a.is_ascii_uppercase(), $a.is_ascii_lowercase()), $a.is_ascii_alphanumeric(),
            ($a.is_ascii_graphic(), $a.is_ascii_punctuation()),
            ($a.is_ascii_whitespace(), $a.is_ascii_control()),
            ($a.to_ascii_uppercase(), $a.to_ascii_lowercase()), $a.eq_ignore_ascii_case(&$b),
            { $a.make_ascii_uppercase(); $a }, { $a.make_ascii_lowercase(); $a },
            $($more,)*
        }
    };
}

fn bytes_edges() -> Edges<u8> {
    Edges {
        few: b"@AZ[`az{\xC1\xE1".into(),
        many: (0..=255).collect(),
    }
}

ascii!(byte: u8 = bytes_edges(), |a, b, c| a as char,);

fn char_edges() -> Edges<char> {
    let spaces = ('\0'..=char::MAX)
        .filter(|c| c.is_whitespace())
        .map(u32::from);
    let ends = spaces.chain([0x141, 0x800, 0xD7FF, 0xE000, 0x1_0000, 0x10_FFFF]);
    let many = ends.flat_map(|code| code - 1..=code + 1).chain(0..0x100);
    Edges {
        // As a radix, the first five are 1, 2, 10, 36 and 37.
        few: "\x01\x02\n$%09@AZ[az{Łš".chars().collect(),
        many: many.filter_map(char::from_u32).collect(),
    }
}

ascii! {
    character: char = char_edges(), |a, b, c|
    (a == b, a != b), (a < b, a <= b), (a > b, a >= b),
    (a as u8, a as i8), (a as u16, a as i16), (a as u32, a as i32), (a as u64, a as i64),
    (a as u128, a as i128), (a as usize, a as isize),
    char::from_u32(a as u32 + 1), char::from_u32((a as u32).wrapping_sub(1)),
    char::try_from(a as u32 + 1), (u8::try_from(a), u16::try_from(a)),
    unsafe { char::from_u32_unchecked(a as u32) },
    char::from_digit(a as u32, b as u32), char::from_digit(a as u32, 36),
    a.to_digit(b as u32), a.to_digit(36), a.is_digit(b as u32),
    (a.is_whitespace(), a.is_control()), (a.len_utf8(), a.len_utf16()),
}

table! {
    boolean: bool = Edges { few: vec![false, true], many: vec![] }, |a, b, c|
    !a, a & b, a | b, a ^ b, a && b, a || b, { a ^= b; a },
    (a == b, a != b), (a < b, a <= b), (a > b, a >= b),
    (a as u8, a as i8), (a as u16, a as i16), (a as u32, a as i32), (a as u64, a as i64),
    (a as u128, a as i128), (a as usize, a as isize),
    a.then(|| 1 / b as u8), a.then_some(1 / b as u8),
}
