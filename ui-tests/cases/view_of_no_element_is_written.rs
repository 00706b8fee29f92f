use chevrons::prelude::*;

fn main() -> chevrons::Result<()> {
    let mut y = Buffer::from_slice(&[Some(1)])?;
    y.view_mut([1]).map(drop)
}
