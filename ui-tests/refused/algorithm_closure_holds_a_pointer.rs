use chevrons::prelude::*;
use chevrons_ui_tests::Interned;

chevrons::embed_kernels!();

fn main() -> chevrons::Result<()> {
    let (values, name) = (Buffer::from_slice(&[1u8])?, Interned::new("a").unwrap());
    values.map(move |x| x ^ name.first()).map(drop)
}
