use chevrons::prelude::*;

static TABLE: [u32; 2] = [1, 2];

#[kernel]
fn k(_view: Option<View<u32, 1>>) {}

fn main() -> chevrons::Result<()> {
    let view = View::new(&TABLE, [2]);
    Buffer::from_slice(&[0])?.map(move |&i| view[i])?;
    Ok(())
}
