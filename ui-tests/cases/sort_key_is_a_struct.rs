use chevrons::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Id(u32);

fn main() -> chevrons::Result<()> {
    Buffer::from_slice(&[Id(2), Id(1)])?.sort_by_key(|id| *id)
}
