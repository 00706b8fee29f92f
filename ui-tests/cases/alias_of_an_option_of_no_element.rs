use chevrons::prelude::*;

type Maybe<'a> = Option<SliceMut<'a, Result<char, u32>>>;

#[kernel]
fn k(_out: Maybe) {}

fn main() -> chevrons::Result<()> {
    let mut out = Buffer::from_slice(&[Ok('a')])?;
    launch!(k<<<over(1)>>>(Some(&mut out)))
}
