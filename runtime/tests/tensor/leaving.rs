//! A thread that panics or returns early holds nobody up, and leaves no instruction without its lanes.

use crate::harness::failure;
use chevrons::{ErrorKind, Result, prelude::*, tensor::*};
use half::bf16;

/// Which threads leave, in which round, and how.
#[derive(Clone, Copy)]
struct Exit {
    threads: [usize; 2],
    round: usize,
    panics: bool,
}

const NOBODY: Exit = Exit {
    threads: [0, 0],
    round: 0,
    panics: false,
};

impl Exit {
    fn is_due(self, round: usize) -> bool {
        let is_due =
            (self.threads[0]..self.threads[1]).contains(&global_idx().x) && round == self.round;
        assert!(!(is_due && self.panics), "the planted panic");
        is_due
    }
}

/// Each way to leave is the launch's error: the panic itself, or the `words` of those who are left.
#[track_caller]
fn each_way(
    threads: [usize; 2],
    round: usize,
    words: &str,
    mut launch: impl FnMut(Exit) -> Result<()>,
) {
    for (panics, words) in [(true, "the planted panic"), (false, words)] {
        let error = failure(
            launch(Exit {
                threads,
                round,
                panics,
            }),
            ErrorKind::Panic,
            words,
        );
        assert!(error.to_string().contains(file!()), "{error}");
    }
}

#[kernel]
fn in_warps(exit: Exit, out: ViewMut<f32, 2>) {
    let (tile, mut sums) = (
        tile![bf16; 16, 16],
        Accumulator::<f32, 16, 16>::from_fn(|_| 1.0),
    );
    for round in 0..3 {
        if exit.is_due(round) {
            return;
        }
        sums.mma(&MatrixA::load(tile.view()), &MatrixB::load(tile.view()));
    }
    sums.store(out, [16 * warp::index(), 0]);
}

#[kernel]
fn in_a_ring(exit: Exit, x: View<f32, 2>) {
    let mut ring = ring![Tile<f32, 8, 32>; 3, threads = 64];
    let mut tiles = ring.prefetch(|step| x.at([8 * step, 0]));
    for round in 0..3 {
        if exit.is_due(round) {
            return;
        }
        assert!(tiles.advance().get([7, 31]) == 1.0);
    }
}

#[kernel(max_threads = 256)]
fn in_warpgroups(exit: Exit, x: TensorMap<bf16, 64, 16>, out: ViewMut<f32, 2>) {
    let (producer, consumer) = pipeline![Tile<bf16, 64, 16>; 2, producer = 128, consumers = 0..128];
    if let Some(mut producer) = producer {
        (0..6)
            .take_while(|&round| !exit.is_due(round))
            .for_each(|_| producer.load(x.at([0, 0])));
    } else if let Some(mut consumer) = consumer {
        let mut sums = Accumulator::zero();
        for round in 0..3 {
            if exit.is_due(round) {
                return;
            }
            sums = consumer.accumulate(2, sums, |sums, x| sums.mma(x, x.transpose()));
        }
        sums.store(out, [16 * warp::index(), 0]);
    }
}

#[kernel(cluster = 2)]
fn in_a_cluster(exit: Exit, reads: usize, x: TensorMap<f32, 8, 8>, out: SliceMut<f32>) {
    let (producer, consumer) = pipeline![(Multicast<Tile<f32, 16, 8>>, Tile<f32, 8, 8>); 3, producer = 32, consumers = 0..32];
    if let Some(mut producer) = producer {
        for _ in (0..14).take_while(|&round| !exit.is_due(round)) {
            producer.load((x.at([8 * cluster::rank(), 0]), x.at([0, 0])));
        }
    } else if let Some(mut consumer) = consumer {
        for _ in (0..reads).take_while(|&round| !exit.is_due(round)) {
            let stage = consumer.wait();
            out[block_idx().x * 32 + lane_id()] +=
                stage.tiles().0.get([15, 0]) + stage.tiles().1.get([0, 0]);
        }
    }
}

#[kernel]
fn holding_a_stage(exit: Exit, x: TensorMap<bf16, 64, 16>, out: ViewMut<f32, 2>) {
    let (producer, consumer) = pipeline![Tile<bf16, 64, 16>; 1, producer = 128, consumers = 0..128];
    if let Some(mut producer) = producer {
        producer.load(x.at([0, 0]));
    } else if let Some(mut consumer) = consumer {
        let stage = consumer.wait();
        if exit.is_due(0) {
            return;
        }
        let pending = warpgroup::product(stage.tiles(), stage.tiles().transpose());
        if exit.is_due(1) {
            return;
        }
        pending.wait().store(out, [16 * warp::index(), 0]);
    }
}

#[kernel]
fn reading_on(who: usize, x: TensorMap<f32, 8, 8>, out: SliceMut<f32>) {
    let (producer, consumer) = pipeline![Tile<f32, 8, 8>; 1, producer = 32, consumers = 0..32];
    if let Some(mut producer) = producer {
        producer.load(x.at([0, 0]));
        producer.load(x.at([8, 0]));
    } else if let Some(mut consumer) = consumer {
        let stage = consumer.wait();
        if lane_id() == who {
            return;
        }
        (0..4).for_each(|_| warp::sync());
        out[lane_id()] = stage.tiles().get([0, 0]);
    }
}

