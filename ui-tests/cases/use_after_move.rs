use chevrons::prelude::*;

#[device]
struct Token;

#[kernel]
fn k() {
    let token = Token;
    let (_a, _b) = (token, token);
}

fn main() {}
