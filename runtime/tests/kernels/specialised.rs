//! Checks that a launch's numbers prove away, and launches that break what an earlier one proved.

use crate::harness::*;
use chevrons::prelude::*;

fn checks(code: &str) -> usize {
    code.matches("panic(").count()
}

fn lengths_read(code: &str) -> usize {
    let loads = code.lines().filter(|line| line.contains("load("));
    loads.filter(|line| line.contains("_len_p")).count()
}

#[kernel]
fn cross(w: usize, h: usize, input: &[u32], out: SliceMut<u32>) {
    let (x, y) = (thread_idx().x, block_idx().x);
    if x >= 1 && y >= 1 && x < w - 1 && y < h - 1 {
        let i = y * w + x;
        out[i] = input[i - 1] + input[i + 1] + input[i - w] + input[i + w]; // <cross>
    }
}

#[test]
fn a_stencil_that_fits_has_no_index_check_and_no_wide_arithmetic() {
    let code = specialised(kernel_of!(cross), 6, 8, &[5, 6, 0, 30, 0, 30]);
    assert_eq!(lengths_read(&code), 0, "{code}");
    let offsets = Vec::from_iter(code.lines().filter(|line| line.contains("advance<")));
    let are_narrow = offsets.iter().all(|line| line.contains(", i32("));
    assert!(offsets.len() == 5 && are_narrow, "{code}");
    let code = specialised(kernel_of!(cross), 6, 8, &[5, 6, 0, 28, 0, 30]);
    assert_eq!(lengths_read(&code), 1, "{code}");
    // The other three are the sums of the elements, which may overflow.
    let sums = if cfg!(debug_assertions) { 3 } else { 0 };
    assert_eq!(checks(&code), 1 + sums, "{code}");
}

#[test]
fn a_launch_that_does_not_fit_still_panics_after_one_that_does() {
    on_each_device(|| {
        let (input, mut out) = (Buffer::from_slice(&[1; 30])?, Buffer::zeroed(30)?);
        for (len, fits) in [(30, true), (29, true), (28, false), (30, true), (28, false)] {
            launch!(cross<<<6, 8>>>(5, 6, input.slice(..len), &mut out))?;
            match fits {
                true => assert_eq!(out.to_vec()?.iter().sum::<u32>(), 4 * 3 * 4),
                false => assert_error(
                    out.to_vec(),
                    &[
                        "the len is 28 but the index is 28",
                        &line_of!("specialised.rs", "cross"),
                    ],
                ),
            }
        }
        Ok(())
    });
}

#[kernel]
fn row_sums(cols: usize, x: &[f32], weights: &[f32], out: SliceMut<f32>) {
    let (row, mut sum) = (block_idx().x, 0.0);
    let items = &x[row * cols..row * cols + cols];
    for tile in (0..cols).step_by(8) {
        for j in 0..8 {
            if tile + j < cols {
                sum += x[row * cols + tile + j];
            }
        }
    }
    for (i, item) in items.iter().enumerate() {
        sum += item * weights[i];
    }
    for i in 1..=cols {
        sum += items[i - 1];
    }
    out[row] = sum;
}

#[test]
fn tiles_subslices_enumerate_and_inclusive_ranges_are_proved() {
    let code = specialised(kernel_of!(row_sums), 3, 1, &[11, 0, 33, 0, 11, 0, 3]);
    assert_eq!(checks(&code), 0, "{code}");
    on_each_device(|| {
        let (x, mut out) = (Buffer::from_slice(&[2.0; 33])?, Buffer::zeroed(3)?);
        launch!(row_sums<<<3, 1>>>(11, &x, x.slice(..11), &mut out))?;
        assert_eq!(out.to_vec()?, [88.0; 3]);
        launch!(row_sums<<<3, 1>>>(11, &x, x.slice(..10), &mut out))?;
        assert_error(out.to_vec(), &["the len is 10 but the index is 10"]);
        Ok(())
    });
}