/// The first warp reads `reads` stages and forgets its end. The second reads all 16.
#[kernel]
fn forgetting(reads: usize, x: TensorMap<f32, 8, 8>, out: SliceMut<f32>) {
    let (producer, consumer) = pipeline![Tile<f32, 8, 8>; 3, producer = 64, consumers = 0..64];
    if let Some(mut producer) = producer {
        (0..16).for_each(|_| producer.load(x.at([0, 0])));
    } else if let Some(mut consumer) = consumer {
        for _ in 0..[reads, 16][warp::index()] {
            out[thread_idx().x] += consumer.wait().tiles().get([0, 0]);
            // It falls behind, so the producer waits for it after the other has gone.
            (0..8 * warp::index()).for_each(|_| warp::sync());
        }
        std::mem::forget(consumer);
    }
}

everywhere! {
    needs_tma fn a_forgotten_consumer_stops_the_producer_only_where_it_would_wait_in_vain() {
        let (x, mut out) = (Buffer::from_slice(&[1.0; 64])?, Buffer::<f32>::zeroed(64)?);
        let mut run = |reads: usize| launch!(forgetting<<<1, 96>>>(reads, x.view([8, 8])?.tensor_map()?, &mut out));
        for reads in [0, 12] {
            failure(run(reads), ErrorKind::Panic, "a consumer of the pipeline has gone");
        }
        let mut out = Buffer::<f32>::zeroed(64)?;
        launch!(forgetting<<<1, 96>>>(13, x.view([8, 8])?.tensor_map()?, &mut out))?;
        assert_eq!(out.to_vec()?, [[13.0; 32], [16.0; 32]].concat());
    }

    needs_mma fn a_warp_may_go_but_not_one_of_its_lanes() {
        let mut out = Buffer::zeroed(32 * 16)?;
        launch!(in_warps<<<1, 64>>>(Exit { threads: [0, 32], round: 1, panics: false }, out.view_mut([32, 16])?))?;
        assert_eq!(out.to_vec()?, [[0.0; 256], [1.0; 256]].concat());
        each_way([37, 38], 1, "all 32 lanes", |exit| launch!(in_warps<<<1, 64>>>(exit, out.view_mut([32, 16])?)));
    }

    needs_mma fn a_ring_is_for_its_whole_block() {
        let x = Buffer::from_slice(&[1.0; 24 * 32])?;
        launch!(in_a_ring<<<1, 64>>>(NOBODY, x.view([24, 32])?))?;
        each_way([32, 64], 1, "all the threads of a block", |exit| launch!(in_a_ring<<<1, 64>>>(exit, x.view([24, 32])?)));
        failure(launch!(in_a_ring<<<1, 32>>>(NOBODY, x.view([24, 32])?)), ErrorKind::Panic, "is for 64 threads");
    }

    needs_wgmma fn each_side_of_a_pipeline_hears_that_the_other_has_gone() {
        let (x, mut out) = (Buffer::from_slice(&[bf16::ONE; 1024])?, Buffer::zeroed(4096)?);
        let mut run = |exit: Exit| launch!(in_warpgroups<<<1, 256>>>(exit, x.view([64, 16])?.tensor_map()?, out.view_mut([64, 64])?));
        for round in [0, 3, 5] {
            each_way([128, 129], round, "the producer of the pipeline has gone", &mut run);
        }
        each_way([0, 128], 1, "a consumer of the pipeline has gone", &mut run);
        for threads in [[32, 64], [77, 78]] {
            each_way(threads, 2, "all 128 threads", &mut run);
        }
        run(NOBODY)?;
        assert_eq!(out.to_vec()?, [96.0; 4096]);
    }

    needs_tma fn a_multicast_ends_whichever_block_stops() {
        let (x, mut out) = (Buffer::from_slice(&[1.0; 128])?, Buffer::<f32>::zeroed(64)?);
        let mut run = |exit: Exit, reads: usize| launch!(in_a_cluster<<<2, 64>>>(exit, reads, x.view([16, 8])?.tensor_map()?, &mut out));
        for (first, round) in [(0, 0), (64, 1), (0, 7), (64, 13)] {
            each_way([first + 32, first + 33], round, "the producer of the pipeline has gone", |exit| run(exit, 14));
        }
        each_way([64, 96], 4, "a consumer of the pipeline has gone", |exit| run(exit, 14));
        // Stages that nobody reads are no fault, even if only one block has filled its share.
        let mut out = Buffer::<f32>::zeroed(64)?;
        let short = Exit { threads: [96, 97], round: 12, panics: false };
        launch!(in_a_cluster<<<2, 64>>>(short, 11, x.view([16, 8])?.tensor_map()?, &mut out))?;
        assert_eq!(out.to_vec()?, [22.0; 64]);
    }

    needs_wgmma fn a_thread_may_leave_with_a_stage_or_a_product_in_hand() {
        let (x, mut out) = (Buffer::from_slice(&[bf16::ONE; 1024])?, Buffer::zeroed(4096)?);
        let mut run = |exit: Exit| launch!(holding_a_stage<<<1, 256>>>(exit, x.view([64, 16])?.tensor_map()?, out.view_mut([64, 64])?));
        for (threads, round) in [([5, 6], 0), ([100, 128], 0), ([96, 128], 1)] {
            each_way(threads, round, "all 128 threads", &mut run);
        }
    }

    needs_tma fn a_lane_gives_a_stage_back_for_itself_alone() {
        let x = Buffer::from_slice(&[[1.0; 64], [2.0; 64]].concat())?;
        for who in [0, 5] {
            let mut out = Buffer::<f32>::zeroed(32)?;
            launch!(reading_on<<<1, 64>>>(who, x.view([16, 8])?.tensor_map()?, &mut out))?;
            assert_eq!(out.to_vec()?, Vec::from_iter((0..32).map(|lane| f32::from(lane != who))));
        }
    }
}
