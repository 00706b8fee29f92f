use chevrons::prelude::*;

#[device]
fn position() -> usize {
    let lane_id = || 7;
    lane_id() + {
        use chevrons::lane_id;
        lane_id()
    }
}

fn main() {}
