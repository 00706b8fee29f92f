//! The checks that the passes have left in a kernel, for its author to see.

use crate::ir::*;

/// The line and the message of each panic that a tuned kernel still has. Some may come twice.
pub fn remaining(tuned: &Module) -> Vec<(Option<Location>, String)> {
    let functions = CallGraph::of(tuned).order.into_iter();
    let blocks = functions.flat_map(|id| tuned.functions[id].blocks.values());
    let check = |Block { terminator, .. }: &Block| match terminator.exit {
        Exit::Panic(message) => Some((
            terminator.at.map(|at| tuned.locations[at].clone()),
            outline(&tuned.messages[message].pieces),
        )),
        _ => None,
    };
    blocks.filter_map(check).collect()
}

/// A message, with `{}` for whatever a thread would send.
fn outline(pieces: &[Piece]) -> String {
    let part = |piece: &Piece| match piece {
        Piece::Text(text) => text.clone(),
        Piece::Value(..) | Piece::OneOf(_) | Piece::Indented(_) => "{}".into(),
        Piece::BadRange => "range {}..{} out of range for slice of length {}".into(),
        Piece::Caller => String::new(),
    };
    pieces.iter().map(part).collect()
}
