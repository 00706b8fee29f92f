//! GPU architectures and CUDA versions.

use crate::{Error, ErrorKind, Result};
use chevrons_codegen::foreign::image::compatibility;
use std::fmt;
use std::str::FromStr;

/// A CUDA version or a compute capability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version(pub u32, pub u32);

impl Version {
    /// A compute capability as it is written in `sm_90`.
    pub fn number(self) -> u32 {
        self.0 * 10 + self.1
    }

    /// Whether a GPU of this compute capability runs machine code for `target`.
    pub fn runs_code_for(self, target: Version) -> bool {
        compatibility::is_in_family(target.number(), self.number())
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// What to compile for, such as `sm_90a` or `compute_75`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Architecture {
    pub capability: Version,
    /// Whether machine code is wanted as well as PTX.
    pub real: bool,
    pub suffix: &'static str,
}

impl Architecture {
    /// The same with all that only a GPU of exactly this compute capability has, if that is 9.0.
    pub fn specific(self) -> Architecture {
        match self.capability {
            Version(9, 0) => Architecture {
                suffix: "a",
                ..self
            },
            _ => self,
        }
    }
}

impl FromStr for Architecture {
    type Err = Error;

    fn from_str(text: &str) -> Result<Architecture> {
        let parse = |name: &str| {
            let (kind, rest) = name.split_once('_')?;
            let suffix = ["a", "f", ""]
                .into_iter()
                .find(|suffix| rest.ends_with(suffix))?;
            let number: u32 = rest.strip_suffix(suffix)?.parse().ok()?;
            let (capability, real) = (Version(number / 10, number % 10), kind == "sm");
            (real || kind == "compute").then_some(Architecture {
                capability,
                real,
                suffix,
            })
        };
        parse(&text.trim().to_ascii_lowercase()).ok_or_else(|| {
            let message =
                format!("{text:?} is not an architecture such as \"sm_90\" or \"compute_90\"");
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.real { "sm" } else { "compute" };
        let Version(major, minor) = self.capability;
        write!(f, "{kind}_{major}{minor}{}", self.suffix)
    }
}
