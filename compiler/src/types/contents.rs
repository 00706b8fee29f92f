//! What a type holds, for the rules about what a kernel may be given.

use super::{Layout, Shape, Types};
use crate::ir::{LayoutId, Table};

impl Types {
    /// The first part of a type that is a reference, a function pointer or what `is_address` picks,
    /// and the way to it, as in `.rows[_].0`.
    pub(crate) fn host_address(
        &self,
        mut id: LayoutId,
        is_address: impl Fn(&Layout) -> bool,
    ) -> Option<(String, LayoutId)> {
        let holds = self.each(|layout, known: &Table<_, bool>| match layout.shape {
            Shape::Reference | Shape::FunctionPointer => true,
            Shape::Array(_, 0) => false,
            _ => is_address(layout) || layout.shape.parts().any(|part| known[part]),
        });
        let mut path = String::new();
        while holds[id] {
            let shape = &self.layouts[id].shape;
            if let Shape::Array(item, _) = *shape {
                (path, id) = (path + "[_]", item);
            } else if let Some(field) = shape.fields().iter().find(|it| holds[it.layout]) {
                (path, id) = (path + "." + &field.name, field.layout);
            } else {
                return Some((path, id));
            }
        }
        None
    }

    /// Whether any bytes are a value of the type, and a value leaves none unset.
    pub(crate) fn is_only_numbers(&self, id: LayoutId) -> bool {
        let answers = self.each(|layout, known: &Table<_, bool>| match layout.shape {
            Shape::Number => true,
            Shape::Array(item, _) => known[item],
            Shape::Struct(_) => {
                let parts = || layout.shape.parts();
                let bytes: u64 = parts().map(|part| self.layouts[part].size).sum();
                bytes == layout.size && parts().all(|part| known[part])
            }
            _ => false,
        });
        answers[id]
    }

    /// Answers a question about each type, given the answers for its parts.
    pub(super) fn each<T>(
        &self,
        answer: impl Fn(&Layout, &Table<LayoutId, T>) -> T,
    ) -> Table<LayoutId, T> {
        let mut known = Table::default();
        for layout in self.layouts.values() {
            known.push(answer(layout, &known));
        }
        known
    }
}
