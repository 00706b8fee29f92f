use chevrons::prelude::*;

fn plain(_value: u32) {}

fn main() -> chevrons::Result<()> {
    launch!(plain<<<1, 1>>>(1))
}