#[device]
#[derive(Clone, Copy)]
struct Window {
    scale: u8,
    shift: i16,
    far: u64,
}

#[kernel]
fn shifted(window: Window, x: &[u64], out: SliceMut<u64>) {
    let at = thread_idx().x as i64 * window.scale as i64 + window.shift as i64;
    let far = window.far + at as u64;
    out[thread_idx().x] = x[at as usize] + x[far as usize - window.far as usize] + far;
}

#[test]
fn the_fields_of_an_argument_are_guarded_with_their_signs_and_widths() {
    on_each_device(|| {
        let (x, mut out) = (Buffer::from_slice(&[0, 1, 2, 3, 4, 5])?, Buffer::zeroed(2)?);
        for far in [7, (1 << 31) - 2, 1 << 40] {
            let (scale, shift) = (2, 1);
            launch!(shifted<<<1, 2>>>(Window { scale, shift, far }, &x, &mut out))?;
            assert_eq!(out.to_vec()?, [far + 3, far + 9]);
        }
        for (scale, shift, index) in [(5, 1, 6), (2, -1, u64::MAX)] {
            launch!(shifted<<<1, 2>>>(Window { scale, shift, far: 0 }, &x, &mut out))?;
            assert_error(out.to_vec(), &[&format!("the index is {index}")]);
        }
        Ok(())
    });
}

#[kernel]
fn first_vector(x: &[f32], out: SliceMut<f32>) {
    out[0] = x.as_vectors::<4>().0[0][3];
}

#[test]
fn alignment_is_guarded() {
    assert_eq!(
        checks(&specialised(kernel_of!(first_vector), 1, 1, &[32, 4, 0, 1])),
        0
    );
    on_each_device(|| {
        let (x, mut out) = (
            Buffer::from_slice(&[1.0, 2.0, 3.0, 4.0, 5.0])?,
            Buffer::zeroed(1)?,
        );
        launch!(first_vector<<<1, 1>>>(x.slice(..4), &mut out))?;
        assert_eq!(out.to_vec()?, [4.0]);
        launch!(first_vector<<<1, 1>>>(x.slice(1..), &mut out))?;
        assert_error(out.to_vec(), &["must start at a multiple of 16"]);
        Ok(())
    });
}

#[kernel]
fn gather(at: &[(usize, usize)], x: &[f32], out: SliceMut<f32>) {
    let i = thread_idx().x;
    if i < at.len() && i < out.len() {
        let (a, b) = at[i];
        out[i] = -1.0;
        let first = x[a]; // <first>
        out[i] = first + x[b]; // <second>
    }
}

#[test]
fn checks_on_data_are_merged_and_fail_in_order() {
    let code = own_code(&kernel_of!(gather).cuda_source().unwrap());
    assert!(checks(&code) == 2 && code.contains(" | "), "{code}");
    on_each_device(|| {
        let (x, mut out) = (Buffer::from_slice(&[1.0])?, Buffer::zeroed(1)?);
        let first = ["index is 3".into(), line_of!("specialised.rs", "first")];
        let second = ["index is 4".into(), line_of!("specialised.rs", "second")];
        for (at, [index, line]) in [((3, 4), first), ((0, 4), second)] {
            out.fill(0.0)?;
            launch!(gather<<<1, 1>>>(&Buffer::from_slice(&[at])?, &x, &mut out))?;
            assert_error(out.to_vec(), &[&index, &line]);
            assert_eq!(out.to_vec()?, [-1.0]);
        }
        Ok(())
    });
}

#[kernel]
fn mark(n: usize, out: SliceMut<u8>) {
    out[n] = 1;
}

#[test]
fn threads_that_launch_with_other_numbers_do_not_share_a_verdict() {
    on_each_device(|| {
        let device = Device::current()?;
        std::thread::scope(|scope| {
            for n in [3, 4, 2] {
                scope.spawn(move || {
                    device.make_current();
                    let mut out = Buffer::zeroed(4).unwrap();
                    for _ in 0..100 {
                        launch!(mark<<<1, 1>>>(n, &mut out)).unwrap();
                        assert_eq!(out.to_vec().is_ok(), n < 4);
                    }
                });
            }
        });
        Ok(())
    });
}

