//! Reads the text in which the macros hand over a function.
//!
//! The text is a tree in prefix order, with a space after each word: an enum is its variant's
//! name and then its fields, a list is its length and then its items, and a string is its length
//! in bytes and then its bytes. One string literal costs rustc far less than a constant tree.

/// What is left of the text.
pub struct Reader<'a>(pub &'a str);

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Option<&'a str> {
        let (word, rest) = self.0.split_once(' ')?;
        self.0 = rest;
        Some(word)
    }
}

pub trait Read: Sized {
    fn read(reader: &mut Reader<'_>) -> Option<Self>;
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Read for $ty {
            fn read(reader: &mut Reader<'_>) -> Option<Self> {
                reader.word()?.parse().ok()
            }
        }
    )*};
}
words!(bool u32 usize u128);

impl Read for String {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let len = usize::read(reader)?;
        let (text, rest) = reader.0.split_at_checked(len)?;
        reader.0 = rest.strip_prefix(' ')?;
        Some(text.to_owned())
    }
}

impl<T: Read> Read for Box<T> {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        T::read(reader).map(Box::new)
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        (0..usize::read(reader)?).map(|_| T::read(reader)).collect()
    }
}

impl<T: Read> Read for Option<T> {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        match usize::read(reader)? {
            0 => Some(None),
            _ => T::read(reader).map(Some),
        }
    }
}

impl<A: Read, B: Read> Read for (A, B) {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        Some((A::read(reader)?, B::read(reader)?))
    }
}

/// Declares structs or enums together with their readers.
macro_rules! readable {
    ($($(#[$meta:meta])* pub struct $name:ident {
        $($(#[$field_meta:meta])* pub $field:ident: $ty:ty,)*
    })+) => {$(
        $(#[$meta])* pub struct $name { $($(#[$field_meta])* pub $field: $ty,)* }

        impl Read for $name {
            fn read(reader: &mut Reader<'_>) -> Option<Self> {
                Some(Self { $($field: Read::read(reader)?,)* })
            }
        }
    )+};
    ($($(#[$meta:meta])* pub enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident $(($($ty:ty),*))?,)*
    })+) => {$(
        $(#[$meta])* pub enum $name { $($(#[$variant_meta])* $variant $(($($ty),*))?,)* }

        impl Read for $name {
            fn read(reader: &mut Reader<'_>) -> Option<Self> {
                Some(match reader.word()? {
                    $(stringify!($variant) => Self::$variant $(($(<$ty>::read(reader)?),*))?,)*
                    _ => return None,
                })
            }
        }
    )+};
}
pub(super) use readable;
