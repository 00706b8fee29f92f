//! Where an instruction came from, by the line tables.

use super::Text;
use crate::ir::Location;
use crate::scan::Scanner;
use std::iter::successors;
use std::path::Path;

/// A place in a function that may have been inlined into the next.
pub struct Frame {
    /// The function's symbol, or failing that its last name.
    pub function: String,
    /// Its [home](Text::home).
    pub home: [String; 2],
    pub location: Location,
}

impl Frame {
    /// Whether it is in the user's workspace, and not in the device library. Cargo gives rustc only
    /// the workspace's files by relative paths.
    pub fn is_users(&self) -> bool {
        let is_ours = matches!(
            self.home.each_ref().map(String::as_str),
            ["chevrons", "device" | "host"]
        );
        !Path::new(&self.location.file).has_root() && self.location.line > 0 && !is_ours
    }
}

impl<'a> Text<'a> {
    /// The number of a line's `!dbg` node.
    pub fn debug_node(line: &str) -> Option<&str> {
        Some(Scanner::new(line.rsplit_once("!dbg !")?.1).peek())
    }

    /// What follows `name:` in a node.
    pub(super) fn field(&self, node: &str, name: &str) -> Option<Scanner<'a>> {
        let mut line = Scanner::new(self.metadata.get(node)?);
        while !line.is_done() {
            if line.token() == name && line.eat(":") {
                return Some(line);
            }
        }
        None
    }

    pub(super) fn link(&self, node: &str, name: &str) -> Option<&'a str> {
        let mut line = self.field(node, name)?;
        line.eat("!").then(|| line.token())
    }

    pub(super) fn string(&self, node: &str, name: &str) -> Option<String> {
        self.field(node, name)?.text().ok()
    }

    /// The frames of a location, from the innermost out.
    pub fn frames(&self, node: &'a str) -> impl Iterator<Item = Frame> {
        let nodes = successors(Some(node), |node| self.link(node, "inlinedAt"));
        nodes.take(1000).filter_map(|node| self.frame(node))
    }

    /// The crate in which a location or a function was written, and the outermost module there. A symbol cannot
    /// tell: in the mangling `v0` a generic method's starts with the type that it was called on.
    pub fn home(&self, node: &str) -> [String; 2] {
        let scopes = Vec::from_iter(self.outwards(node));
        let mut names = scopes.into_iter().rev().map(|it| self.string(it, "name"));
        [(); 2].map(|()| names.next().flatten().unwrap_or_default())
    }

    /// Whether a function was written in the user's workspace, whose files alone have relative paths.
    pub fn is_in_workspace(&self, node: &str) -> bool {
        (self.file(node)).is_some_and(|it| !Path::new(&it).has_root())
    }

    /// The type that `assert_eq!` or `assert_ne!` compares at a location, if both sides have it.
    pub fn asserted_type(&self, node: &str) -> Option<String> {
        let sides = self.sides.get_or_init(|| {
            let named = |name: &str| {
                let start = format!("!DILocalVariable(name: \"{name}\"");
                let found = self
                    .metadata
                    .iter()
                    .filter(|it| it.1.trim_start().starts_with(&start));
                let typed =
                    |(it, _): (&&str, _)| Some((self.block_of(it)?, self.link(it, "type")?));
                found.filter_map(typed).collect()
            };
            [named("left_val"), named("right_val")]
        });
        let scope = (self.outwards(node).skip(1)).find(|it| sides[0].contains_key(it))?;
        let ty = sides[0]
            .get(scope)
            .filter(|it| sides[1].get(scope) == Some(it))?;
        Some(self.string(ty, "name")?.strip_prefix('&')?.to_owned())
    }

    /// A variable's scope, past the nodes that only give it the file of a macro's caller.
    fn block_of(&self, variable: &str) -> Option<&'a str> {
        let mut scopes = self.outwards(self.link(variable, "scope")?);
        scopes.find(|it| self.field(it, "discriminator").is_none())
    }

    /// A node, and then each scope around it.
    fn outwards<'n>(&self, node: &'n str) -> impl Iterator<Item = &'n str>
    where
        'a: 'n,
    {
        successors(Some(node), |it| self.link(it, "scope")).take(1000)
    }

    fn file(&self, scope: &str) -> Option<String> {
        let file = self.link(scope, "file")?;
        let (name, folder) = (
            self.string(file, "filename")?,
            self.string(file, "directory")?,
        );
        // A file is named from the folder that rustc ran in, which for `std` has been disguised.
        Some(
            match folder.starts_with("/rustc/") || self.is_foreign(&folder) {
                true => Path::new(&folder).join(name).display().to_string(),
                false => name,
            },
        )
    }

    fn frame(&self, node: &str) -> Option<Frame> {
        let number = |name| self.field(node, name)?.number().ok();
        let scope = self.link(node, "scope")?;
        let function = self.outwards(scope).find_map(|scope| {
            (self.string(scope, "linkageName")).or_else(|| self.string(scope, "name"))
        })?;
        let location = Location {
            file: self.file(scope)?,
            line: number("line").unwrap_or(0),
            column: number("column").unwrap_or(0),
        };
        Some(Frame {
            function,
            home: self.home(scope),
            location,
        })
    }

    /// Whether a folder is not the one in which the module's first crate was compiled.
    fn is_foreign(&self, folder: &str) -> bool {
        let own = self.home.get_or_init(|| {
            let mut units = Scanner::new(self.metadata.get("llvm.dbg.cu")?);
            let first = std::iter::repeat_with(|| units.token()).nth(3)?;
            self.string(self.link(first, "file")?, "directory")
        });
        own.as_deref().is_some_and(|own| own != folder)
    }
}
