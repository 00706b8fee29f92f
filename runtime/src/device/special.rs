//! The error function, which `std` has only on nightly Rust.

mod c {
    unsafe extern "C" {
        pub safe fn erff(x: f32) -> f32;
        pub safe fn erf(x: f64) -> f64;
        pub safe fn erfcf(x: f32) -> f32;
        pub safe fn erfc(x: f64) -> f64;
    }
}

/// `f32` or `f64`.
pub trait Erf: sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        fn error_function(self, is_complement: bool) -> Self;
    }
}

macro_rules! floats {
    ($($ty:ident $erf:ident $erfc:ident;)*) => {$(
        impl Erf for $ty {}

        impl sealed::Sealed for $ty {
            #[inline]
            fn error_function(self, is_complement: bool) -> $ty {
                if is_complement { c::$erfc(self) } else { c::$erf(self) }
            }
        }
    )*};
}
floats! {
    f32 erff erfcf;
    f64 erf erfc;
}

/// The error function: CUDA's on a GPU, within 2 ulp, and the C library's on the host.
///
/// ```
/// let gelu = |x: f32| 0.5 * x * (1.0 + chevrons::erf(x * std::f32::consts::FRAC_1_SQRT_2));
/// assert!((gelu(1.0) - 0.841_344_7).abs() < 1e-6);
/// ```
#[inline]
pub fn erf<T: Erf>(x: T) -> T {
    x.error_function(false)
}

/// `1 - erf(x)`, without the loss of precision for a large `x`. On a GPU it is within 5 ulp.
#[inline]
pub fn erfc<T: Erf>(x: T) -> T {
    x.error_function(true)
}
