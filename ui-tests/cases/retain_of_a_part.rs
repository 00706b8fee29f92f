use chevrons::prelude::*;

fn main() -> chevrons::Result<()> {
    let mut y = Buffer::<f32>::zeroed(4)?;
    y.slice_mut(1..).retain(|x| *x > 0.0)
}
