//! The compiler's SSA form.
//!
//! A [`Module`] is one kernel with all that it reaches. This is a bounds-checked store:
//!
//! ```text
//! parameter p0 "y" writes
//! parameter p1 "y_len" bytes 8 8
//! message t0 index ["index ", usize display]
//! function f0 "fill" () {
//! b0:
//!   v0: i32 = thread_index 0:i32
//!   v1: i64 = zext v0
//!   v2: i64 = load 8 p1
//!   v3: bool = ult v1, v2
//!   branch v3 -> b1, b2
//! b1:
//!   v4: ptr = offset 4 p0, v1
//!   store 4 v4, 7:i32
//!   return
//! b2:
//!   panic t0 v1
//! }
//! ```
//!
//! - Every value is a scalar. Structs and vectors are several values, so an instruction can have
//!   several results, and one load or store can move several neighbouring values of a type.
//! - Blocks have parameters in place of phis. No edge leads to the first block, whose parameters
//!   are the function's.
//! - Integers have no sign, and wrap. There is no poison: a shift takes its amount modulo the
//!   width, and a conversion from a float saturates. Only these are undefined: division by zero or
//!   with overflow, an `exact` operation that overflows, a bad access to memory, and `unreachable`.
//! - Memory has no types. An access is aligned to at least the size of its type.
//! - A panic ends its thread, from any function. Nothing unwinds.
//! - What an operation may do is in [`Op::effects`], and nowhere else.

mod assembly;
mod flow;
mod fold;
mod foreign;
mod function;
mod ids;
mod intrinsic;
mod message;
mod op;
mod tensor;
mod text;
mod verify;

pub use assembly::Assembly;
pub(crate) use flow::postorder;
pub use flow::{CallGraph, Flow, Loop};
pub use fold::evaluate;
pub use foreign::Foreign;
pub use function::{Block, Edge, Exit, Function, Instruction, Operand, Slot, Symbol, Terminator};
pub use ids::*;
pub use intrinsic::{Effects, Group, Intrinsic, Spread};
pub use message::{Align, Format, Kind, Message, Piece, Purpose, Style};
pub use op::{Binary, Cast, Compare, Op, Overflow, Type};
pub use tensor::{Factor, Feature, Pipeline, Product, Role};
pub use verify::verify;

/// Declares an enum whose variants each have a word in the IR's text.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident $word:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $name {
            $(#[doc = concat!("`", $word, "`")] $(#[$inner])* $variant,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its word in the IR's text.
            pub fn word(self) -> &'static str {
                [$($word),*][self as usize]
            }

            /// The variant that has this word.
            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.word() == word)
            }
        }
    };
}
use words;

/// One kernel, and all that it reaches. It prints as text, and parses from that.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Module {
    /// The parameters of the C++ kernel, in order.
    pub parameters: Table<ParameterId, Parameter>,
    /// Constant bytes.
    pub data: Table<DataId, Data>,
    /// Arrays in shared memory.
    pub shared: Table<SharedId, Shared>,
    /// `#[device]` statics.
    pub variables: Table<VariableId, Variable>,
    /// Places in the Rust source.
    pub locations: Table<LocationId, Location>,
    /// What panics and printed lines say.
    pub messages: Table<MessageId, Message>,
    /// Inline PTX.
    pub assembly: Table<AssemblyId, Assembly>,
    /// The functions in CUDA files that it calls.
    pub foreign: Table<ForeignId, Foreign>,
    /// The Rust types that it shares with the host or with C++.
    pub types: crate::types::Types,
    /// The block's shape, if every launch of this version has the same.
    pub block: Option<[u32; 3]>,
    /// The most threads in the block of any launch, if the kernel declares that.
    pub max_threads: Option<u32>,
    /// Whether it is launched [`over`](crate::over) an extent.
    pub is_over: bool,
    /// The first is [`Module::KERNEL`].
    pub functions: Table<FunctionId, Function>,
}

impl Module {
    /// The function that each thread runs. It has no parameters or results, and nothing calls it.
    pub const KERNEL: FunctionId = FunctionId(0);

    /// The variable whose value's address an instruction loads, if that is what it does.
    pub fn address_of(&self, function: &Function, it: &Instruction) -> Option<VariableId> {
        match (it.op, &it.operands[..], &it.results[..]) {
            (Op::Load(_), &[Operand::Address(Symbol::Variable(id), 0)], &[result]) => {
                (!self.variables[id].constant && function.types[result] == Type::Ptr).then_some(id)
            }
            _ => None,
        }
    }

    /// Where each constant starts in the array of those that point to no other. A thread tells the
    /// host of a string by its offset in that.
    pub fn data_offsets(&self) -> Table<DataId, Option<u64>> {
        let mut end = 0u64;
        let place = |data: &Data| {
            data.targets().is_empty().then(|| {
                let start = end.next_multiple_of(data.align.max(8));
                end = start + data.bytes.len() as u64;
                start
            })
        };
        self.data.values().map(place).collect()
    }
}

/// A parameter of the C++ kernel. A Rust slice is two.
#[derive(Clone, PartialEq, Debug)]
pub struct Parameter {
    /// Its name in Rust.
    pub name: String,
    /// What [`Symbol::Parameter`] is the address of.
    pub passing: Passing,
    /// The size of an element, if it is a slice. Its length is then the next parameter.
    pub element: Option<u64>,
    /// Whether a variant has its value compiled in.
    pub specialised: bool,
    /// Whether it is a slice that starts and ends at a multiple of 16 bytes in every launch of this version.
    pub aligned: bool,
}

/// What a parameter's symbol is the address of.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Passing {
    /// The value itself, which is only read.
    Bytes {
        /// Its size.
        size: u64,
        /// Its alignment.
        align: u64,
    },
    /// A buffer that nothing writes during the launch.
    Reads,
    /// A buffer that any thread may write.
    Writes,
}

/// Bytes that never change.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Data {
    /// Their alignment.
    pub align: u64,
    /// Zeros stand where there is a pointer.
    pub bytes: Vec<u8>,
    /// The addresses among them, by ascending offset. Each offset is a multiple of 8.
    pub pointers: Vec<(u64, Symbol, i64)>,
}

impl Data {
    /// The constants that it points to.
    pub fn targets(&self) -> Vec<DataId> {
        let target = |pointer: &(_, Symbol, _)| match pointer.1 {
            Symbol::Data(id) => Some(id),
            _ => None,
        };
        self.pointers.iter().filter_map(target).collect()
    }
}

/// An array that the threads of a block share.
#[derive(Clone, PartialEq, Debug)]
pub struct Shared {
    /// `None` if the launch gives it.
    pub size: Option<u64>,
    /// Its alignment.
    pub align: u64,
    /// Whether it has to be filled with zeros before any thread starts.
    pub zeroed: bool,
    /// What it is for.
    pub role: Role,
}

/// A static. The host puts its value in constant memory, or else the address of its value.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Variable {
    /// The symbol of the static, until the host puts its Rust name here.
    pub name: String,
    /// Its size.
    pub size: u64,
    /// Its alignment.
    pub align: u64,
    /// Whether constant memory has the value itself.
    pub constant: bool,
    /// Whether a thread may write through it.
    pub written: bool,
}

/// A place in the Rust source.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Location {
    /// The file, as `file!()` gives it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}
