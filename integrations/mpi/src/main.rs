//! Solves the heat equation on a square plate, with a strip of rows for each MPI rank.
#![forbid(unsafe_code)]

mod strip;

use chevrons::Device;
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use strip::Strip;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() {
    let universe = mpi::initialize().expect("MPI starts once");
    let world = universe.world();
    match catch_unwind(AssertUnwindSafe(|| run(&world))) {
        Ok(Ok(())) => return,
        Ok(Err(error)) => eprintln!("rank {}: {error}", world.rank()),
        Err(_) => eprintln!("rank {} has panicked", world.rank()),
    }
    // The others would wait for this rank for ever.
    world.abort(1);
}

fn run(world: &SimpleCommunicator) -> Result {
    let numbers = std::env::args().skip(1).map(|it| it.parse());
    let (size, steps) = match numbers
        .collect::<std::result::Result<Vec<usize>, _>>()
        .as_deref()
    {
        Ok([]) => (101, 50),
        Ok(&[size, steps]) if size >= world.size() as usize => (size, steps),
        _ => {
            return Err(
                "usage: heat [SIZE STEPS], with a SIZE of at least the number of ranks".into(),
            );
        }
    };
    let device = choose_device(world)?;
    let rows = |rank: i32| {
        let start = |rank: i32| size * rank as usize / world.size() as usize;
        start(rank)..start(rank + 1)
    };
    let own = solve(world, rows(world.rank()), size, steps)?;
    if world.rank() > 0 {
        world.process_at_rank(0).send(&own[..]);
        return Ok(());
    }
    let others =
        (1..world.size()).flat_map(|rank| world.process_at_rank(rank).receive_vec::<f32>().0);
    let all = Vec::from_iter(own.into_iter().chain(others));
    let alone = solve(&SimpleCommunicator::self_comm(), 0..size, size, steps)?;
    if !(all.iter().map(|it| it.to_bits())).eq(alone.iter().map(|it| it.to_bits())) {
        return Err("the result differs from that of one rank".into());
    }
    let heat: f64 = all.iter().map(|&it| f64::from(it)).sum();
    println!(
        "{} ranks, the first on {device}: the heat is {heat:.3} after {steps} steps, bit for bit as with one",
        world.size()
    );
    Ok(())
}

/// The ranks of a host take its GPUs in turn, unless they are told which device to use.
fn choose_device(world: &SimpleCommunicator) -> Result<Device> {
    let on_this_host = world.split_shared(0).rank() as usize;
    let is_free = std::env::var_os("CHEVRONS_DEVICE").is_none_or(|it| it == "cuda");
    if is_free && let Ok(count @ 1..) = Device::cuda_count() {
        Device::cuda(on_this_host % count)?.make_current();
    }
    Ok(Device::current()?)
}

fn solve(
    world: &SimpleCommunicator,
    rows: Range<usize>,
    width: usize,
    steps: usize,
) -> Result<Vec<f32>> {
    let (mut strip, mut halos) = (
        Strip::new(rows, width)?,
        [vec![0.0f32; width], vec![0.0; width]],
    );
    let neighbours =
        [-1, 1].map(|side| Some(world.rank() + side).filter(|it| (0..world.size()).contains(it)));
    for _ in 0..steps {
        let edges = strip.edges()?;
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for ((rank, edge), halo) in neighbours.iter().zip(&edges).zip(&mut halos) {
                if let Some(other) = rank.map(|it| world.process_at_rank(it)) {
                    requests.push(other.immediate_receive_into(scope, &mut halo[..]));
                    requests.push(other.immediate_send(scope, &edge[..]));
                }
            }
            // The device works on the inner rows while the edges are on their way.
            let started = strip.start_step();
            requests.into_iter().for_each(|it| it.wait_without_status());
            started
        })?;
        strip.finish_step(&halos)?;
    }
    Ok(strip.to_vec()?)
}
