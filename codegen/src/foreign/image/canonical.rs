//! A form of a kernel's PTX that is the same whatever else its module has.

use super::Tokens;
use super::ptx::Module;
use crate::foreign::Role;
use crate::foreign::demangle::demangle;
use std::collections::HashMap;

/// A kernel and all that it reaches.
#[derive(PartialEq)]
pub struct Canonical {
    /// Without line information. The names that the compiler chooses are numbered in the order in which they come.
    tokens: Vec<String>,
    /// The names of the variables in shared memory of which each C++ file would have its own.
    pub private_shared: Vec<String>,
}

impl Module<'_> {
    pub fn canonical(&self, root: &str) -> Canonical {
        let defined = self.statements.iter().filter(|it| it.defines);
        let mut unread =
            HashMap::<_, _>::from_iter(defined.map(|it| (&*it.export.symbol, it.text)));
        // One that only a single function uses is declared within that.
        let shared = self
            .statements
            .iter()
            .flat_map(|it| it.text.lines())
            .filter_map(shared_variable);
        let shared = HashMap::<_, _>::from_iter(shared);
        unread.retain(|symbol, _| !shared.contains_key(symbol));
        let is_variable = |token| {
            shared.contains_key(token)
                || self
                    .statements
                    .iter()
                    .any(|it| it.export.symbol == token && it.export.role == Role::Variable)
        };

        let (mut names, mut tokens, mut private_shared) = (HashMap::new(), Vec::new(), Vec::new());
        let mut pending = Vec::from_iter(unread.remove(root));
        while let Some(text) = pending.pop() {
            let is_kept = |line: &&str| {
                line.split_whitespace().next() != Some(".loc") && shared_variable(line).is_none()
            };
            for token in text.lines().filter(is_kept).flat_map(Tokens::new) {
                pending.extend(unread.remove(token));
                if !token.starts_with(['$', '_'])
                    && !token.starts_with("prototype_")
                    && !shared.contains_key(token)
                {
                    tokens.push(token.to_owned());
                    continue;
                }
                let number = names.len();
                let name = names.entry(token).or_insert_with(|| {
                    let (path, is_local) =
                        (demangle(token).path.to_string(), token.starts_with("_ZZ"));
                    if shared.contains_key(token) && (!is_local || token.contains("_INTERNAL_")) {
                        private_shared.push(path.clone());
                    }
                    let is_users = token.starts_with("_ZN") && is_variable(token);
                    let declaration = shared
                        .get(token)
                        .map_or(String::new(), |it| it.replace(token, ""));
                    if is_users {
                        path + &declaration
                    } else {
                        format!("#{number}{declaration}")
                    }
                });
                tokens.push(name.clone());
            }
        }
        Canonical {
            tokens,
            private_shared,
        }
    }
}

/// The symbol of the variable in shared memory that a line defines, and its definition.
fn shared_variable(line: &str) -> Option<(&str, &str)> {
    let line = line
        .trim()
        .trim_start_matches(".weak ")
        .trim_start_matches(".visible ");
    let symbol = line.strip_prefix(".shared ")?.rsplit(' ').next()?;
    Some((symbol.split(['[', ';']).next()?, line))
}
