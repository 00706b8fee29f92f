//! A launch's numbers, kept after the launch: in memory for a plan, and as text for a file.
//!
//! The text has the shape, and only the arguments that specialising looked at. In
//!
//! ```text
//! grid=4,1,1 block=256,1,1 shared=0 0%16=4 1+0:8=1000
//! ```
//!
//! the address in the first C++ parameter is 4 past a multiple of 16, and the 8 bytes at offset 0 of
//! the second are 1000. A sample only says what to specialise on, so a wrong one costs only speed.

use super::{Kernel, Numbers};
use crate::backend::Shape;
use crate::host::launch::{Parameters, limits};
use chevrons_compiler::guard::Input;
use std::collections::BTreeSet;

pub(crate) struct Sample {
    shape: Shape,
    parameters: Parameters,
    /// The arguments that its text gave. The others are zero.
    given: Vec<Input>,
}

impl Sample {
    /// # Safety
    ///
    /// The numbers are of a launch of `kernel`.
    pub unsafe fn of(kernel: &Kernel, numbers: Numbers<'_>) -> Sample {
        Sample {
            shape: *numbers.shape,
            // SAFETY: as the caller promises.
            parameters: unsafe { Parameters::copy(kernel, numbers.parameters) },
            given: Vec::new(),
        }
    }

    /// `None` unless the text is well formed, and could be of a launch of `kernel`.
    pub fn parse(kernel: &Kernel, text: &str) -> Option<Sample> {
        let mut words = text.split_whitespace().map(|word| word.split_once('='));
        let mut field = |name: &str| Some(words.next()?.filter(|word| word.0 == name)?.1);
        let sizes = |text: &str| {
            let sizes: Option<Vec<u32>> = text.split(',').map(|it| it.parse().ok()).collect();
            sizes?.try_into().ok()
        };
        let shape = Shape {
            grid: sizes(field("grid")?)?,
            block: sizes(field("block")?)?,
            shared_bytes: field("shared")?.parse().ok()?,
        };
        let (mut parameters, mut given) = (Parameters::zeroed(kernel), Vec::new());
        for word in words {
            let (place, value) = word?;
            let (input, value) = (parse_place(place)?, value.parse().ok()?);
            write(&mut parameters, input, value)?;
            given.push(input);
        }
        limits::is_ordinary(&shape).then_some(Sample {
            shape,
            parameters,
            given,
        })
    }

    pub fn numbers(&self) -> Numbers<'_> {
        // SAFETY: they have the sizes of the kernel's parameters.
        unsafe { Numbers::new(&self.shape, self.parameters.pointers()) }
    }

    /// Whether its text could have been made of this launch of the same kernel.
    pub fn describes(&self, launch: Numbers<'_>) -> bool {
        let own = self.numbers();
        self.shape == *launch.shape && self.given.iter().all(|&it| own.read(it) == launch.read(it))
    }
}

/// The text of a launch's shape, and of those of `inputs` that are arguments.
pub(super) fn describe(numbers: Numbers<'_>, inputs: &[Input]) -> String {
    let Shape {
        grid: [gx, gy, gz],
        block: [bx, by, bz],
        shared_bytes,
    } = *numbers.shape;
    let word = |&input: &Input| Some(format!(" {}={}", place(input)?, numbers.read(input)));
    let words = String::from_iter(BTreeSet::from_iter(inputs.iter().filter_map(word)));
    format!("grid={gx},{gy},{gz} block={bx},{by},{bz} shared={shared_bytes}{words}")
}

fn place(input: Input) -> Option<String> {
    match input {
        Input::Grid(_) | Input::Block(_) | Input::SharedBytes => None,
        Input::Misalignment(parameter) => Some(format!("{parameter}%16")),
        Input::Integer {
            parameter,
            offset,
            bytes,
            ..
        } => Some(format!("{parameter}+{offset}:{bytes}")),
    }
}

fn parse_place(text: &str) -> Option<Input> {
    if let Some(parameter) = text.strip_suffix("%16") {
        return parameter.parse().ok().map(Input::Misalignment);
    }
    let (parameter, rest) = text.split_once('+')?;
    let (offset, bytes) = rest.split_once(':')?;
    Some(Input::Integer {
        parameter: parameter.parse().ok()?,
        offset: offset.parse().ok()?,
        bytes: bytes.parse().ok()?,
        signed: false,
    })
}

fn write(parameters: &mut Parameters, input: Input, value: u64) -> Option<()> {
    match input {
        Input::Grid(_) | Input::Block(_) | Input::SharedBytes => None,
        Input::Misalignment(parameter) => parameters.write(parameter, 0, &value.to_ne_bytes()),
        Input::Integer {
            parameter,
            offset,
            bytes,
            ..
        } => {
            let mut write = |bytes: &[u8]| parameters.write(parameter, offset, bytes);
            match bytes {
                1 => write(&u8::try_from(value).ok()?.to_ne_bytes()),
                2 => write(&u16::try_from(value).ok()?.to_ne_bytes()),
                4 => write(&u32::try_from(value).ok()?.to_ne_bytes()),
                8 => write(&value.to_ne_bytes()),
                _ => None,
            }
        }
    }
}
