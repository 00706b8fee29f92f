//! The marker that names a type, and the rules about types.
//!
//! Its first operand is the `sym` of a function whose one generic argument is that type.
//!
//! | After `type` | The type | Refused if |
//! |---|---|---|
//! | `value` | Of the parameter whose name follows as a `&str` | It holds an address of the host |
//! | `buffer` | Of the elements of a parameter, named likewise | Likewise |
//! | `variable` | Of the value of the static whose address follows | Likewise |
//! | `bytes` | As which some bytes are viewed | It has more than numbers |
//! | `view` | Of the elements of a `SliceMut` parameter, whose position follows | |
//! | `element` | Of any other view's elements | |

use super::super::calls::Argument;
use super::super::{Body, Step, Stop, refuse};
use crate::ir::*;
use crate::rustc::import::host_only::crates_in;
use crate::rustc::llvm::{LayoutReader, Val};
use crate::scan::Scanner;
use crate::types::{Layout, Shape, Types, short_name};

/// What rustc puts before the name of a variable that a closure borrows.
const BORROWED: &str = "_ref__";

/// The crate that defines a type, unless the language or `core` does.
fn owner(layout: &Layout) -> Option<&str> {
    let first = crates_in(&layout.name).next();
    first.filter(|it| layout.name.starts_with(it) && *it != "core")
}

/// Whether a type is a raw pointer, or holds one in no crate's own type.
fn is_bare_pointer(types: &Types, id: LayoutId) -> bool {
    let layout = &types.layouts[id];
    layout.name.starts_with('*')
        || owner(layout).is_none()
            && layout.size > 0
            && layout.name != "core::any::TypeId"
            && layout.shape.parts().any(|it| is_bare_pointer(types, it))
}

impl<'a> Body<'_, 'a> {
    /// The generic arguments of the function that a `sym` names. With `deep`, the module also gets
    /// all that they point to.
    pub(super) fn named_types<const N: usize>(
        &mut self,
        function: Option<&Argument<'a>>,
        deep: bool,
    ) -> Step<[LayoutId; N]> {
        let function = match function.map(|it| &it.value) {
            Some(Val::Global(symbol, 0)) => self.text.functions.get(symbol),
            _ => None,
        };
        let mut reader = LayoutReader::new(self.text, &mut self.importer.module.types.layouts);
        let types = function.and_then(|&it| reader.arguments_of(it)?.try_into().ok());
        if deep {
            reader.follow_pointers();
        }
        Ok(types.ok_or("a type whose debug information cannot be read")?)
    }

    /// The items of a constant slice, of `N` bytes each.
    pub(super) fn constant_slice<const N: usize>(
        &mut self,
        slice: Option<&[Argument<'a>]>,
    ) -> Step<Vec<[u8; N]>> {
        let values = self.values(slice.unwrap_or_default())?;
        let operands = Vec::from_iter(values.into_iter().flat_map(|it| it.operands));
        let items = match operands[..] {
            [_, Operand::Constant(_, 0)] => Some(&[][..]),
            [
                Operand::Address(Symbol::Data(id), offset),
                Operand::Constant(_, len),
            ] => {
                let bytes = self.importer.module.data[id].bytes.get(offset as usize..);
                bytes.and_then(|it| it.as_chunks().0.get(..len as usize))
            }
            _ => None,
        };
        Ok(items
            .ok_or("a marker whose slice is not constant")?
            .to_vec())
    }

    pub(super) fn described(
        &mut self,
        words: &mut Scanner<'_>,
        arguments: &[Argument<'a>],
    ) -> Step<()> {
        let [id] = self.named_types(arguments.first(), false)?;
        let types = &mut self.importer.module.types;
        match words.token() {
            role @ ("value" | "buffer") => {
                let name = self.constant_slice::<1>(arguments.get(1..))?;
                let name = String::from_utf8_lossy(name.as_flattened());
                let place = format!("{name}{}", if role == "buffer" { "[_]" } else { "" });
                match self.check_addresses(id, &format!("take `{name}`"), &place) {
                    // The rest is still read, as it may have the only line of the user's.
                    Err(Stop::Problem(problem)) => {
                        self.defer(problem, &[]);
                        Ok(())
                    }
                    other => other,
                }
            }
            "variable" => {
                let name = match arguments.get(1).map(|it| &it.value) {
                    Some(Val::Global(symbol, _))
                        if let Some((_, name)) = symbol.split_once("__") =>
                    {
                        name.into()
                    }
                    _ => short_name(&types.layouts[id].name),
                };
                self.check_addresses(id, &format!("use the static `{name}`"), &name)
            }
            "view" => {
                types
                    .views
                    .push((super::parameter_at(arguments.get(1))?, id));
                Ok(())
            }
            "bytes" if !types.is_only_numbers(id) => refuse(format!(
                "view bytes as `{}`, which has padding or something other than numbers in it; \
                 give each field a view of its own, with an integer for a flag",
                short_name(&types.layouts[id].name)
            )),
            "bytes" | "element" => Ok(()),
            other => Err(format!("the role `{other}` of a type").into()),
        }
    }

    /// `place` is what the user calls a value of the type.
    fn check_addresses(&self, id: LayoutId, action: &str, place: &str) -> Step<()> {
        let types = &self.importer.module.types;
        let callers = Vec::from_iter(self.node.into_iter().flat_map(|it| self.text.frames(it)));
        // A raw pointer is `Send` only on somebody's word. The kernel's own crate may mean a GPU's
        // memory, but another crate's safe methods take it for the host's.
        let hides_pointer = |layout: &Layout| {
            owner(layout).is_some_and(|name| callers.iter().all(|it| it.home[0] != name))
                && layout.shape.parts().any(|it| is_bare_pointer(types, it))
        };
        let Some((path, part)) = types.host_address(id, hides_pointer) else {
            return Ok(());
        };
        let (part, ty) = (&types.layouts[part], short_name(&types.layouts[part].name));
        let last = path.rsplit('.').next().unwrap_or_default();
        let problem = if let Some(captured) = last.strip_prefix(BORROWED) {
            let closure = path[..path.len() - last.len() - 1].replace(BORROWED, "");
            let captured = captured.replace("__", ".");
            format!(
                "the closure `{place}{closure}` holds a reference to `{captured}`, in the host's \
                 memory; copy the value to a variable, and write `move` before the closure"
            )
        } else if part.shape == Shape::FunctionPointer {
            format!(
                "`{place}{path}` is a function pointer, `{ty}`, to the host's code; pass the \
                 function itself as a generic `impl Fn`, or choose it by an enum"
            )
        } else if part.shape != Shape::Reference {
            format!(
                "`{place}{path}` is another crate's `{ty}`, whose raw pointer may be a reference \
                 to the host's memory; hold the value itself, or a `DeviceAddress`"
            )
        } else {
            format!(
                "`{place}{path}` is a reference, `{ty}`, to the host's memory; hold the value \
                 itself, or an index into a buffer that is a parameter of its own"
            )
        };
        refuse(format!("{action}: {problem}"))
    }
}
