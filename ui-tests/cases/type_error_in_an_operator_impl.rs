use chevrons::prelude::*;

#[device]
struct Metres(f32);

#[device]
impl std::ops::Add for Metres {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other)
    }
}

fn main() {}
