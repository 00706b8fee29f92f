//! Declares a module's constants.
//!
//! Those that point to no other are one array, and each of the rest is a struct. NVRTC refuses
//! initialisers that form a cycle, so the pointers that close one are stored as each thread starts.

use crate::ir::*;
use std::fmt::Write;

pub(crate) const ARRAY: &str = "chevrons_constants";
/// NVIDIA's compilers take some hundred bytes of memory for each byte of an initialiser.
const MOST_IN_SOURCE: usize = 256 << 10;

pub(super) struct Constants {
    pub declarations: String,
    /// The statements that store those pointers.
    pub late: Vec<String>,
    offsets: Table<DataId, Option<u64>>,
}

/// A function's address is only compared, so any number that is not null will do.
pub(super) fn function_number(id: FunctionId) -> u64 {
    16 * (u64::from(id.0) + 1)
}

/// Its bytes in whole words, with the numbers of the functions that it points to.
fn bytes(data: &Data) -> Vec<u8> {
    let mut bytes = data.bytes.clone();
    for &(at, symbol, more) in &data.pointers {
        if let Symbol::Function(id) = symbol {
            let number = function_number(id).wrapping_add_signed(more);
            bytes[at as usize..][..8].copy_from_slice(&number.to_le_bytes());
        }
    }
    bytes.resize(bytes.len().next_multiple_of(8), 0);
    bytes
}

/// An initialiser. The zeros at the end are left to C++.
fn words(bytes: &[u8]) -> String {
    let last = bytes.iter().rposition(|&byte| byte != 0);
    let used = &bytes.as_chunks().0[..last.map_or(0, |last| last / 8 + 1)];
    let mut text = String::new();
    for (index, word) in used.iter().enumerate() {
        let gap = if index % 8 == 7 { "\n    " } else { " " };
        _ = write!(text, "{:#x},{gap}", u64::from_le_bytes(*word));
    }
    format!("{{{}}}", text.trim_end().trim_end_matches(','))
}

/// The array of the constants that point to no other.
fn array(module: &Module) -> Vec<u8> {
    let (offsets, mut array) = (module.data_offsets(), Vec::new());
    for (id, data) in module.data.iter() {
        if let Some(start) = offsets[id] {
            array.resize(start as usize, 0);
            array.extend(bytes(data));
        }
    }
    array
}

/// The symbol and the bytes of that array, if the source leaves it to the host to fill.
pub(crate) fn uploaded(module: &Module) -> Option<(&'static str, Vec<u8>)> {
    Some((ARRAY, array(module))).filter(|it| it.1.len() > MOST_IN_SOURCE)
}

impl Constants {
    pub fn of(module: &Module) -> Constants {
        let (offsets, array) = (module.data_offsets(), array(module));
        let align = module.data.values().fold(8, |most, it| it.align.max(most));
        let (start, length) = (
            format!("__device__ __align__({align}) u64"),
            array.len().max(8) / 8,
        );
        let declaration = match array.len() {
            ..=MOST_IN_SOURCE => format!("{start} const {ARRAY}[{length}] = {};", words(&array)),
            _ => format!("extern \"C\" {{ {start} {ARRAY}[{length}]; }}"),
        };
        let mut constants = Constants {
            declarations: match module.data.is_empty() {
                true => "DEVICE u64 data_offset(u8*) { return ~0ull; }\n".into(),
                false => format!(
                    "{declaration}\nDEVICE u64 data_offset(u8* at) {{ return u64(at) - u64({ARRAY}); }}\n"
                ),
            },
            late: Vec::new(),
            offsets,
        };
        let mut is_declared: Table<_, _> =
            constants.offsets.values().map(Option::is_some).collect();
        let mut seen = is_declared.clone();
        for first in module.data.ids() {
            for id in postorder(first, &mut seen, |id| module.data[id].targets()) {
                constants.declare(id, &module.data[id], &is_declared);
                is_declared[id] = true;
            }
        }
        constants
    }

    /// The variable that a constant is in, and where it starts there.
    pub fn place(&self, id: DataId) -> (String, u64) {
        match self.offsets[id] {
            Some(offset) => (ARRAY.into(), offset),
            None => (format!("&constant_{id}"), 0),
        }
    }

    fn declare(&mut self, id: DataId, data: &Data, is_declared: &Table<DataId, bool>) {
        let (bytes, late) = (bytes(data), self.late.len());
        let (mut fields, mut values, mut done) = (String::new(), String::new(), 0);
        let pointers = data.pointers.iter().filter_map(|pointer| match *pointer {
            (at, Symbol::Data(to), more) => Some((at as usize, Some((to, more)))),
            _ => None,
        });
        for (at, target) in pointers.chain([(bytes.len(), None)]) {
            if done < at {
                _ = write!(fields, " u64 at_{done}[{}];", (at - done) / 8);
                _ = writeln!(values, "    {},", words(&bytes[done..at]));
            }
            if let Some((to, more)) = target {
                let (variable, start) = self.place(to);
                let mut address =
                    format!("(u8*){variable} + {}", more.wrapping_add_unsigned(start));
                if !is_declared[to] {
                    (self.late).push(format!("constant_{id}.at_{at} = {address};"));
                    address = "nullptr".into();
                }
                _ = write!(fields, " u8* at_{at};");
                _ = writeln!(values, "    {address},");
            }
            done = at + 8;
        }
        let (align, fixed) = (
            data.align.max(8),
            if self.late.len() == late {
                " const"
            } else {
                ""
            },
        );
        _ = writeln!(
            self.declarations,
            "struct alignas({align}) Constant_{id} {{{fields} }};\n\
             __device__ Constant_{id}{fixed} constant_{id} = {{\n{values}}};"
        );
    }
}
