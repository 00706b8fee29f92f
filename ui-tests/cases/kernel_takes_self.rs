use chevrons::prelude::*;

struct Filter;

impl Filter {
    #[kernel]
    fn apply(&self) {}
}

fn main() {}
