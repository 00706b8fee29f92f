use crate::kernels::{fill, last_of_shared};
use crate::support::*;
use chevrons::ErrorKind::InvalidLaunch;
use chevrons::prelude::*;
use std::sync::Barrier;
use std::thread;

#[test]
fn a_bad_shape_is_an_error_that_gives_the_limit() {
    #[kernel(max_threads = 64)]
    fn bounded() {}

    on_every_device(|_| {
        let mut out = Buffer::zeroed(1)?;
        let mut check = |grid: (i64, i64), block: (i64, i64, i64), shared: i64, parts: &[&str]| {
            let text = assert_error(
                launch!(fill<<<grid, block, shared>>>(1, &mut out)),
                InvalidLaunch,
                parts,
            );
            assert_has(&text, &["kernels::fill"]);
        };
        check((-1, 1), (1, 1, 1), 0, &["grid is (-1, 1, 1)", "negative"]);
        check((1 << 31, 1), (1, 1, 1), 0, &["2147483648", "2147483647"]);
        check((1, 65_536), (1, 1, 1), 0, &["65536", "65535"]);
        check((1, 1), (1, 1, 65), 0, &["block is (1, 1, 65)", "64"]);
        check((1, 1), (32, 33, 1), 0, &["1056 threads", "1024"]);
        check((1, 1), (4, 0, 1), 0, &["at least one thread"]);
        check((0, 1), (1025, 1, 1), 0, &["1025"]);
        check((1, 1), (1, 1, 1), -4, &["shared", "negative"]);
        check((1, 1), (1, 1, 1), 1 << 32, &["4294967296 bytes", "limit"]);
        assert_error(
            launch!(fill<<<u128::MAX, 1>>>(1, &mut out)),
            InvalidLaunch,
            &["grid"],
        );
        assert_error(
            launch!(bounded<<<1, 65>>>()),
            InvalidLaunch,
            &["65", "max_threads = 64"],
        );

        launch!(fill<<<0, 0>>>(1, &mut out))?;
        assert_eq!(out.to_vec()?, [0]);
        Ok(())
    });
}

#[test]
fn large_dynamic_shared_memory_is_opted_into() {
    on_every_device(|_| {
        let mut out = Buffer::zeroed(1)?;
        for bytes in [4, 48 << 10, 64 << 10, 8] {
            launch!(last_of_shared<<<1, 1, bytes>>>(&mut out))?;
            assert_eq!(out.to_vec()?, [bytes / 4]);
        }
        Ok(())
    });
}

#[test]
fn static_shared_memory_counts_towards_the_limit() {
    #[kernel]
    fn tile<const N: usize>(out: SliceMut<u8>) {
        let tile = shared![u8; N];
        tile[thread_idx().x] = 1;
        sync_threads();
        out[0] = tile[0];
    }

    on_every_device(|_| {
        let mut out = Buffer::zeroed(1)?;
        assert_error(
            launch!(tile::<1024><<<1, 1, 227 << 10>>>(&mut out)),
            InvalidLaunch,
            &["1024 of static"],
        );
        launch!(tile::<1024><<<1, 1, 48 << 10>>>(&mut out))?;
        assert_eq!(out.to_vec()?, [1]);
        let error = launch!(tile::<49_153><<<1, 1>>>(&mut out)).unwrap_err();
        assert_has(&error.to_string(), &["tile", "shared"]);
        Ok(())
    });
}

#[kernel]
fn last_word<const N: usize>(words: [u64; N], out: SliceMut<u64>) {
    out[0] = words[N - 1];
}

#[test]
fn arguments_over_the_size_limit_are_an_error() {
    on_every_device(|_| {
        let mut out = Buffer::zeroed(1)?;
        let launched = launch!(last_word<<<1, 1>>>([7; 4092], &mut out));
        assert_error(
            launched,
            InvalidLaunch,
            &["last_word", "32752 bytes", "Buffer"],
        );
        launch!(last_word<<<1, 1>>>([7; 508], &mut out))?;
        assert_eq!(out.to_vec()?, [7]);
        Ok(())
    });
}

#[test]
#[ignore = "needs the stand-in driver"]
fn the_largest_arguments_fit_needs_simulator() {
    Device::cuda(0).unwrap().make_current();
    let mut out = Buffer::zeroed(1).unwrap();
    launch!(last_word<<<1, 1>>>([7; 4091], &mut out)).unwrap();
    assert_eq!(out.to_vec().unwrap(), [7]);
}

#[kernel]
fn contested<const N: u32>(out: SliceMut<u32>) {
    out[0] = N;
}

fn race(device: Option<Device>) {
    const THREADS: usize = 8;
    let start = Barrier::new(THREADS);
    let racer = || -> chevrons::Result<_> {
        start.wait();
        device.inspect(Device::make_current);
        let (mut a, mut b) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?);
        launch!(contested::<1><<<1, 1>>>(&mut a))?;
        launch!(contested::<2><<<1, 1>>>(&mut b))?;
        Ok([a.to_vec()?, b.to_vec()?])
    };
    thread::scope(|scope| {
        for racer in [(); THREADS].map(|()| scope.spawn(racer)) {
            assert_eq!(racer.join().unwrap().unwrap(), [[1], [2]]);
        }
    });
}

#[test]
fn first_launches_may_race() {
    Device::all().into_iter().map(Some).for_each(race);
}

#[test]
#[ignore = "needs the stand-in driver"]
fn racing_launches_load_each_module_once_needs_simulator() {
    in_child(|_| {
        race(None);
        Ok(())
    });
    let trace = Child::new("").trace();
    assert_eq!(trace.successes("cuModuleLoadData"), 2);
    assert_eq!(trace.successes("cuDevicePrimaryCtxRetain"), 1);
}

#[test]
#[ignore = "needs a CUDA driver"]
fn too_much_local_memory_is_an_error_needs_driver() {
    #[kernel]
    fn hoard(at: &[usize], out: SliceMut<u32>) {
        let (mut a, mut b) = ([1u32; 100_000], [2u32; 100_000]);
        a[at[0]] = b[at[1]];
        b[at[2]] = a[at[3]];
        out[0] = a[at[4]] + b[at[5]];
    }

    Device::cuda(0).unwrap().make_current();
    let (at, mut out) = (Buffer::zeroed(6).unwrap(), Buffer::zeroed(1).unwrap());
    let launched = launch!(hoard<<<1, 1>>>(&at, &mut out));
    assert_error(
        launched,
        InvalidLaunch,
        &["hoard", "local memory", "524288"],
    );
    assert_eq!(out.to_vec().unwrap(), [0]);
}
