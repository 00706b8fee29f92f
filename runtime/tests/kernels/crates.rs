//! Device code from another crate, and traits named like those of `core`.

use crate::harness::{agrees, on_each_device};
use chevrons::prelude::*;
use chevrons_elsewhere::{Fixed, Score as Renamed, helper as theirs};

#[device]
fn helper(x: i32) -> i32 {
    -x
}

#[device]
#[derive(Clone, Copy, Hash)]
struct Local;

#[device]
impl Renamed for Local {
    fn score(&self) -> i32 {
        3
    }
}

mod own {
    use super::*;

    #[device]
    pub trait Hash {
        fn hash(&self) -> i32;
    }

    #[device]
    impl Hash for Local {
        fn hash(&self) -> i32 {
            helper(5)
        }
    }

    /// Hides the one that the glob brings in.
    #[device]
    fn helper(x: i32) -> i32 {
        super::helper(x) * 10
    }
}

#[device]
fn mixed(x: i32) -> [i32; 5] {
    [
        theirs(x) + helper(x),
        (Fixed::new(x) * Fixed::ONE).score(),
        (Local, Fixed::ONE).adder()(x),
        own::Hash::hash(&Local),
        // That crate is built without overflow checks.
        chevrons_elsewhere::add(255, x as u8) as i32,
    ]
}

#[test]
fn items_work_across_crates_and_renames() {
    agrees!(mixed, i32 => [i32; 5], [2, 5]);
}

#[test]
fn their_kernel_takes_our_type() {
    on_each_device(|| {
        let mut out = Buffer::zeroed(1)?;
        launch!(chevrons_elsewhere::store_score<<<1, 1>>>((Local, Fixed::ONE), &mut out))?;
        assert_eq!(out.to_vec()?, [259]);
        Ok(())
    });
}

mod ring {
    use super::*;

    #[device]
    trait Ring {
        fn add(self, other: Self) -> Self;
    }

    #[device]
    impl Ring for u32 {
        fn add(self, other: Self) -> Self {
            self ^ other
        }
    }

    #[device]
    fn plus_three(x: u32) -> u32 {
        x.add(3)
    }

    #[test]
    fn a_method_may_be_named_like_an_operators() {
        agrees!(plus_three, u32 => u32, [1, 4]);
    }
}
