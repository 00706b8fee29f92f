#[derive(Clone, Copy)]
struct Square(usize);

impl chevrons::Dims for Square {
    fn extents(self) -> [i128; 3] {
        [self.0 as i128, self.0 as i128, 1]
    }
}

fn main() {}
