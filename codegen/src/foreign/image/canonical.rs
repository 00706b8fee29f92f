//! A form of a kernel's PTX that is the same whatever else its module has.

use super::Tokens;
use super::ptx::Module;
use std::collections::HashMap;

impl Module<'_> {
    /// The tokens of `root` and of all that it reaches, without line information. The names that the compiler
    /// chooses are numbered in the order in which they come.
    pub fn canonical(&self, root: &str) -> Vec<String> {
        let defined = self.statements.iter().filter(|it| it.defines);
        let mut unread =
            HashMap::<_, _>::from_iter(defined.map(|it| (&*it.export.symbol, it.text)));
        let (mut numbers, mut all) = (HashMap::new(), Vec::new());
        let mut pending = Vec::from_iter(unread.remove(root));
        while let Some(text) = pending.pop() {
            let lines = text
                .lines()
                .filter(|it| it.split_whitespace().next() != Some(".loc"));
            for token in lines.flat_map(Tokens::new) {
                pending.extend(unread.remove(token));
                let next = numbers.len();
                all.push(
                    match token.starts_with(['$', '_']) || token.starts_with("prototype_") {
                        true => format!("#{}", numbers.entry(token).or_insert(next)),
                        false => token.to_owned(),
                    },
                );
            }
        }
        all
    }
}
