//! The numbers of a launch, which decide the variant that it gets. They need no data and no GPU.

use chevrons::__private::Input;

/// An H100's, for the kernels whose grid depends on the GPU.
pub const MULTIPROCESSORS: usize = 132;

pub struct Launch {
    pub grid: [usize; 2],
    pub block: [usize; 2],
    pub arguments: &'static [Argument],
}

pub enum Argument {
    Integer(usize),
    /// An array of them, such as an extent or a view's shape.
    Integers(&'static [usize]),
    /// Or a struct of floats.
    Float,
    /// With its length.
    Slice(usize),
}

impl Launch {
    pub const fn new(grid: [usize; 2], block: [usize; 2], arguments: &'static [Argument]) -> Self {
        Launch {
            grid,
            block,
            arguments,
        }
    }

    pub fn read(&self, input: Input) -> u64 {
        // In C++, a slice is an address and then a length.
        let mut parameters = self.arguments.iter().flat_map(|argument| match *argument {
            Argument::Integer(value) => vec![vec![value]],
            Argument::Integers(values) => vec![values.into()],
            Argument::Float => vec![vec![]],
            Argument::Slice(len) => vec![vec![], vec![len]],
        });
        let value = match input {
            Input::Grid(axis) => *self.grid.get(axis).unwrap_or(&1),
            Input::Block(axis) => *self.block.get(axis).unwrap_or(&1),
            Input::SharedBytes | Input::Misalignment(_) => 0,
            Input::Integer {
                parameter, offset, ..
            } => parameters
                .nth(parameter)
                .and_then(|words| words.get(offset / 8).copied())
                .expect("the arguments are the kernel's"),
        };
        value as u64
    }
}
