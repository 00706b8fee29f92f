//! Makes the code in the manual into tests.

#[cfg(doctest)]
mod pages {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;

    #[doc = include_str!("../docs/arguments.md")]
    struct Arguments;

    #[doc = include_str!("../docs/algorithms.md")]
    struct Algorithms;

    #[doc = include_str!("../docs/foreign.md")]
    struct Foreign;

    #[doc = include_str!("../docs/numbers.md")]
    struct Numbers;

    #[doc = include_str!("../docs/cooperation.md")]
    struct Cooperation;

    #[doc = include_str!("../docs/variables.md")]
    struct Variables;

    #[doc = include_str!("../docs/textures.md")]
    struct Textures;

    #[doc = include_str!("../docs/streams.md")]
    struct Streams;

    #[doc = include_str!("../docs/graphs.md")]
    struct Graphs;

    #[doc = include_str!("../docs/deployment.md")]
    struct Deployment;

    #[doc = include_str!("../docs/debugging.md")]
    struct Debugging;

    #[doc = include_str!("../docs/speed-tools.md")]
    struct SpeedTools;

    #[doc = include_str!("../docs/printing.md")]
    struct Printing;
}
