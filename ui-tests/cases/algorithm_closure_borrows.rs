use chevrons::prelude::*;

fn main() -> chevrons::Result<()> {
    let limit = 2.0;
    Buffer::from_slice(&[1.0])?.retain(|x| *x < limit)
}
