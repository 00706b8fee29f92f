use chevrons::prelude::*;

fn main() -> chevrons::Result<()> {
    let values = Buffer::from_slice(&[1u32])?;
    chevrons::embed_kernels!();
    values.map(|x| x.to_string().len()).map(drop)
}
