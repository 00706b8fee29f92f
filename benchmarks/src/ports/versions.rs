//! Each algorithm is written once, and compiled as several versions.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Version {
    /// The CUDA C++.
    Reference,
    /// No bounds checks and no zeroing, with `u32` dimensions.
    Unchecked,
    /// Safe. A regular kernel has `u32` dimensions, as in its reference.
    Safe,
    /// Safe, with `usize` throughout.
    Wide,
    /// `Safe`, with a parameter that is marked `#[specialise]`.
    Specialised,
    /// The same code as `Safe`, but never specialised on a launch.
    General,
}

impl Version {
    pub fn name(self) -> &'static str {
        [
            "reference",
            "unchecked",
            "safe",
            "usize",
            "specialised",
            "safe, general",
        ][self as usize]
    }
}

/// Puts a kernel in the modules of the `Version`s, in which `Dim` is the type of dimensions.
/// In `unchecked`, a `shared!` that is `#[written_first]` is a `shared_uninit!`.
macro_rules! versions {
    (
        $(#[doc = $doc:literal])*
        #[kernel($($option:tt)*)]
        fn $name:ident $parameters:tt {
            $(#[written_first] let $array:ident = shared! $shape:tt;)*
            let $($rest:tt)*
        }
    ) => {
        versions!(@module unchecked, u32,
            $(#[doc = $doc])*
            #[kernel(unchecked, $($option)*)]
            pub unsafe fn $name $parameters {
                // SAFETY: the kernel reads no element before it has been written.
                $(let $array = unsafe { shared_uninit! $shape };)*
                let $($rest)*
            }
        );
        versions!(@safe
            $(#[doc = $doc])*
            #[kernel($($option)*)]
            pub fn $name $parameters {
                $(let $array = shared! $shape;)*
                let $($rest)*
            }
        );
    };
    (@safe $($code:tt)*) => {
        versions!(@module safe, u32, $($code)*);
        versions!(@module general, u32, $($code)*);
        versions!(@module wide, usize, $($code)*);
    };
    (@module $module:ident, $dim:ty, $($code:tt)*) => {
        #[allow(clippy::unnecessary_cast, clippy::needless_range_loop)]
        mod $module {
            use super::*;
            type Dim = $dim;
            $($code)*
        }
    };
}

/// Puts a kernel, just as it is, in the modules of `Safe` and `General`.
macro_rules! plain {
    ($($code:tt)*) => {
        module!(safe, $($code)*);
        module!(general, $($code)*);
    };
}

/// Like `plain!`, with the first parameter's `#[specialise]` only in the module of `Specialised`.
macro_rules! specialised {
    ($(#$attribute:tt)* pub fn $name:ident(#[specialise] $($parameters:tt)*) $body:tt) => {
        plain!($(#$attribute)* pub fn $name($($parameters)*) $body);
        module!(specialised, $(#$attribute)* pub fn $name(#[specialise] $($parameters)*) $body);
    };
}

macro_rules! module {
    ($module:ident, $($code:tt)*) => {
        mod $module {
            use super::*;
            $($code)*
        }
    };
}

/// Declares the reference as a foreign kernel, and the benchmark of the module's `problem` and
/// `FULL`. The `Group` says which versions the module has.
macro_rules! benchmark {
    (Regular, $($rest:tt)*) => {
        benchmark!(@ Regular [Unchecked unchecked, Wide wide] $($rest)*);
    };
    (Irregular, $($rest:tt)*) => {
        benchmark!(@ Irregular [] $($rest)*);
    };
    (Items, $($rest:tt)*) => {
        benchmark!(@ Items [] $($rest)*);
    };
    (Values, $($rest:tt)*) => {
        benchmark!(@ Values [Specialised specialised] $($rest)*);
    };
    (
        @ $group:ident [$($version:ident $module:ident),*]
        $source:tt, $symbol:tt, fn $name:ident $parameters:tt
    ) => {
        module! {
            reference,
            #[kernel(source = $source, name = $symbol)]
            pub unsafe fn $name $parameters;
        }

        pub const BENCHMARK: super::Benchmark = super::Benchmark {
            name: stringify!($name),
            group: super::Group::$group,
            kernel: |version| match version {
                super::Version::Reference => kernel_of!(reference::$name),
                super::Version::Safe => kernel_of!(safe::$name),
                super::Version::General => kernel_of!(general::$name),
                $(super::Version::$version => kernel_of!($module::$name),)*
                #[allow(unreachable_patterns)]
                other => unreachable!("{} has no {other:?} version", $symbol),
            },
            problem,
            full: FULL,
        };
    };
}

/// `launch!`, of a version of `plain!` that is chosen at run time. Write dimensions as `n as _`.
macro_rules! launch_plain {
    ($version:expr, $($launch:tt)*) => {
        match $version {
            // SAFETY: each problem keeps to its reference's header. The tests make the same
            // launches of the safe versions on the checked device.
            super::Version::Reference => unsafe { launch!(reference::$($launch)*) },
            super::Version::Safe => launch!(safe::$($launch)*),
            super::Version::General => launch!(general::$($launch)*),
            other => unreachable!("there is no {other:?} version"),
        }
    };
}

/// The same for `versions!`.
macro_rules! launch_version {
    ($version:expr, $($launch:tt)*) => {
        match $version {
            // SAFETY: as for the reference.
            super::Version::Unchecked => unsafe { launch!(unchecked::$($launch)*) },
            super::Version::Wide => launch!(wide::$($launch)*),
            other => launch_plain!(other, $($launch)*),
        }
    };
}

/// The same for `specialised!`.
macro_rules! launch_specialised {
    ($version:expr, $($launch:tt)*) => {
        match $version {
            super::Version::Specialised => launch!(specialised::$($launch)*),
            other => launch_plain!(other, $($launch)*),
        }
    };
}