#[derive(Clone, Copy)]
struct Shade {
    gain: f32,
    negate: bool,
    wide: u128,
}

#[kernel]
fn shade_rows(
    #[specialise] width: usize,
    #[specialise] shade: Shade,
    #[specialise] taps: &[f32],
    y: SliceMut<f32>,
) {
    let i = global_idx().x;
    let sum = taps.iter().sum::<f32>() * shade.gain + (i / width) as f32;
    y[i] = if shade.negate { -sum } else { sum } + (shade.wide >> 100) as f32;
}

#[test]
fn each_value_of_a_marked_parameter_has_its_own_result() {
    on_each_device(|| {
        let mut y = Buffer::zeroed(8)?;
        let same = (3, 2.0, false, 1, 2);
        let cases = [
            same,
            (4, 2.0, false, 1, 2),
            (3, -0.0, false, 1, 2),
            (3, 2.0, true, 1, 2),
            (3, 2.0, false, 5, 2),
            (3, 2.0, false, 1, 3),
            same,
        ];
        for (width, gain, negate, high, len) in cases {
            let (wide, taps) = (high << 100, Buffer::from_slice(&vec![1.5; len])?);
            launch!(shade_rows<<<1, 8>>>(width, Shade { gain, negate, wide }, &taps, &mut y))?;
            let sums = (0..8).map(|i| 1.5 * len as f32 * gain + (i / width) as f32);
            let expected = sums.map(|it| if negate { -it } else { it } + high as f32);
            assert_eq!(y.to_vec()?, Vec::from_iter(expected));
        }
        let (gain, negate, wide) = (1.0, false, 0);
        launch!(shade_rows<<<1, 8>>>(0, Shade { gain, negate, wide }, &y.to_device(Device::current()?)?, &mut y))?;
        assert_error(y.to_vec(), &["attempt to divide by zero"]);
        Ok(())
    });
}

#[test]
fn a_variant_reads_no_marked_parameter() {
    let code = specialised(kernel_of!(shade_rows), 1, 8, &[7, 1, 0, 2, 0, 8]);
    let body = &code[..code.find("namespace entry").unwrap()];
    for name in ["width_p0", "shade_p1", "taps_len_p3"] {
        assert!(!body.contains(name), "{name} in {body}");
    }
    assert!(body.contains("taps_p2"), "{body}");
}

#[kernel]
fn clipped(#[specialise] most: Option<u32>, y: SliceMut<u32>) {
    y[0] = most.unwrap_or(7);
}

#[test]
fn the_unused_field_of_a_marked_enum_is_not_read() {
    use chevrons::__private::{Input, program};
    let program = program(kernel_of!(clipped)).unwrap();
    for tag in [0, 1] {
        let read = std::sync::Mutex::new(Vec::new());
        program.tune(Some(&|input| match input {
            Input::Integer {
                parameter: 0,
                offset,
                ..
            } => {
                read.lock().unwrap().push(offset);
                tag
            }
            _ => 1,
        }));
        assert_eq!(read.lock().unwrap().contains(&4), tag == 1);
    }
}

#[kernel]
fn extremes(#[specialise] a: f32, #[specialise] b: f64, y: SliceMut<[f64; 4]>) {
    y[0] = [
        a.max(6.0).into(),
        (-a).min(6.0).into(),
        b.max(6.0),
        b.min(6.0),
    ];
}

#[test]
fn a_signalling_nan_that_is_compiled_in_loses_to_a_number() {
    on_each_device(|| {
        let (a, b) = (f32::from_bits(0x7fa0_0001), f64::from_bits(0x7ff4 << 48));
        let mut y = Buffer::zeroed(1)?;
        launch!(extremes<<<1, 1>>>(a, b, &mut y))?;
        assert_eq!(y.to_vec()?, [[6.0; 4]]);
        Ok(())
    });
}
