//! Calls each example, which has no mark, from a kernel of one thread.

#![allow(warnings)]

mod hidden;
mod runner;

use chevrons::{ErrorKind, prelude::*};

#[device]
static ZERO: Constant<usize> = Constant::new(0);

fn zero() -> usize {
    *ZERO
}

fn judge(
    launch: fn(&mut Buffer<u32>) -> chevrons::Result<()>,
    should_panic: bool,
) -> Result<(), String> {
    let returned = Buffer::from_slice(&[0]).and_then(|mut returned| {
        launch(&mut returned)?;
        returned.to_vec()
    });
    match returned {
        Err(error) if should_panic && error.kind() == ErrorKind::Panic => Ok(()),
        Err(error) => Err(error.to_string()),
        Ok(returned) if returned == [1] && !should_panic => Ok(()),
        Ok(_) if should_panic => Err("it did not panic".into()),
        Ok(_) => Err("it did not return".into()),
    }
}

macro_rules! case {
    ($example:path) => {
        #[chevrons::kernel]
        fn kernel(returned: chevrons::SliceMut<u32>) {
            $example();
            returned[0] = 1;
        }

        pub fn run(should_panic: bool) -> Result<(), String> {
            crate::judge(|it| chevrons::launch!(kernel<<<1, 1>>>(it)), should_panic)
        }
    };
}

fn main() {
    runner::run(CASES);
}
