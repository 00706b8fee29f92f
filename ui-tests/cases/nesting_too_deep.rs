use chevrons::prelude::*;

macro_rules! doubled {
    ([] $($sum:tt)*) => {
        #[device]
        fn total(x: u32) -> u32 {
            0 $(+ x * $sum)*
        }
    };
    ([$_:tt $($more:tt)*] $($sum:tt)*) => {
        doubled!([$($more)*] $($sum)* $($sum)*);
    };
}
doubled!([a a a a a a a a a] 1);

fn main() {}
