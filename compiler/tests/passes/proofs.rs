//! The cases of `prove`. A line such as `; launch block.0=64 grid.0=4 p1=256` gives the launch's
//! numbers, where the rest are 1 and buffers are aligned, and `; expected` asks for the quick copy.
//! The guard is printed before the module.

use chevrons_compiler::guard::{Guard, Input, Operation, Step};
use chevrons_compiler::passes::prove;

fn name(input: Input) -> String {
    match input {
        Input::Block(axis) => format!("block.{axis}"),
        Input::Grid(axis) => format!("grid.{axis}"),
        Input::SharedBytes => "shared".into(),
        Input::Misalignment(parameter) => format!("misalignment.{parameter}"),
        Input::Integer {
            parameter,
            offset: 0,
            ..
        } => format!("p{parameter}"),
        Input::Integer {
            parameter, offset, ..
        } => format!("p{parameter}.{offset}"),
    }
}

fn formula(guard: &Guard, position: usize) -> String {
    match guard.steps[position] {
        Step::Constant(number) => number.to_string(),
        Step::Input(index) => name(guard.inputs[index]),
        Step::Apply(operation, a, b) => match (operation, formula(guard, a), formula(guard, b)) {
            (Operation::Add, a, b) => format!("{a} + {b}"),
            (_, a, b) => format!("{operation:?}({a}, {b})").to_lowercase(),
        },
    }
}

pub fn describe(guard: &Guard) -> String {
    let lists = [("requires", &guard.required), ("missed", &guard.missed)];
    let lines = lists.into_iter().flat_map(|(word, list)| {
        (list.iter()).map(move |&(a, b)| {
            format!("; {word} {} <= {}\n", formula(guard, a), formula(guard, b))
        })
    });
    lines.collect()
}

#[test]
fn prove() {
    super::check("prove", |module, text| {
        if text.contains("\n; expected\n") {
            return describe(&prove::run_as_expected(module));
        }
        let settings = text.lines().find_map(|line| line.strip_prefix("; launch "));
        let read = |input| {
            let mut pairs = settings
                .unwrap()
                .split(' ')
                .filter_map(|it| it.split_once('='));
            let usual = u64::from(!matches!(input, Input::Misalignment(_)));
            (pairs.find(|it| it.0 == name(input))).map_or(usual, |it| it.1.parse().unwrap())
        };
        describe(&prove::run(
            module,
            settings.map(|_| &read as prove::Launch),
        ))
    });
}
