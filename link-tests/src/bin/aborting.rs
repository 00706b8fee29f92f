//! Panics in a kernel, for a build with `panic = "abort"`. An argument makes the kernel wait too.

use chevrons::prelude::*;

#[kernel]
fn plain(at: usize, out: SliceMut<u32>) {
    out[at] = 7;
}

#[kernel]
fn waiting(at: usize, out: SliceMut<u32>) {
    sync_threads();
    out[at] = 7;
}

fn main() -> chevrons::Result<()> {
    let mut out = Buffer::zeroed(1)?;
    for at in [0, 5, 0] {
        match std::env::args().nth(1) {
            None => launch!(plain<<<1, 1>>>(at, &mut out))?,
            Some(_) => launch!(waiting<<<1, 1>>>(at, &mut out))?,
        }
        println!("{:?}", out.to_vec());
    }
    Ok(())
}
