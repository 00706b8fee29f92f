//! A function is judged by where it was written, whatever types its symbol starts with.

use crate::harness::{agrees, assert_error, on_each_device};
use chevrons::prelude::*;
use half::{bf16, f16};

#[test]
fn references_to_halves_compare_their_values() {
    fn compare(bits: [u16; 3]) -> [usize; 3] {
        let (halves, brains) = (bits.map(f16::from_bits), bits.map(bf16::from_bits));
        let (half, brain) = (&halves[0], &brains[1]);
        [
            halves.iter().filter(|it| *it == half).count(),
            halves.iter().filter(|it| it < &half).count(),
            brains.iter().filter(|it| *it >= brain).count(),
        ]
    }
    agrees!(compare, [u16; 3] => [usize; 3], [[0x3c00, 0x3c00, 0x3800], [0x4000, 0x3c00, 0x4000]]);
}

#[test]
fn a_default_method_on_a_type_of_std_does_no_input_or_output() {
    trait Code {
        #[inline(never)]
        fn code(&self, x: u32) -> u32 {
            x + 1
        }
    }
    impl Code for std::io::ErrorKind {}
    fn code(x: u32) -> u32 {
        std::io::ErrorKind::NotFound.code(x)
    }
    agrees!(code, u32 => u32, [1, 7]);
}

#[test]
fn a_method_that_never_returns_is_not_taken_for_a_panic_of_core() {
    mod panicking {
        pub struct Bad(pub u32);

        impl std::ops::Add<Bad> for std::ops::Range<u32> {
            type Output = u32;

            #[inline(never)]
            fn add(self, bad: Bad) -> Self::Output {
                panic!("mine {}", bad.0)
            }
        }
    }
    #[kernel]
    fn adds(x: u32) {
        let _ = (0..1) + panicking::Bad(x);
    }
    on_each_device(|| {
        launch!(adds<<<1, 1>>>(3))?;
        assert_error(Device::current()?.synchronize(), &["mine 3"]);
        Ok(())
    });
}

#[test]
fn another_crates_method_on_a_type_of_std_does_no_input_or_output() {
    fn code(x: u32) -> u32 {
        chevrons_elsewhere::Code::code(&std::io::ErrorKind::NotFound, x)
    }
    agrees!(code, u32 => u32, [1, 7]);
}

#[test]
fn a_generic_function_is_found_in_another_crates_dead_branch() {
    fn triple(x: u8) -> u32 {
        chevrons_elsewhere::triple(x)
    }
    agrees!(triple, u8 => u32, [1, 200]);
}

#[test]
fn an_assertion_shows_its_values_though_another_crate_has_one_like_it() {
    #[kernel]
    fn asserts(x: i16) {
        assert_eq!(x, 4);
    }
    on_each_device(|| {
        launch!(asserts<<<1, 1>>>(-3))?;
        assert_error(Device::current()?.synchronize(), &["left: -3", "right: 4"]);
        Ok(())
    });
}
