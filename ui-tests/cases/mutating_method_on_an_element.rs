use chevrons::prelude::*;

#[device]
#[derive(Clone, Copy, Element)]
struct Counter(u32);

#[device]
impl Counter {
    fn bump(&mut self) {
        self.0 += 1;
    }
}

#[kernel]
fn k(counters: SliceMut<Counter>) {
    counters[0].bump();
}

fn main() {}
