use chevrons::prelude::*;

#[device]
fn chase(next: [[usize; 2]; 2]) -> usize {
    let t = next;
    let i = t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[t[0][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0]][0];
    i
}

fn main() {}
