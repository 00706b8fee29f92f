//! Lengths and counts that 32 bits do not hold, on the current device.

use chevrons::prelude::*;

const LEN: usize = (1 << 32) + (1 << 25) + 5;
const PERIOD: usize = 251;

/// That each is the remainder of its index.
#[kernel]
fn check_periodic(item: &u8) {
    assert_eq!(usize::from(*item), global_idx().x % PERIOD);
}

#[kernel]
fn check_sorted(items: &[u8]) {
    assert!(items[global_idx().x] <= items[global_idx().x + 1]);
}

#[test]
#[ignore = "needs a GPU, or CHEVRONS_TEST_LARGE, and 10 GiB"]
fn the_algorithms_take_over_2_to_the_32_items_needs_large() -> chevrons::Result<()> {
    let mut items = Buffer::<u8>::zeroed(LEN)?;
    let counts = |items: &Buffer<u8>| items.histogram(PERIOD, |&it| it.into())?.to_vec();
    items.fill(1)?;
    assert_eq!(counts(&items)?[1], LEN);
    assert_eq!(items.map_reduce(|&it| it.into(), 0, |a, b| a + b)?, LEN);
    assert_eq!(items.position_max()?, Some(LEN - 1));

    items.exclusive_scan(0, |a, b| ((usize::from(a) + usize::from(b)) % PERIOD) as u8)?;
    launch!(check_periodic<<<over(LEN)>>>(items.each()))?;
    let mut want = Vec::from_iter((0..PERIOD).map(|bin| (LEN - bin).div_ceil(PERIOD)));
    assert_eq!(counts(&items)?, want);

    items.retain(|&it| it != 0)?;
    assert_eq!(items.len(), LEN - std::mem::take(&mut want[0]));
    let last = items.len() - 1;
    assert_eq!(usize::from(items.read(last)?), last % (PERIOD - 1) + 1);

    items.sort()?;
    launch!(check_sorted<<<over(last)>>>(&items))?;
    assert_eq!(counts(&items)?, want);
    Device::current()?.synchronize()
}
