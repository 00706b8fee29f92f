use chevrons::prelude::*;

#[device]
#[repr(C, packed)]
struct Header(u8, u32);

fn main() {}
