//! The kernels of `reference/` in Rust, with the same algorithms, and the data to run them on.

#[macro_use]
mod versions;

mod bfs;
mod convolution;
mod divide;
mod groups;
mod histogram;
mod int4_gemv;
mod nbody;
mod path_tracer;
mod reduce;
mod saxpy;
mod saxpy_over;
mod saxpy_vec4;
mod scan;
mod scatter_add;
mod sgemm;
mod softmax;
mod spmv;
mod stencil;
mod stencil_views;
mod transpose;

pub use groups::{Column, Form, Group, Sheet};
pub use versions::Version;

use crate::Result;
use crate::launch::Launch;
use crate::problem::{Problem, Size};
use chevrons::{Device, Kernel};

pub static ALL: [Benchmark; 19] = [
    saxpy::BENCHMARK,
    saxpy_vec4::BENCHMARK,
    reduce::BENCHMARK,
    scan::BENCHMARK,
    histogram::BENCHMARK,
    transpose::BENCHMARK,
    sgemm::BENCHMARK,
    stencil::BENCHMARK,
    softmax::BENCHMARK,
    nbody::BENCHMARK,
    saxpy_over::BENCHMARK,
    stencil_views::BENCHMARK,
    spmv::BENCHMARK,
    scatter_add::BENCHMARK,
    bfs::BENCHMARK,
    int4_gemv::BENCHMARK,
    convolution::BENCHMARK,
    divide::BENCHMARK,
    path_tracer::BENCHMARK,
];

pub struct Benchmark {
    pub name: &'static str,
    pub group: Group,
    kernel: fn(Version) -> &'static Kernel,
    /// Makes the data, on the current device.
    pub problem: fn(Size) -> Result<Box<dyn Problem>>,
    /// The launch that the full-sized problem makes.
    pub full: Launch,
}

impl Benchmark {
    /// The form of a version's kernel that its launches run.
    pub fn launched(&self, version: Version) -> &'static Kernel {
        match (self.group, (self.kernel)(version)) {
            (Group::Items, kernel) if version != Version::Reference => kernel.__over(),
            (_, kernel) => kernel,
        }
    }

    /// What a piece of code is called in files and in the stored counts.
    pub fn label(&self, Column { version, form }: Column) -> String {
        let suffix = match form {
            Form::General if version != Version::Reference => ".general",
            Form::Quick => ".quick",
            Form::General | Form::Variant => "",
        };
        format!("{}.{}{suffix}", self.name, version.name())
    }

    /// Makes the data, and checks the results of these versions on it.
    pub fn checked(&self, size: Size, versions: &[Version]) -> Result<Box<dyn Problem>> {
        let mut problem =
            (self.problem)(size).map_err(|error| format!("{}: {error}", self.name))?;
        self.launched(Version::General)
            .__keep_general(Device::current()?)?;
        for &version in versions {
            let context = |error| format!("{}, {}: {error}", self.name, version.name());
            problem.check(version).map_err(context)?;
        }
        Ok(problem)
    }
}

#[test]
fn every_version_gives_the_hosts_results_on_every_device() {
    for device in Device::all() {
        device.make_current();
        for benchmark in &ALL {
            let mut versions = benchmark.group.versions().to_vec();
            // Only a GPU runs CUDA C++, and only there does the general version differ.
            if !device.is_cuda() {
                versions.retain(|it| !matches!(it, Version::Reference | Version::General));
            }
            for size in [Size::Tiny, Size::Awkward] {
                if let Err(error) = benchmark.checked(size, &versions) {
                    panic!("{size:?} on {device}: {error}");
                }
            }
        }
    }
}

#[test]
fn no_variant_of_a_regular_port_has_a_check() {
    for benchmark in ALL.iter().filter(|each| each.group == Group::Regular) {
        for version in [Version::Unchecked, Version::Safe, Version::Wide] {
            let program = chevrons::__private::program(benchmark.launched(version)).unwrap();
            let (variant, _) = program.tune(Some(&|input| benchmark.full.read(input)));
            let source = program.source(&variant);
            assert!(!source.contains("panic("), "{source}");
        }
    }
}
