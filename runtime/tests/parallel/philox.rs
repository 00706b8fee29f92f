//! The generator, against its authors' known answers and through `rand`.

use crate::everywhere;
use chevrons::prelude::*;
use rand::RngExt;
use rand_distr::{Distribution, StandardNormal};

#[kernel]
fn words(start: &(u64, u64, u128), out: &mut [u32; 4]) {
    let mut random = Philox::new(start.0, start.1);
    random.seek(start.2);
    *out = [(); 4].map(|()| random.next_u32());
}

#[test]
fn it_gives_the_known_answers_of_random123() {
    let starts = [
        (0, 0, 0),
        (u64::MAX, u64::MAX, 4 * u128::from(u64::MAX)),
        (
            0x299f_31d0_a409_3822,
            0x0370_7344_1319_8a2e,
            4 * 0x85a3_08d3_243f_6a88,
        ),
    ];
    let answers = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    everywhere(|| {
        let mut out = Buffer::zeroed(3)?;
        launch!(words<<<over(3)>>>(Buffer::from_slice(&starts)?.each(), out.each_mut()))?;
        assert_eq!(out.to_vec()?, answers);
        Ok(())
    });
    let (mut stepped, mut sought) = (Philox::new(1, 2), Philox::new(1, 2));
    for position in 0..9 {
        sought.seek(position);
        assert_eq!(sought.next_u32(), stepped.next_u32());
    }
}

fn draw(stream: usize) -> (u32, f64, u8, [u8; 5], f32) {
    let (mut random, mut bytes) = (Philox::new(7, stream as u64), [0; 5]);
    random.fill(&mut bytes);
    let older = rand_09::Rng::random_range(&mut random, 1..=6);
    (
        random.random_range(0..1000),
        random.random(),
        older,
        bytes,
        StandardNormal.sample(&mut random),
    )
}

#[test]
fn rand_and_rand_distr_give_what_they_give_on_the_host() {
    #[kernel]
    fn draw_all(out: &mut (u32, f64, u8, [u8; 5], f32)) {
        *out = draw(global_idx().x);
    }
    everywhere(|| {
        let mut out = Buffer::zeroed(500)?;
        launch!(draw_all<<<over(500)>>>(out.each_mut()))?;
        assert_eq!(out.to_vec()?, Vec::from_iter((0..500).map(draw)));
        Ok(())
    });
}
