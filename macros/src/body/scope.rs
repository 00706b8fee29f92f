//! Which variable or loop a name means.

use super::node::{Node, node};
use super::{Out, Walker};
use crate::generics::{hidden, text};
use proc_macro2::{Ident, Span};
use quote::quote;
use syn::{Block, Fields, Item, Lifetime, Stmt};

#[derive(Default)]
pub struct Scopes {
    /// The variables in scope, innermost last.
    variables: Vec<(Ident, u32)>,
    /// The items of the enclosing blocks, each with the number of variables that it comes after
    /// and so can hide. One without a name is a glob or a macro, and may have any.
    items: Vec<(Option<Ident>, usize)>,
    /// The free variables of a host closure. Other code has none.
    captures: Option<Vec<(Ident, u32)>>,
    targets: Vec<Target>,
    count: u32,
}

struct Target {
    name: Option<Ident>,
    is_loop: bool,
    id: u32,
}

/// The macro expansion that a name comes from, as far as rustc lets on. This only saves work:
/// wherever two of these differ or cannot be read, rustc itself is asked.
fn expansion(name: &Ident) -> Option<String> {
    let debug = format!("{:?}", name.span());
    let number = debug.strip_prefix('#')?.split(' ').next()?;
    Some(number.to_owned())
}

fn surely_same(a: &Ident, b: &Ident) -> bool {
    text(a) == text(b) && expansion(a).is_some() && expansion(a) == expansion(b)
}

/// The name in the copy, where `self` is an ordinary variable.
pub fn in_copy(name: &Ident) -> Ident {
    match name == "self" {
        true => Ident::new("__self", name.span()),
        false => name.clone(),
    }
}

impl Scopes {
    pub fn capture_free_variables(&mut self) {
        self.captures = Some(Vec::new());
    }

    /// The captured names, and the pattern that binds them from a tuple.
    pub fn captures(&self) -> Option<(Vec<Ident>, Node)> {
        let captures = self.captures.as_ref()?;
        let bind =
            |(name, id): &(Ident, u32)| node!(Bind, id, text(name), false, false, None::<Node>);
        let patterns: Vec<_> = captures.iter().map(bind).collect();
        let names = captures.iter().map(|capture| in_copy(&capture.0)).collect();
        Some((names, node!(Positional, "", patterns, Vec::<Node>::new())))
    }

    pub fn captured_names(&self) -> impl Iterator<Item = &Ident> {
        self.captures.iter().flatten().map(|capture| &capture.0)
    }

    pub fn depth(&self) -> usize {
        self.variables.len()
    }

    pub fn leave(&mut self, depth: usize) {
        self.variables.truncate(depth);
    }

    /// Brings a block's items into scope, and gives the mark with which to forget them.
    pub fn declare_items(&mut self, block: &Block) -> usize {
        let mark = self.items.len();
        let mut names = Vec::new();
        for statement in &block.stmts {
            match statement {
                Stmt::Item(Item::Fn(item)) => names.push(Some(item.sig.ident.clone())),
                Stmt::Item(Item::Const(item)) => names.push(Some(item.ident.clone())),
                Stmt::Item(Item::Static(item)) => names.push(Some(item.ident.clone())),
                Stmt::Item(Item::Struct(item)) if !matches!(item.fields, Fields::Named(_)) => {
                    names.push(Some(item.ident.clone()));
                }
                // An import may be of a type or a module, and then hides no variable.
                Stmt::Item(Item::Use(_) | Item::ForeignMod(_)) => names.push(None),
                _ => {}
            }
        }
        self.items
            .extend(names.into_iter().map(|name| (name, self.variables.len())));
        mark
    }

    pub fn forget_items(&mut self, mark: usize) {
        self.items.truncate(mark);
    }

    /// Whether an import in an inner block might hide the variable `id`.
    fn may_be_hidden(&self, id: u32) -> bool {
        let position = self.variables.iter().position(|variable| variable.1 == id);
        let later = |after: usize| position.is_none_or(|position| position < after);
        self.items
            .iter()
            .any(|(name, after)| name.is_none() && later(*after))
    }

