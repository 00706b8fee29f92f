//! What rustc accepts but no device can run is refused by every device, at the user's line.

use crate::harness::{assert_error, line_of, on_each_device};
use chevrons::prelude::*;
use std::ops::{Add, Deref};

macro_rules! refused {
    ($($test:ident: $call:expr => $mark:literal, $words:literal;)*) => {$(
        #[test]
        fn $test() {
            #[kernel]
            fn kernel(out: SliceMut<u32>) {
                out[0] = $call;
            }

            on_each_device(|| {
                let mut out = Buffer::zeroed(1)?;
                let line = line_of!("refusals.rs", $mark);
                assert_error(launch!(kernel<<<1, 1>>>(&mut out)), &[&format!("{line}:"), $words]);
                assert_eq!(out.to_vec()?, [0]);
                Ok(())
            });
        }
    )*};
}

refused! {
    mutual_recursion: ping(3) => "recursion", "is recursive";
    unmarked_operator: add_metres() => "operator", "`add` for `Metres` is not device code";
    unmarked_impl: unmarked_name() => "impl", "`impl Named for Metres` is not device code";
    hidden_default_method: hidden_name() => "hidden", "hides its trait's";
    hidden_method_of_a_generic_type: hidden_generic() => "generic", "hides its trait's";
    hidden_method_of_a_derived_trait: hidden_max() => "max", "method `max` that hides";
    local_over_the_limit: large(1) => "large", "over CUDA's 512 KiB";
    hidden_conversion: hidden_into() => "into", "method `into` that hides";
    override_inside_a_tuple: overridden() => "override", "overrides `ne`";
    destructor: guard() => "drop", "needs `Drop`";
    user_deref: through_deref() => "deref", "`Deref`";
    function_pointer: through_pointer() => "pointer", "function pointers";
    two_dynamic_shared_arrays: two_dynamic() => "dynamic", "only one `shared![T]`";
    constant_of_an_unmarked_type: unmarked_constant() => "constant", "`Plain`";
    custom_display: displayed() => "display", "cannot show a `Metres`";
}

#[device]
fn ping(n: u32) -> u32 {
    if n == 0 { 0 } else { pong(n - 1) }
}

#[device]
fn pong(n: u32) -> u32 {
    ping(n) // <recursion>
}

#[device]
#[derive(Clone, Copy, Debug)]
struct Metres(u32);

impl Add for Metres {
    type Output = u32;

    fn add(self, _: Self) -> u32 {
        panic!("unmarked code must never be run to describe it")
    }
}

#[device]
fn add_metres() -> u32 {
    Metres(1) + Metres(2) // <operator>
}

#[device]
trait Named {
    fn name(&self) -> u32 {
        1
    }
}

impl Named for Metres {
    fn name(&self) -> u32 {
        2
    }
}

#[device]
fn unmarked_name() -> u32 {
    Metres(1).name() // <impl>
}

#[device]
struct Feet;

#[device]
impl Named for Feet {}

impl Feet {
    fn name(&self) -> u32 {
        3
    }
}

#[device]
fn hidden_name() -> u32 {
    Feet.name() // <hidden>
}

#[device]
struct Wrapper<T>(T);

#[device]
impl<T> Named for Wrapper<T> {}

impl<T> Wrapper<T> {
    fn name(&self) -> u32 {
        4
    }
}

#[device]
fn hidden_generic() -> u32 {
    Wrapper(0u8).name() // <generic>
}

#[device]
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Corner(u32, u32);

impl Corner {
    fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0), self.1.max(other.1))
    }
}

#[device]
fn hidden_max() -> u32 {
    Corner(1, 9).max(Corner(2, 0)).1 // <max>
}

#[device]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

#[device]
fn guard() -> u32 {
    Guard(1).0 // <drop>
}

#[device]
struct Smart {
    inner: Metres,
}

impl Deref for Smart {
    type Target = Metres;

    fn deref(&self) -> &Metres {
        &self.inner
    }
}

#[device]
fn through_deref() -> u32 {
    Smart { inner: Metres(1) }.0 // <deref>
}

#[device]
fn through_pointer() -> u32 {
    let pointer: fn() -> u32 = guard_free; // <pointer>
    pointer()
}

#[device]
fn guard_free() -> u32 {
    1
}

#[device]
fn two_dynamic() -> u32 {
    let first = shared![u32];
    let second = shared![u8]; // <dynamic>
    first[0] + second[0] as u32
}

struct Plain(u32);

const PLAIN: Plain = Plain(1);

#[device]
fn unmarked_constant() -> u32 {
    PLAIN.0 // <constant>
}

impl std::fmt::Display for Metres {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} m", self.0)
    }
}

#[device]
fn displayed() -> u32 {
    panic!("{}", Metres(1)) // <display>
}

#[device]
#[rustfmt::skip]
fn large(at: usize) -> u32 { // <large>
    let mut items = [1; 200_000];
    items[at] = 5;
    items[1]
}

#[device]
impl From<Feet> for u32 {
    fn from(_: Feet) -> u32 {
        1
    }
}

impl Feet {
    #[allow(clippy::should_implement_trait)]
    fn into(self) -> u32 {
        3
    }
}

#[device]
fn hidden_into() -> u32 {
    Feet.into() // <into>
}

#[device]
#[allow(clippy::partialeq_ne_impl)]
impl PartialEq for Feet {
    fn eq(&self, _: &Self) -> bool {
        true
    }

    fn ne(&self, _: &Self) -> bool {
        true
    }
}

#[device]
#[allow(clippy::eq_op)]
fn overridden() -> u32 {
    ((Feet,) != (Feet,)) as u32 // <override>
}
