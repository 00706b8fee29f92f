//! Times every tiling on the current GPU, and then PyTorch on the same problems.
//!
//! The aim on an H100 is 95% of cuBLAS, 85% of PyTorch's fastest attention, and more tokens a second from
//! `gpt2 --random --bf16` than from an eager GPT-2.

use crate::Result;
use crate::problem::Size;
use crate::table::Table;
use crate::timing::{medians, rounds, span};
use chevrons::ErrorKind::{InvalidLaunch, Unavailable};
use chevrons::prelude::*;
use chevrons_tensor::reference::{attention_error, gemm_error, random};
use chevrons_tensor::{attention, gemm};
use half::bf16;
use std::process::{Command, Stdio};

/// The median seconds of one way to do a problem.
type Timed = (String, f64);

/// Times one tiling, and checks its result. `None` if the device cannot run it.
fn timed(
    (name, size): (String, Size),
    out: &mut Buffer<bf16>,
    run: impl Fn(&mut Buffer<bf16>) -> chevrons::Result<()>,
    error: impl Fn(&[bf16]) -> f64,
) -> Result<Option<Timed>> {
    out.fill(bf16::NAN)?;
    match run(out) {
        Err(error) if matches!(error.kind(), Unavailable | InvalidLaunch) => return Ok(None),
        launched => launched?,
    }
    let seconds = medians(size, 1, |_| span(|| Ok(run(out)?)))?[0];
    match error(&out.to_vec()?) {
        ..=1.0 => Ok(Some((name, seconds))),
        error => Err(format!("{name}: the result is off by {error} times what is allowed").into()),
    }
}

fn products(n: usize, size: Size) -> Result<Vec<Timed>> {
    let (a, b) = (random(n * n, 1.0, 1), random(n * n, 1.0, 2));
    let (left, right, mut c) = (
        Buffer::from_slice(&a)?,
        Buffer::from_slice(&b)?,
        Buffer::zeroed(n * n)?,
    );
    let each = gemm::HOPPER.into_iter().chain(gemm::AMPERE).map(|tiling| {
        let run = |c: &mut Buffer<_>| {
            tiling.run(left.view([n, n])?, right.view([n, n])?, c.view_mut([n, n])?)
        };
        timed((format!("{tiling:?}"), size), &mut c, run, |c| {
            gemm_error(&a, &b, c, [n; 3])
        })
    });
    each.filter_map(Result::transpose).collect()
}

fn attentions(shape: [usize; 3], size: Size) -> Result<Vec<Timed>> {
    let [q, k, v] = [1, 2, 3].map(|seed| random(shape.iter().product(), 2.0, seed));
    let buffers = [
        Buffer::from_slice(&q)?,
        Buffer::from_slice(&k)?,
        Buffer::from_slice(&v)?,
    ];
    let inputs = [
        buffers[0].view(shape)?,
        buffers[1].view(shape)?,
        buffers[2].view(shape)?,
    ];
    let mut out = Buffer::zeroed(q.len())?;
    let each = attention::HOPPER
        .into_iter()
        .chain(attention::AMPERE)
        .map(|tiling| {
            let run = |out: &mut Buffer<_>| tiling.run(inputs, out.view_mut(shape)?);
            timed((format!("{tiling:?}"), size), &mut out, run, |out| {
                attention_error([&q, &k, &v], out, shape)
            })
        });
    each.filter_map(Result::transpose).collect()
}

/// What `reference/pytorch.py` prints for a problem. There is nothing without a GPU and PyTorch.
fn of_pytorch(problem: &str, numbers: &[usize], size: Size) -> Result<Vec<Timed>> {
    let python = |code| {
        let mut python = Command::new("python3");
        python.args(["-c", code]);
        python
    };
    let probe = || python("import torch; assert torch.cuda.is_available()").output();
    if crate::simulator::is_current() || !probe().is_ok_and(|it| it.status.success()) {
        return Ok(Vec::new());
    }
    let (warm_up, timed) = rounds(size);
    let numbers = [warm_up, timed]
        .into_iter()
        .chain(numbers.iter().copied())
        .map(|it| it.to_string());
    let mut script = python(include_str!("../../reference/pytorch.py"));
    let output = script
        .args(["cuda", problem])
        .args(numbers)
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(format!("PyTorch's program: {}", output.status).into());
    }
    let row = |line: &str| {
        let (seconds, name) = line
            .split_once(' ')
            .ok_or("PyTorch's program printed no name")?;
        Ok((name.to_owned(), seconds.parse()?))
    };
    str::from_utf8(&output.stdout)?.lines().map(row).collect()
}

fn print(title: &str, operations: usize, ours: &[Timed], theirs: &[Timed]) {
    let mut table = Table::new([title, "ms", "TFLOP/s", "of PyTorch's best"]);
    let best = theirs.iter().map(|it| it.1).min_by(f64::total_cmp);
    for (name, seconds) in ours.iter().chain(theirs) {
        let share = best.map_or("not run".into(), |best| {
            format!("{:.1}%", 100.0 * best / seconds)
        });
        let speed = operations as f64 / seconds / 1e12;
        table.row(
            name,
            [
                format!("{:.3}", seconds * 1e3),
                format!("{speed:.1}"),
                share,
            ],
        );
    }
    println!("{table}");
}

pub fn time(size: Size) -> Result {
    let (sides, shape @ [heads, len, width]) = match size {
        Size::Full => (&[4096, 8192][..], [32, 8192, 128]),
        _ => (&[72][..], [1, 70, 128]),
    };
    println!(
        "Median times in `bf16` on {}, with random data.\n",
        Device::current()?
    );
    for &n in sides {
        let title = format!("Product of {n} cubed");
        print(
            &title,
            2 * n * n * n,
            &products(n, size)?,
            &of_pytorch("gemm", &[n], size)?,
        );
    }
    let title = format!("Causal attention, {heads} heads of {len} by {width}");
    print(
        &title,
        2 * heads * len * len * width,
        &attentions(shape, size)?,
        &of_pytorch("attention", &shape, size)?,
    );
    for (name, seconds) in of_pytorch("gpt2", &[256], size)? {
        println!(
            "{name} makes {:.0} tokens a second. Compare `gpt2 --random --bf16`.\n",
            1.0 / seconds
        );
    }
    Ok(())
}
