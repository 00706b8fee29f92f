//! A kernel's parameters, as a program that has only its handle sees them.

use crate::Kernel;
use std::alloc::Layout;
use std::any::type_name;
use std::ops::Range;

/// How an argument is written into packed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ParameterKind {
    /// The bytes of the Rust value, as the host lays it out.
    ByValue,
    /// `&[T]`: the device address and the number of elements, each a `u64`.
    Slice,
    /// `SliceMut<T>`, written like a slice.
    SliceMut,
    /// `*const T`: the device address, as a `u64`.
    ConstPointer,
    /// `*mut T`, written like a `*const T`.
    MutPointer,
    /// `&Texture<T, D>` or `&Surface<T, D>`: the [address](crate::BufferUse::address) of a listed
    /// image, as a `u64`.
    Image,
    /// `&T`, written like a slice. It has an element for each position of a launch `over` an extent.
    Item,
    /// `&mut T`, likewise.
    ItemMut,
    /// `&mut [T]`, written like a slice. The next parameter is the length of a chunk, as a `u64`.
    ChunksMut,
}

impl ParameterKind {
    pub(crate) fn has_len(self) -> bool {
        use ParameterKind::*;
        match self {
            Slice | SliceMut | Item | ItemMut | ChunksMut => true,
            ByValue | ConstPointer | MutPointer | Image => false,
        }
    }

    pub(crate) const fn needs_over(self) -> bool {
        matches!(self, Self::Item | Self::ItemMut | Self::ChunksMut)
    }
}

/// What `#[kernel]` knows about a parameter, or about a part of one.
#[derive(Clone, Copy)]
pub struct Declared {
    name: &'static str,
    form: Form,
}

#[derive(Clone, Copy)]
enum Form {
    Whole(Whole),
    /// One with no name has that of the parameter.
    Parts(&'static [Declared]),
}

#[derive(Clone, Copy)]
struct Whole {
    kind: ParameterKind,
    type_name: fn() -> &'static str,
    /// Of the value, or of one element.
    item: Layout,
}

#[allow(missing_docs, reason = "only generated code sees these items")]
impl Declared {
    /// `T` is the type of the value, or of the elements.
    pub const fn new<T>(kind: ParameterKind) -> Declared {
        let form = Form::Whole(Whole {
            kind,
            type_name: type_name::<T>,
            item: Layout::new::<T>(),
        });
        Declared { name: "", form }
    }

    pub const fn of_parts(parts: &'static [Declared]) -> Declared {
        let form = Form::Parts(parts);
        Declared { name: "", form }
    }

    pub const fn named(self, name: &'static str) -> Declared {
        Declared { name, ..self }
    }

    pub const fn has_parts(self) -> bool {
        matches!(self.form, Form::Parts(_))
    }

    /// Whether any of these is an item of each position.
    pub(super) const fn need_over(mut all: &[Declared]) -> bool {
        while let [first, rest @ ..] = all {
            if match first.form {
                Form::Whole(whole) => whole.kind.needs_over(),
                Form::Parts(parts) => Declared::need_over(parts),
            } {
                return true;
            }
            all = rest;
        }
        false
    }

    fn flatten(all: &[Declared], outer: &'static str, found: &mut Vec<Parameter>) {
        for declared in all {
            let name = match (outer, declared.name) {
                ("", name) | (name, "") => name,
                (outer, name) => format!("{outer}.{name}").leak(),
            };
            match declared.form {
                Form::Parts(parts) => Declared::flatten(parts, name, found),
                Form::Whole(declared) => {
                    let end = found.last().map_or(0, |last| last.range().end);
                    let offset = end.next_multiple_of(declared.packed().align());
                    found.push(Parameter {
                        name,
                        declared,
                        offset,
                    });
                }
            }
        }
    }
}

impl Whole {
    fn packed(&self) -> Layout {
        match self.kind {
            ParameterKind::ByValue => self.item,
            kind if kind.has_len() => Layout::new::<[u64; 2]>(),
            _ => Layout::new::<u64>(),
        }
    }
}

/// One parameter of a kernel. [`Kernel::launch_packed`] has an example.
#[derive(Clone, Copy)]
pub struct Parameter {
    name: &'static str,
    declared: Whole,
    offset: usize,
}

impl Parameter {
    /// Its name in the source. A pattern is called `argument1`, and so on, and a part of a
    /// parameter `scene.nodes`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// How its argument is written.
    pub fn kind(&self) -> ParameterKind {
        self.declared.kind
    }

    /// The type of the value, elements, texture or surface, as [`std::any::type_name`] gives it.
    pub fn type_name(&self) -> &'static str {
        (self.declared.type_name)()
    }

    /// The size and alignment of that type.
    pub fn type_layout(&self) -> Layout {
        self.declared.item
    }

    /// Where its argument is in the packed bytes.
    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.declared.packed().size()
    }
}

impl std::fmt::Debug for Parameter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parameter")
            .field("name", &self.name())
            .field("kind", &self.kind())
            .field("type_name", &self.type_name())
            .field("range", &self.range())
            .finish()
    }
}

impl Kernel {
    /// The parameters, in order. They are packed as the fields of a `#[repr(C)]` struct would be,
    /// alike for every device. [`launch_packed`](Self::launch_packed) has an example.
    ///
    /// Some of Rust's parameters are several of these:
    ///
    /// | Rust's `p` | Parameters |
    /// |---|---|
    /// | A struct that derives [`Arguments`](crate::Arguments) | `p.field`, for each field |
    /// | An `Option` of a slice | `p`, which is empty for `None`, and the `bool` `p.is_some` |
    /// | `&mut [T]` | `p`, and the `usize` `p.chunk` |
    /// | A view | `p`, from its first element to its last; `p.shape` and `p.strides`; and the `u8` `p.density`, which may always be 0 |
    pub fn parameters(&self) -> Vec<Parameter> {
        let flatten = || {
            let mut found = Vec::new();
            Declared::flatten(self.definition.parameters, "", &mut found);
            found
        };
        self.parameters.get_or_init(flatten).clone()
    }

    /// The size and alignment of that struct.
    pub fn packed_layout(&self) -> Layout {
        let add = |all: Layout, it: &Parameter| all.extend(it.declared.packed()).map(|it| it.0);
        let all = (self.parameters().iter()).try_fold(Layout::new::<()>(), add);
        all.expect("rustc bounds the size of a type").pad_to_align()
    }
}
