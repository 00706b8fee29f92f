//! Branches, loops, and the order of evaluation.

use crate::harness::agrees;
use chevrons::prelude::*;
use std::ops::AddAssign;

#[device]
fn note<T>(log: &mut u64, digit: u64, value: T) -> T {
    *log = *log * 10 + digit;
    value
}

#[device]
fn add_at<T: AddAssign + Copy>(cells: &mut [T; 2], value: T, log: &mut u64) {
    cells[note(log, 1, 0)] += note(log, 2, value);
}

#[device]
fn order(x: u64) -> [u64; 8] {
    let (mut log, mut generic_log, mut cells) = (0, 0, [x, 0]);
    let lazy = note(&mut log, 1, x > 1) && note(&mut log, 2, x > 2) || note(&mut log, 3, x == 0);
    cells[note(&mut log, 5, 1)] += note(&mut log, 4, 10);
    // On a type parameter the left side runs first, even if it turns out to be a primitive.
    add_at(&mut cells, 1, &mut generic_log);
    let mut v = x;
    let pair = (
        v,
        {
            v += 1;
            v
        },
        v,
    );
    let item = cells[{
        cells[0] += 100;
        0
    }];
    (cells[0], cells[1]) = (cells[1], cells[0]);
    [
        log,
        generic_log,
        lazy as u64,
        pair.0,
        pair.1 + pair.2,
        item,
        cells[0],
        cells[1],
    ]
}

#[test]
fn operands_run_in_rusts_order() {
    agrees!(order, u64 => [u64; 8], 0..4);
}

#[device]
#[allow(clippy::never_loop, clippy::needless_late_init)]
fn loops(n: u8) -> [u32; 6] {
    let mut visits = 0;
    'rows: for row in 0..5 {
        let mut col = 0;
        while {
            col += 1;
            col < 5
        } {
            if row * col == n {
                continue 'rows;
            }
            if row * col > n + 6 {
                break 'rows;
            }
            let step = if col == 2 { continue } else { col };
            visits += step as u32;
        }
    }
    let mut top = 0;
    for i in 250 + n % 6..=u8::MAX {
        top += i as u32;
    }
    let mut letters = 0;
    for c in '\u{d7fe}'..='\u{e001}' {
        letters += c as u32;
    }
    let mut changed = 0;
    for mut i in 0..n {
        i += 2;
        changed += i as u32;
    }
    let late;
    if n > 3 {
        late = 1
    } else {
        late = 2
    }
    let value = 'found: {
        loop {
            if n % 2 == 1 {
                break 'found 7;
            }
            break;
        }
        8
    };
    [visits, top, letters, changed, late, value]
}

#[test]
fn loops_and_labels() {
    agrees!(loops, u8 => [u32; 6], 0..13);
}

#[device]
struct Code(u32);

#[device]
impl From<u8> for Code {
    fn from(small: u8) -> Self {
        Self(small as u32 + 1000)
    }
}

#[device]
fn even(x: u8) -> Result<u8, u8> {
    if x & 1 == 0 { Ok(x / 2) } else { Err(x) }
}

#[device]
fn quarter(x: u8) -> Result<u8, Code> {
    Ok(even(even(x)?)?)
}

#[device]
fn early(x: u8) -> u32 {
    let small = |x: u8| -> Option<u8> { Some(if x < 9 { Some(x) } else { None }? + 1) };
    let Some(x) = small(x) else { return 0 };
    match quarter(x) {
        Ok(value) => value as u32,
        Err(Code(code)) => code,
    }
}

#[test]
fn early_returns_and_question_marks() {
    agrees!(early, u8 => u32, 0..11);
}

#[device]
impl AddAssign<u32> for Code {
    fn add_assign(&mut self, more: u32) {
        self.0 += more;
    }
}

#[device]
#[allow(unreachable_code, unused_variables, clippy::diverging_sub_expression)]
fn cut_short(x: u8) -> u64 {
    let mut log = 0;
    if let Ok(half) = even(x)
        && let Some(never) = Some::<u64>(return half as u64)
    {
        return never;
    }
    let mut codes = [Code(0)];
    codes[note(&mut log, 7, 0)] += (return log) as u32;
    0
}

#[test]
fn operands_that_diverge() {
    agrees!(cut_short, u8 => u64, [4, 5]);
}
