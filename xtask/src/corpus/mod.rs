//! `cargo xtask corpus`: measures how much Rust that others wrote runs unchanged in a kernel.
//!
//! `docs/crates.md` has the method. Whether an example counts is settled on the host, before any
//! kernel is made of it.

mod extract;
mod hide;
mod package;

use std::collections::BTreeMap;

use crate::process::target;
use crate::{Result, conda};
use extract::Example;
use package::{Case, Outcome, Package};

/// The examples that are tried in one crate.
const BATCH: usize = 125;

pub fn run(mut arguments: &[&str]) -> Result {
    let (mut seed, mut wanted) = (0, 1000);
    while let [option, rest @ ..] = arguments
        && option.starts_with('-')
    {
        match (*option, rest.first()) {
            ("--seed", Some(number)) => seed = number.parse()?,
            ("--examples", Some(number)) => wanted = number.parse()?,
            _ => return Err("the options are `--seed N` and `--examples N`".into()),
        }
        arguments = &rest[1..];
    }
    let sources = target()?.join("corpus/rust-src");
    conda::install(&sources, &["--no-deps", "rust-src=1.95.0"])?;
    let mut examples = extract::all(&sources.join("lib/rustlib/src/rust/library"), seed)?;
    if !arguments.is_empty() {
        examples.retain(|it| arguments.iter().any(|prefix| it.place.starts_with(prefix)));
    }

    let package = Package::create()?;
    let (mut tally, mut tried) = (Tally::default(), 0);
    for (batch, examples) in examples.chunks(BATCH).enumerate() {
        let mut cases = cases(examples);
        let native = package.run_natively(batch, &cases)?;
        cases.retain(|case| native[&case.module] == Outcome::Right);
        let written = cases.iter().filter(|case| !case.is_hidden);
        let chosen = Vec::from_iter(written.map(|it| it.position).take(wanted - tally.examples));
        cases.retain(|case| chosen.contains(&case.position));
        let outcomes = package.run_in_kernels(batch, &cases)?;
        for forms in cases.chunk_by(|a, b| a.position == b.position) {
            let each = forms.iter().map(|case| (&outcomes[&case.module], case));
            let (outcome, case) = each.max_by_key(|it| it.0).expect("a chunk is not empty");
            tally.add(&examples[case.position], outcome, forms.len() > 1);
            if *outcome != Outcome::Right {
                let (place, module) = (&examples[case.position].place, &case.module);
                println!("{place} (kernels_{batch}/{module}.rs): {outcome:?}");
            }
        }
        if tally.examples == wanted {
            tried += chosen.last().map_or(0, |last| last + 1);
            break;
        }
        tried += examples.len();
    }
    println!("\ntried {tried} of {} examples", examples.len());
    tally.report()
}

/// Each example as it is written, and then with its literals hidden.
fn cases(examples: &[Example]) -> Vec<Case> {
    let mut cases = Vec::new();
    for (position, example) in examples.iter().enumerate() {
        let case = |is_hidden, code| Case {
            module: format!(
                "example_{position}{}",
                if is_hidden { "_hidden" } else { "" }
            ),
            position,
            is_hidden,
            should_panic: example.should_panic,
            code,
        };
        cases.push(case(false, example.code.clone()));
        cases.extend(hide::literals(&example.code).map(|code| case(true, code)));
    }
    cases
}

#[derive(Default)]
struct Tally {
    examples: usize,
    templates: usize,
    hidden: usize,
    right: usize,
    wrong: usize,
    refusals: BTreeMap<String, usize>,
}

impl Tally {
    fn add(&mut self, example: &Example, outcome: &Outcome, was_hidden: bool) {
        self.examples += 1;
        self.templates += usize::from(example.is_template);
        self.hidden += usize::from(was_hidden);
        match outcome {
            Outcome::Right => self.right += 1,
            Outcome::Wrong(_) => self.wrong += 1,
            Outcome::Refused(why) => {
                // What is quoted is the example's own name for something.
                let cause = Vec::from_iter(why.split('`').step_by(2)).join("..");
                *self.refusals.entry(cause).or_default() += 1;
            }
        }
    }

    fn report(&self) -> Result {
        println!(
            "{} count: {} are from macros, and {} also ran with their literals hidden",
            self.examples, self.templates, self.hidden
        );
        println!("{:5} right\n{:5} wrong", self.right, self.wrong);
        for (cause, count) in &self.refusals {
            println!("{count:5} refused: {cause}");
        }
        match (self.examples, self.wrong) {
            (0, _) => Err("no example counts".into()),
            (_, 0) => Ok(()),
            _ => Err("a kernel that was not refused did not give Rust's result".into()),
        }
    }
}
