//! What `core` knows about the length of an iterator. It takes short cuts by that, and they show in
//! how often a closure runs, so the stand-ins take the same ones.

use chevrons_codegen::type_name::{Name, parse};
use std::any::type_name;
use std::iter::*;
use std::ops::{Range, RangeFrom, RangeInclusive};
use std::{array, option, result, slice};

/// Whether `$name` is that of one of the types, whatever its arguments.
macro_rules! among {
    ($name:expr, $($ty:ty),*) => { [$(type_name::<$ty>()),*].map(path).contains(&path($name)) };
}

fn path(name: &str) -> &str {
    name.split('<').next().unwrap_or(name)
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Trust {
    Unknown,
    /// The length is known.
    Counted,
    /// Any item can be reached directly.
    Indexed,
}

/// Iterators whose first item is all that a `Cursor` needs.
pub fn starts_at_item(name: &str) -> bool {
    is_slice(name)
        || among!(
            name,
            option::IntoIter<()>,
            option::Iter<()>,
            option::IterMut<()>,
            Once<()>
        )
        || among!(
            name,
            result::IntoIter<()>,
            result::Iter<()>,
            result::IterMut<()>,
            Empty<()>
        )
}

fn is_slice(name: &str) -> bool {
    among!(name, slice::Iter<()>, slice::IterMut<()>)
}

fn is_pieces(name: &str) -> bool {
    use slice::*;
    among!(
        name,
        Chunks<()>,
        ChunksMut<()>,
        ChunksExact<()>,
        ChunksExactMut<()>,
        Windows<()>
    )
}

pub fn is_view(name: &str) -> bool {
    among!(name, <crate::SliceMut<()> as IntoIterator>::IntoIter)
}

/// Whether it has an end, and skipping its items has no effect.
fn is_plain_name(name: &str) -> bool {
    starts_at_item(name)
        || is_pieces(name)
        || is_view(name)
        || among!(name, Range<()>, RangeInclusive<()>, array::IntoIter<(), 0>)
}

fn trust(name: &str) -> Trust {
    use Trust::*;
    type E = Empty<()>;
    let arguments = match parse(name) {
        Name::Reference(to, _) => return trust(to).min(Counted),
        Name::Path(_, arguments) => arguments,
        _ => return Unknown,
    };
    let inner = |index: usize| arguments.get(index).map_or(Unknown, |name| trust(name));
    let narrow = !matches!(arguments[..], ["u128" | "i128" | "char"]);
    if is_slice(name) || is_pieces(name) || among!(name, Range<()>) && narrow {
        Indexed
    } else if is_plain_name(name) && !is_view(name)
        || among!(name, RangeFrom<()>, Repeat<()>, RepeatN<()>, RepeatWith<()>)
    {
        Counted
    } else if among!(name, Map<E, ()>, Copied<E>, Cloned<E>, Enumerate<E>, Fuse<E>) {
        inner(0)
    } else if among!(name, Rev<E>, Peekable<E>, Take<E>) {
        inner(0).min(Counted)
    } else if among!(name, Zip<E, E>) {
        inner(0).min(inner(1))
    } else if among!(name, Chain<E, E>) {
        inner(0).min(inner(1)).min(Counted)
    } else if among!(name, Skip<E>) && inner(0) == Indexed {
        Indexed
    } else if among!(name, StepBy<E>) && inner(0) == Indexed {
        Counted
    } else {
        Unknown
    }
}

pub fn is_counted<I>() -> bool {
    trust(type_name::<I>()) >= Trust::Counted
}

pub fn is_indexed<I>() -> bool {
    trust(type_name::<I>()) == Trust::Indexed
}

pub fn is_plain<I>() -> bool {
    is_plain_name(type_name::<I>())
}

/// Whether advancing it can neither panic, nor call a closure, nor change another iterator.
pub fn is_pure<I>() -> bool {
    fn pure(name: &str) -> bool {
        type E = Empty<()>;
        let adapter =
            among!(name, Copied<E>, Enumerate<E>, Rev<E>, Skip<E>, Take<E>, StepBy<E>, Zip<E, E>);
        match parse(name) {
            Name::Path(_, sources) if adapter => sources.into_iter().all(pure),
            _ => is_plain_name(name),
        }
    }
    pure(type_name::<I>())
}

/// Whether a `Zip` may count its pairs up front. Wide ranges can have more than a `usize` holds.
pub fn is_measured<A, B>() -> bool {
    let wide = ["RangeInclusive", "128>"].map(|part| type_name::<Zip<A, B>>().contains(part));
    is_indexed::<Zip<A, B>>() || is_pure::<Zip<A, B>>() && wide == [false; 2]
}

pub fn is_range<I>() -> bool {
    path(type_name::<I>()) == path(type_name::<Range<()>>())
}

pub fn is_array(name: &str) -> bool {
    among!(name, array::IntoIter<(), 0>)
}
