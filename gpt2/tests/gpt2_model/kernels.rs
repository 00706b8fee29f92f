//! The kernels against the host's reference, on the default device unless a test names one.

use std::iter::zip;

use chevrons::Device;
use chevrons_gpt2::reference::{check, tolerance};
use chevrons_gpt2::{Config, Generator, Precision, RowSplit, Weights};

use crate::assert_fails;

/// No size is a whole number of warps or blocks, and an inner row takes a warp two rounds.
fn ragged() -> Config {
    Config {
        layers: 1,
        width: 36,
        heads: 3,
        inner_width: 788,
        vocabulary: 131,
        tied: false,
        ..Config::TINY
    }
}

fn narrow() -> Config {
    Config {
        layers: 1,
        width: 8,
        heads: 1,
        inner_width: 4,
        ..Config::TINY
    }
}

fn assert_agrees(config: &Config, split: RowSplit, prompt: &[u32], steps: usize) {
    let weights = Weights::random(config, 3);
    let mut generator = Generator::with_split(&weights, split).unwrap();
    let error = check(&mut generator, &weights, prompt, steps).unwrap();
    assert!(error > 0.0 && error <= tolerance(Precision::F32), "{error}");
}

#[test]
fn both_splits_agree_with_the_host() {
    for split in [RowSplit::Warp, RowSplit::Thread] {
        assert_agrees(&Config::TINY, split, &[100, 0, 7], 3);
        assert_agrees(&ragged(), split, &[130], 3);
    }
}

#[test]
fn the_checked_device_finds_no_race() {
    Device::checked_cpu().make_current();
    assert_eq!(RowSplit::for_device(Device::checked_cpu()), RowSplit::Warp);
    assert_agrees(&Config::TINY, RowSplit::Warp, &[1, 2], 2);
    assert_agrees(&ragged(), RowSplit::Warp, &[1, 2], 1);
}

#[test]
fn attention_spans_more_positions_than_a_block_has_threads() {
    let config = Config {
        context: 520,
        ..narrow()
    };
    let prompt: Vec<u32> = (0..518).map(|i| i * 7 % 101).collect();
    assert_agrees(&config, RowSplit::Thread, &prompt, 2);
}

#[test]
fn a_wide_head_takes_several_batches_of_keys_and_values() {
    let config = Config {
        width: 272,
        ..narrow()
    };
    assert_agrees(&config, RowSplit::Thread, &Vec::from_iter(0..62), 2);
}

#[test]
fn the_first_of_the_likeliest_tokens_is_chosen_wherever_it_is() {
    let config = Config {
        vocabulary: 4203,
        tied: false,
        ..narrow()
    };
    for likeliest in [&[0][..], &[4202], &[4100, 4201], &[9, 10], &[600, 4096]] {
        let mut weights = Weights::random(&config, 3);
        weights.final_norm.gain.fill(0.0);
        weights.final_norm.bias.fill(1.0);
        let mut output = vec![-2.0; config.vocabulary * config.width];
        for token in likeliest {
            output[token * config.width] = -1.0;
        }
        weights.untied_output = Some(output);
        let mut generator = Generator::with_split(&weights, RowSplit::Thread).unwrap();
        generator.read_prompt(&[1]).unwrap();
        assert_eq!(generator.generate(1).unwrap(), [likeliest[0] as u32]);
    }
}

#[test]
fn a_new_prompt_forgets_the_last_and_bursts_change_nothing() {
    let mut generator = Generator::new(&Weights::random(&Config::TINY, 4)).unwrap();
    generator.read_prompt(&[3, 4]).unwrap();
    let singly: Vec<_> = (0..4)
        .flat_map(|_| generator.generate(1).unwrap())
        .collect();
    let logits = generator.logits().unwrap();

    generator.read_prompt(&[9; 8]).unwrap();
    generator.generate(1).unwrap();
    assert_ne!(generator.logits().unwrap(), logits);

    generator.read_prompt(&[3, 4]).unwrap();
    assert_eq!(generator.generate(4).unwrap(), singly);
    assert_eq!(generator.logits().unwrap(), logits);
}

#[test]
fn a_generator_refuses_what_it_cannot_continue() {
    let config = Config {
        context: 4,
        ..narrow()
    };
    let mut generator = Generator::new(&Weights::random(&config, 4)).unwrap();
    assert_fails(generator.generate(1), &["no prompt"]);
    assert_fails(generator.read_prompt(&[]), &["no tokens"]);
    assert_fails(generator.read_prompt(&[101]), &["token 101", "only 101"]);
    assert_fails(generator.read_prompt(&[1; 4]), &["context of 4"]);
    generator.read_prompt(&[1]).unwrap();
    assert_eq!(generator.generate(3).unwrap().len(), 3);
    assert_fails(generator.generate(1), &["context of 4"]);
}

#[test]
fn the_check_notices_a_slightly_different_model_or_a_nan() {
    for change in [0.01, f32::NAN] {
        let weights = Weights::random(&Config::TINY, 5);
        let mut other = weights.clone();
        other.layers[0].attention_out.bias[3] += change;
        let mut generator = Generator::new(&weights).unwrap();
        assert_fails(
            check(&mut generator, &other, &[1], 1),
            &["step 1", "on the host"],
        );
    }
}

#[test]
#[ignore = "needs a CUDA driver"]
fn cuda_and_the_cpu_agree_needs_driver() {
    let weights = Weights::random(&Config::TINY, 6);
    let [(cpu_tokens, cpu_logits), (cuda_tokens, cuda_logits)] =
        [Device::cpu(), Device::cuda(0).unwrap()].map(|device| {
            device.make_current();
            let mut generator = Generator::new(&weights).unwrap();
            generator.read_prompt(&[11, 22, 33]).unwrap();
            (generator.generate(12).unwrap(), generator.logits().unwrap())
        });
    assert_eq!(cpu_tokens, cuda_tokens);
    for (cpu, cuda) in zip(cpu_logits, cuda_logits) {
        assert!(
            f64::from(cpu - cuda).abs() <= tolerance(Precision::F32),
            "{cpu} and {cuda}"
        );
    }
}

/// It reads a prompt on the current device's tensor cores, and then a shorter one.
fn agrees_in_bf16() {
    let config = Config {
        width: 128,
        inner_width: 72,
        context: 70,
        ..Config::TINY
    };
    let weights = Weights::random(&config, 7);
    let mut generator = Generator::with_precision(&weights, Precision::Bf16).unwrap();
    for len in [66, 1] {
        let error = check(&mut generator, &weights, &Vec::from_iter(0..len), 2).unwrap();
        assert!(error > tolerance(Precision::F32), "{error}");
    }
    let narrow = Generator::with_precision(&Weights::random(&Config::TINY, 7), Precision::Bf16);
    assert_fails(narrow.map(drop), &["a head's width", "is 16"]);
}

#[test]
fn bf16_agrees_with_the_host() {
    Device::cpu().make_current();
    agrees_in_bf16();
}

#[test]
#[ignore = "needs a GPU with tensor cores"]
fn bf16_agrees_with_the_host_needs_mma() {
    Device::cuda(0).unwrap().make_current();
    agrees_in_bf16();
}