    fn next(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    /// Declares a variable, unless another alternative of the pattern that starts at `first` has.
    pub fn bind(&mut self, name: &Ident, first: usize) -> u32 {
        let same = |old: &Ident| text(old) == text(name) && expansion(old) == expansion(name);
        if let Some((_, id)) = self.variables[first..].iter().find(|old| same(&old.0)) {
            return *id;
        }
        let id = self.next();
        self.variables.push((name.clone(), id));
        id
    }

    fn candidates(&self, name: &Ident) -> Vec<&(Ident, u32)> {
        let wanted = text(name);
        let hiding = self.hiding_item(name);
        let captures = self.captures.iter().flatten().filter(|_| hiding.is_none());
        let all = captures.chain(&self.variables[hiding.unwrap_or(0)..]);
        all.filter(|variable| text(&variable.0) == wanted).collect()
    }

    /// How many variables the innermost item of this name comes after.
    pub fn hiding_item(&self, name: &Ident) -> Option<usize> {
        let named = |item: &&(Option<Ident>, _)| {
            item.0.as_ref().is_some_and(|item| text(item) == text(name))
        };
        self.items.iter().rfind(named).map(|item| item.1)
    }

    pub fn is_variable(&self, name: &Ident) -> bool {
        !self.candidates(name).is_empty()
    }

    /// Captures `name` if this is a host closure, and nothing in it has surely declared the name.
    pub fn capture(&mut self, name: &Ident) {
        let declared =
            (self.candidates(name).iter()).any(|old| expansion(&old.0) == expansion(name));
        if self.captures.is_some() && !declared && self.hiding_item(name).is_none() {
            let id = self.next();
            self.captures
                .iter_mut()
                .for_each(|all| all.push((name.clone(), id)));
        }
    }

    /// Enters a loop or a labelled block, which gets a number and a label of ours.
    pub fn enter(&mut self, label: Option<&syn::Label>, is_loop: bool) -> (u32, Lifetime) {
        let (name, id) = (label.map(|label| label.name.ident.clone()), self.next());
        self.targets.push(Target { name, is_loop, id });
        (id, label_of(id))
    }

    pub fn exit(&mut self) {
        self.targets.pop();
    }

    /// What a `break` or `continue` means.
    pub fn target(&self, label: Option<&Lifetime>) -> Option<(u32, Lifetime)> {
        let mut outwards = self.targets.iter().rev();
        let target = match label {
            None => outwards.find(|target| target.is_loop),
            Some(label) => {
                let named = outwards.filter(|t| t.name.as_ref() == Some(&label.ident));
                named.min_by_key(|t| {
                    t.name
                        .as_ref()
                        .is_none_or(|n| !surely_same(n, &label.ident))
                })
            }
        };
        target.map(|target| (target.id, label_of(target.id)))
    }
}

fn label_of(id: u32) -> Lifetime {
    Lifetime::new(&format!("'__l{id}"), Span::mixed_site())
}

impl Walker<'_> {
    pub(super) fn variable(&mut self, name: &Ident) -> Option<Out> {
        let candidates = self.scopes.candidates(name);
        let (innermost, id) = *candidates.last()?;
        let plain = in_copy(name);
        // Only a variable has an address to take, so a name that an import hides is an error.
        let code = match self.scopes.may_be_hidden(*id) {
            true => quote!((*{ let _ = &raw const #plain; &#plain })),
            false => quote!(#plain),
        };
        if surely_same(innermost, name) {
            return Some(self.out(name.span(), code, node!(Local, id)));
        }
        // Declares each candidate as its own number, for rustc to pick one.
        let (names, ids): (Vec<_>, Vec<_>) =
            candidates.iter().map(|c| (in_copy(&c.0), c.1)).unzip();
        let (slot, cx, chosen) = (self.slot(), &self.recorder, hidden("__chosen"));
        self.record(
            quote!({ #(let #names = #ids;)* let #chosen = #plain; #cx.binding(#slot, #chosen); }),
        );
        Some(self.out(name.span(), code, node!(Hygienic, slot)))
    }
}
