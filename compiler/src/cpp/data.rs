//! Declares a module's memory: its parameters, shared arrays and variables.

use super::support::plain;
use super::{Context, type_name};
use crate::ir::*;
use crate::needs::constant_bytes;
use crate::{CONSTANT_BYTES, SHARED_ALIGNMENT};
use std::fmt::Write;

/// The members of a struct that has this size and alignment.
pub(super) fn members(size: u64, align: u64) -> String {
    let word = 1u64 << (size.max(1) | align | 8).trailing_zeros();
    let ty = Type::integer(8 * word as u32).map_or("u8", type_name);
    format!("alignas({align}) {ty} words[{}];", size.max(1) / word)
}

/// The symbol of a variable's value or address in the compiled module.
pub(crate) fn variable_symbol(module: &Module, id: VariableId) -> String {
    format!(
        "chevrons_{}_{id}",
        plain(&module.variables[id].name, "variable")
    )
}

impl Context<'_> {
    pub(super) fn variable_name(&self, id: VariableId) -> String {
        variable_symbol(self.module, id)
    }

    /// The address of a byte of the memory for tiles.
    pub(super) fn tile_memory(&self, offset: u64) -> String {
        format!("(chevrons::tile_memory() + {offset})")
    }

    /// The address of an array in shared memory.
    pub(super) fn shared_name(&self, id: SharedId) -> String {
        match (self.tiles.arrays[id], self.module.shared[id].size) {
            (Some(offset), _) => self.tile_memory(offset),
            (None, Some(_)) => format!("shared_{id}"),
            (None, None) if self.tiles.bytes > 0 => self.tile_memory(self.tiles.bytes),
            (None, None) => "chevrons::dynamic_shared_as<void*>()".into(),
        }
    }

    pub(super) fn declarations(&self) -> String {
        let mut code = self.constants.declarations.clone();
        for (id, parameter) in self.module.parameters.iter() {
            if let Passing::Bytes { size, align } = parameter.passing {
                _ = writeln!(code, "struct Bytes_{id} {{ {} }};", members(size, align));
            }
        }
        for (id, shared) in self.module.shared.iter() {
            let align = shared.align.max(SHARED_ALIGNMENT as u64);
            if let (Some(size), Role::Plain) = (shared.size, shared.role) {
                _ = writeln!(
                    code,
                    "__shared__ __align__({align}) u8 shared_{id}[{}];",
                    // A small atomic is a step on the word around it.
                    size.max(1).next_multiple_of(4)
                );
            }
        }
        if self.has(Intrinsic::WholeBlock) {
            let start = self.tile_memory(self.tiles.block_mark);
            _ = writeln!(
                code,
                "DEVICE u64* block_mark() {{ return (u64*)({start}); }}"
            );
        }
        if self.needs.group == Some(128) {
            let start = self.tile_memory(self.tiles.roll_calls);
            _ = writeln!(code, "DEVICE u8* roll_calls() {{ return {start}; }}");
        }
        // The host writes the value of each that is constant, and the address of each other.
        let is_full = constant_bytes(self.module, 8) > CONSTANT_BYTES;
        for (id, variable) in self.module.variables.iter() {
            let ty = match variable.constant {
                true => format!("struct {{ {} }}", members(variable.size, variable.align)),
                false => "u64".into(),
            };
            _ = writeln!(code, "typedef {ty} Variable_{id};");
            let name = self.variable_name(id);
            let space = if is_full && !variable.constant {
                "__device__"
            } else {
                "__constant__"
            };
            _ = writeln!(code, "extern \"C\" {{ {space} Variable_{id} {name}; }}");
        }
        code
    }
}
