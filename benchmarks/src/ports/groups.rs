//! Which benchmarks share tables and means, and what the columns of those tables are.

use super::Benchmark;
use super::Version::{self, *};

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    /// Indices come from positions and sizes.
    Regular,
    /// A regular kernel again, as it is written for a launch `over` an extent.
    Items,
    /// Indices come from memory, or the data is packed.
    Irregular,
    /// The work depends on a value that the C++ can take only at run time.
    Values,
    /// Written for the CPU, and with no C++ to compare with. Registers and stack are what matter.
    Programs,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Specialised on the benchmark's launch.
    Variant,
    General,
    /// The general version without its checked copy. It is compiled, but never run.
    Quick,
}

/// One piece of machine code for each benchmark.
#[derive(Clone, Copy, PartialEq)]
pub struct Column {
    pub version: Version,
    pub form: Form,
}

/// A table of each measure.
pub struct Sheet {
    pub title: &'static str,
    /// With their headings. The others are compared with the first.
    pub columns: &'static [(&'static str, Column)],
}

const fn variant(version: Version) -> Column {
    let form = Form::Variant;
    Column { version, form }
}

const fn general(version: Version) -> Column {
    let form = Form::General;
    Column { version, form }
}

const REFERENCE: (&str, Column) = ("reference", general(Reference));

const fn regular(form: Form) -> [(&'static str, Column); 4] {
    [
        REFERENCE,
        (
            "unchecked",
            Column {
                version: Unchecked,
                form,
            },
        ),
        (
            "safe",
            Column {
                version: Safe,
                form,
            },
        ),
        (
            "usize",
            Column {
                version: Wide,
                form,
            },
        ),
    ]
}

const REGULAR: &[Sheet] = &[
    Sheet {
        title: "The variants that the regular kernels' launches get",
        columns: &regular(Form::Variant),
    },
    Sheet {
        title: "The general versions of the regular kernels",
        columns: &regular(Form::General),
    },
    Sheet {
        title: "Those without their checked copies",
        columns: &regular(Form::Quick),
    },
];

const PLAIN: &[(&str, Column)] = &[
    REFERENCE,
    ("variant", variant(Safe)),
    ("general", general(Safe)),
];

const ITEMS: &[Sheet] = &[Sheet {
    title: "The kernels that are launched over an extent",
    columns: PLAIN,
}];

const IRREGULAR: &[Sheet] = &[Sheet {
    title: "The irregular kernels, in plain safe Rust",
    columns: PLAIN,
}];

const VALUES: &[Sheet] = &[Sheet {
    title: "The kernels with a value that can be compiled in",
    columns: &[
        REFERENCE,
        ("plain", variant(Safe)),
        ("specialised", variant(Specialised)),
        ("general", general(Safe)),
    ],
}];

const PROGRAMS: &[Sheet] = &[Sheet {
    title: "A program for the CPU behind one kernel, which has no reference",
    columns: &[("variant", variant(Safe)), ("general", general(Safe))],
}];

impl Group {
    pub const ALL: [Group; 5] = [
        Group::Regular,
        Group::Items,
        Group::Irregular,
        Group::Values,
        Group::Programs,
    ];

    /// Those that each member has, and that are timed. The others are compared with the first.
    pub fn versions(self) -> &'static [Version] {
        match self {
            Group::Regular => &[Reference, Unchecked, Safe, Wide, General],
            Group::Items | Group::Irregular => &[Reference, Safe, General],
            Group::Values => &[Reference, Safe, Specialised, General],
            Group::Programs => &[Safe, General],
        }
    }

    pub fn sheets(self) -> &'static [Sheet] {
        match self {
            Group::Regular => REGULAR,
            Group::Items => ITEMS,
            Group::Irregular => IRREGULAR,
            Group::Values => VALUES,
            Group::Programs => PROGRAMS,
        }
    }

    /// Those of all the sheets, with the first, which they share, once.
    pub fn columns(self) -> impl Iterator<Item = Column> {
        let ports = self.sheets().iter().flat_map(|sheet| &sheet.columns[1..]);
        self.sheets()[0].columns[..1]
            .iter()
            .chain(ports)
            .map(|it| it.1)
    }

    pub fn among<'a>(self, benchmarks: &[&'a Benchmark]) -> Vec<&'a Benchmark> {
        let all = benchmarks.iter().copied();
        all.filter(|each| each.group == self).collect()
    }
}
