//! `char` and `bool`, and `u8` as ASCII.

use chevrons_macros::library;

pub trait Ascii: Copy + PartialEq {}

impl Ascii for u8 {}

impl Ascii for char {}

#[library(extend)]
impl<T: Ascii> AsciiText for T {
    fn is_ascii(&self) -> bool {
        byte(*self) < 0x80
    }

    fn is_ascii_uppercase(&self) -> bool {
        matches!(byte(*self), b'A'..=b'Z')
    }

    fn is_ascii_lowercase(&self) -> bool {
        matches!(byte(*self), b'a'..=b'z')
    }

    fn is_ascii_alphabetic(&self) -> bool {
        matches!(byte(*self), b'A'..=b'Z' | b'a'..=b'z')
    }

    fn is_ascii_digit(&self) -> bool {
        matches!(byte(*self), b'0'..=b'9')
    }

    fn is_ascii_alphanumeric(&self) -> bool {
        matches!(byte(*self), b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z')
    }

    fn is_ascii_hexdigit(&self) -> bool {
        matches!(byte(*self), b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f')
    }

    fn is_ascii_graphic(&self) -> bool {
        matches!(byte(*self), b'!'..=b'~')
    }

    fn is_ascii_whitespace(&self) -> bool {
        matches!(byte(*self), b' ' | b'\t' | b'\n' | 0x0C | b'\r')
    }

    fn is_ascii_control(&self) -> bool {
        matches!(byte(*self), ..b' ' | 0x7F)
    }

    fn is_ascii_punctuation(&self) -> bool {
        self.is_ascii_graphic() && !self.is_ascii_alphanumeric()
    }

    fn to_ascii_uppercase(&self) -> T {
        if self.is_ascii_lowercase() {
            other_case(*self)
        } else {
            *self
        }
    }

    fn to_ascii_lowercase(&self) -> T {
        if self.is_ascii_uppercase() {
            other_case(*self)
        } else {
            *self
        }
    }

    fn make_ascii_uppercase(&mut self) {
        *self = self.to_ascii_uppercase();
    }

    fn make_ascii_lowercase(&mut self) {
        *self = self.to_ascii_lowercase();
    }

    fn eq_ignore_ascii_case(&self, other: &T) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }
}

/// Everything beyond a byte becomes one that is not ASCII either.
#[library(twin)]
fn byte<T>(letter: T) -> u8 {
    let code = intrinsic!(cast(letter) -> u32);
    if code < 0xFF { code as u8 } else { 0xFF }
}

#[library(twin)]
fn other_case<T>(letter: T) -> T {
    intrinsic!(cast(byte(letter) ^ 0x20) -> T)
}

#[library(extend)]
impl Chars for char {
    fn from_u32(code: u32) -> Option<char> {
        match code {
            0xD800..0xE000 | 0x11_0000.. => None,
            _ => Some(intrinsic!(cast(code) -> char)),
        }
    }

    fn from_u32_unchecked(code: u32) -> char {
        intrinsic!(cast(code) -> char)
    }

    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
        match digit {
            _ if digit >= radix => None,
            ..10 => Some((b'0' + digit as u8) as char),
            _ => Some((b'a' - 10 + digit as u8) as char),
        }
    }

    fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(
            matches!(radix, 2..=36),
            "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
        );
        let digit = match byte(self).to_ascii_lowercase() {
            digit @ b'0'..=b'9' => (digit - b'0') as u32,
            letter @ b'a'..=b'z' => (letter - b'a' + 10) as u32,
            _ => radix,
        };
        if digit < radix { Some(digit) } else { None }
    }

    fn is_digit(self, radix: u32) -> bool {
        matches!(self.to_digit(radix), Some(_))
    }

    fn is_control(self) -> bool {
        matches!(self as u32, ..0x20 | 0x7F..0xA0)
    }

    fn is_whitespace(self) -> bool {
        matches!(
            self as u32,
            0x09..=0x0D | 0x20 | 0x85 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000
        )
    }

    fn len_utf8(self) -> usize {
        match self as u32 {
            ..0x80 => 1,
            ..0x800 => 2,
            ..0x1_0000 => 3,
            _ => 4,
        }
    }

    fn len_utf16(self) -> usize {
        if self <= '\u{FFFF}' { 1 } else { 2 }
    }
}

#[library(extend)]
impl Bools for bool {
    fn then<T, F: FnOnce() -> T>(self, make: F) -> Option<T> {
        if self { Some(make()) } else { None }
    }

    fn then_some<T>(self, value: T) -> Option<T> {
        if self { Some(value) } else { None }
    }
}
