//! The stable sort without the heap.
//!
//! `core` asks the heap for scratch space if 4,096 bytes of stack are too few. Its sort proper needs
//! room for only half of the items. So the function that finds the space gives way to one that sorts
//! windows of twice that room, as an insertion sort whose items are half windows. A stable sort has
//! only one result. The time is quadratic in the number of windows, each of which is one merge.

use super::Importer;
use crate::ir::*;
use crate::rustc::llvm::{Definition, LayoutReader};

const FINDS_SPACE: &str = "core::slice::sort::stable::driftsort_main";
const SORTS: &str = "core::slice::sort::stable::drift::sort";
const SCRATCH_BYTES: u64 = 4096;
/// The fewest items that the sort takes as scratch space.
const FEWEST_ITEMS: u64 = 48;

impl<'a> Importer<'a> {
    /// What stands for a function, if it is the one that would use the heap.
    pub(super) fn sort_in_windows(
        &self,
        function: &Function,
        text: usize,
        definition: Definition<'a>,
    ) -> Option<Function> {
        use Type::{Bool, I64, Ptr};
        function.name.starts_with(FINDS_SPACE).then_some(())?;
        let sort = (function.callees()).find(|&id| self.path(id).starts_with(SORTS))?;
        let is_known = function.parameters()? == [Ptr, I64, Ptr]
            && self.signature(sort)? == (vec![Ptr, I64, Ptr, I64, Bool, Ptr], Vec::new());
        is_known.then_some(())?;

        let mut layouts = Table::default();
        let item = LayoutReader::new(&self.texts[text], &mut layouts).arguments_of(definition)?;
        let item = &layouts[*item.first()?];
        let room = SCRATCH_BYTES.checked_div(item.size)?.max(FEWEST_ITEMS);
        let mut windows = windows(item.size, item.align, room)?;
        let blocks = windows.blocks.values_mut();
        (blocks.flat_map(|it| &mut it.instructions))
            .filter(|it| matches!(it.op, Op::Call(_)))
            .for_each(|call| call.op = Op::Call(sort));
        windows.name.clone_from(&function.name);
        Some(windows)
    }
}

/// The outer loop takes in `room` more items, and the inner one sinks them to their places.
fn windows(size: u64, align: u64, room: u64) -> Option<Function> {
    let (bytes, window) = (room * size, 2 * room);
    let text = format!(
        "function f0 \"\" () {{
          slot s0 {bytes} {align}
        b0(v0: ptr, v1: i64, v2: ptr):
          jump -> b1(0:i64)
        b1(v3: i64):
          jump -> b2(v3)
        b2(v4: i64):
          v5: ptr = offset {size} v0, v4
          v6: i64 = sub v1, v4
          v7: i64 = umin v6, {window}:i64
          v8: bool = ule v7, 64:i64
          call f0 v5, v7, s0, {room}:i64, v8, v2
          v9: i64 = sub v4, {room}:i64
          v10: bool = eq v4, 0:i64
          branch v10 -> b3, b2(v9)
        b3:
          v11: i64 = add v3, {room}:i64
          v12: i64 = add v3, {window}:i64
          v13: bool = ult v12, v1
          branch v13 -> b1(v11), b4
        b4:
          return
        }}"
    );
    let mut module: Module = text.parse().ok()?;
    Some(std::mem::take(&mut module.functions[Module::KERNEL]))
}
