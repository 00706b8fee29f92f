//! Lists the kernels of a library crate as `main` starts, and then launches them.

use chevrons::prelude::*;
use chevrons_link_tests::{fill, print_kernels, print_loaded, saxpy, sevens};

fn main() -> chevrons::Result<()> {
    print_kernels();
    print_loaded("registered");

    let x = Buffer::from_slice(&[1.0, 2.0])?;
    let mut y = Buffer::zeroed(2)?;
    launch!(fill::<f32><<<1, 2>>>(0.5, &mut y))?;
    launch!(saxpy<<<1, 2>>>(2.0, &x, &mut y))?;
    assert_eq!(y.to_vec()?, [2.5, 4.5]);
    assert_eq!(sevens()?, [7, 7]);
    print_loaded("launched");
    Ok(())
}
