//! A panic becomes an error with Rust's text and line.

use crate::harness::{assert_error, line_of, on_each_device};
use chevrons::prelude::*;
use std::panic::catch_unwind;

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    End,
    Pair {
        left: (i8, f32),
        right: Option<char>,
    },
}

#[device]
fn attempt(case: u32, a: i32, n: usize) -> i32 {
    let items = [1, 2, 3];
    let (width, name) = (n + 3, if a > 0 { "a \"b\"\\" } else { "*/ %d\n" });
    match case {
        0 => items[n],
        1 => items[n..2][0],
        2 => items[1..n][0],
        3 => items[n..][0],
        4 => items[2..=n][0],
        5 => 100 / a,
        6 => a % -(n as i32),
        7 => a + a,
        8 => a - 1,
        9 => a * 3,
        10 => -a,
        11 => 1 << a,
        12 => panic!(
            "{a:+08x} {0:>width$.1} {{}} {name} {name:?} {1:e} {2:.1$}",
            0.25,
            n,
            1.0 / 3.0
        ),
        13 => {
            let token = Token::Pair {
                left: (a as i8, 0.5),
                right: Some('\n'),
            };
            assert_eq!(
                if n > 1 { token } else { Token::End },
                Token::End,
                "at {}",
                (a as u128) << 70
            );
            assert_ne!([n, 1], [1, 1]);
            #[rustfmt::skip]
            assert!(items[n]<1&&a>=-(1,2).0);
            0
        }
        14 => {
            debug_assert!(a == 0, "{:#?}", (a, [true]));
            1
        }
        15 => todo!(),
        16 => unimplemented!("{}", a > 0),
        _ => unreachable!(),
    }
}

#[kernel]
fn run(case: u32, a: i32, n: usize, out: SliceMut<i32>) {
    out[0] = attempt(case, a, n);
}

#[test]
fn messages_are_rusts() {
    let inputs = [
        (0, 0),
        (i32::MIN, 1),
        (i32::MAX, 3),
        (32, 4),
        (5, usize::MAX - 3),
    ];
    on_each_device(|| {
        let mut out = Buffer::zeroed(1)?;
        for (case, (a, n)) in (0..18).flat_map(|case| inputs.map(|input| (case, input))) {
            if case == 12 && n > 100 {
                continue;
            }
            launch!(run<<<1, 1>>>(case, a, n, &mut out))?;
            match catch_unwind(|| attempt(case, a, n)) {
                Ok(value) => assert_eq!(out.to_vec()?, [value], "case {case}"),
                Err(payload) => {
                    let owned = payload.downcast_ref::<String>().map(String::as_str);
                    let message = owned.or(payload.downcast_ref().copied()).unwrap();
                    assert_error(out.to_vec(), &[message, file!()]);
                }
            }
        }
        Ok(())
    });
}

#[device]
fn give_up(code: u32) -> ! {
    panic!("gave up with {code}") // <give_up>
}

#[device]
#[track_caller]
fn require(holds: bool) {
    assert!(holds, "required");
}

#[kernel]
fn guarded(code: u32, out: SliceMut<u32>) {
    if code == 1 || code == 5 {
        give_up(code);
    }
    require(code != 2); // <require>
    out[code as usize / 3] += // <index>
        1;
    assert!(out[0] < 2); // <assert>
    out.slice(code as usize..)[0] = 0; // <slice>
}

/// NVRTC can delete a call that never returns, and with it the check that leads there.
#[test]
fn a_function_that_never_returns_keeps_its_guard() {
    let compiled = kernel_of!(guarded).compile("compute_120").unwrap();
    let mut outlined = compiled
        .ptx()
        .lines()
        .filter(|line| line.starts_with(".func"));
    assert!(outlined.all(|line| line.contains("claim")));
    assert!(!compiled.ptx().contains(".noreturn"));
    on_each_device(|| {
        let mut out = Buffer::zeroed(1)?;
        launch!(guarded<<<1, 1>>>(1, &mut out))?;
        assert_error(
            out.to_vec(),
            &["gave up with 1", &line_of!("panics.rs", "give_up")],
        );
        assert_eq!(out.to_vec()?, [0]);
        Ok(())
    });
}

#[test]
fn lines_are_the_users() {
    on_each_device(|| {
        for (code, start, message, line) in [
            (2, 0, "required", line_of!("panics.rs", "require")),
            (
                9,
                0,
                "the len is 2 but the index is 3",
                line_of!("panics.rs", "index"),
            ),
            (
                0,
                1,
                "assertion failed: out[0] < 2",
                line_of!("panics.rs", "assert"),
            ),
            (
                3,
                0,
                "range start index 3 out of range",
                line_of!("panics.rs", "slice"),
            ),
        ] {
            let mut out = Buffer::from_slice(&[start, 0])?;
            launch!(guarded<<<1, 1>>>(code, &mut out))?;
            assert_error(out.to_vec(), &[message, &format!("{line}:"), "guarded"]);
        }
        Ok(())
    });
}

#[test]
fn every_device_names_the_same_column() {
    on_each_device(|| {
        let mut out = Buffer::zeroed(2)?;
        launch!(guarded<<<1, 1>>>(9, &mut out))?;
        assert_error(
            out.to_vec(),
            &[&format!("{}:5", line_of!("panics.rs", "index"))],
        );
        Ok(())
    });
}

#[test]
fn ptx_points_at_the_rust_source() {
    let compiled = kernel_of!(guarded).compile("compute_90").unwrap();
    let ptx = compiled.ptx();
    let file = ptx
        .lines()
        .find(|line| line.contains(".file") && line.contains("panics.rs"));
    let number = file
        .expect("the file is named")
        .split_whitespace()
        .nth(1)
        .unwrap();
    let line = line_of!("panics.rs", "index");
    let wanted = [".loc", number, line.rsplit(':').next().unwrap()];
    assert!(
        ptx.lines()
            .any(|line| line.split_whitespace().take(3).eq(wanted))
    );
}

#[kernel(unchecked)]
unsafe fn trusting(x: &[u32], out: SliceMut<u32>) {
    out[thread_idx().x] = x[thread_idx().x];
}

#[test]
fn an_unchecked_kernel_has_no_checks() {
    assert!(
        !kernel_of!(trusting)
            .cuda_source()
            .unwrap()
            .contains("panic(launch")
    );
    on_each_device(|| {
        let (x, mut out) = (Buffer::from_slice(&[4, 5])?, Buffer::zeroed(2)?);
        // SAFETY: both buffers have an element for each thread.
        unsafe { launch!(trusting<<<1, 2>>>(&x, &mut out)) }?;
        assert_eq!(out.to_vec()?, [4, 5]);
        Ok(())
    });
}
