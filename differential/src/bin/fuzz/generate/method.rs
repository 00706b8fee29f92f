//! Calls of `core`'s methods, from the templates in `method_table`.

use super::Generator;
use super::method_table::{Class, METHODS};
use super::scope::Access;
use super::types::{Ty, UNIT, primitives};

/// What `T` and `U` stand for.
struct Arguments(Ty, Ty);

impl Arguments {
    fn parse(&self, text: &str) -> Ty {
        let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        let two = |list: &str| {
            list.split_once(", ")
                .map(|(a, b)| (self.parse(a), self.parse(b)))
        };
        if let Some(item) = inside("Option<", '>') {
            self.parse(item).option()
        } else if let Some((ok, error)) = inside("Result<", '>').and_then(two) {
            Ty::Result(ok.into(), error.into())
        } else if let Some((first, second)) = inside("(", ')').and_then(two) {
            Ty::Tuple(vec![first, second])
        } else if let Some(item) = inside("[", ']') {
            match item.split_once("; ") {
                Some((item, len)) => self.parse(item).array(len.parse().expect("a length")),
                None => self.parse(item).slice(),
            }
        } else {
            match text {
                "T" => self.0.clone(),
                "U" => self.1.clone(),
                "()" => UNIT,
                _ => primitives()
                    .into_iter()
                    .find(|ty| ty.to_string() == text)
                    .expect(text),
            }
        }
    }
}

impl Generator {
    pub fn method(&mut self, ty: &Ty) -> Option<String> {
        let parts = ty.parts();
        let mut choices = Vec::new();
        for &(class, result, templates) in METHODS {
            let free = match class {
                Class::Any => self.ty(),
                _ => self.primitive(|ty| class.holds(ty)),
            };
            let other = parts
                .get(1)
                .filter(|_| result.contains('U'))
                .cloned()
                .unwrap_or_else(|| self.ty());
            let mut candidates = [ty].into_iter().chain(parts.first()).chain([&free]).rev();
            let gives = |t: &&Ty| {
                class.holds(t) && Arguments(Ty::clone(t), other.clone()).parse(result) == *ty
            };
            if let Some(found) = candidates.find(gives) {
                choices.extend(
                    templates
                        .iter()
                        .map(|template| (template, found.clone(), other.clone())),
                );
            }
        }
        let (template, t, u) = (!choices.is_empty()).then(|| self.random.pick(&choices))?;
        let arguments = Arguments(t, u);
        let mut text = String::new();
        for (index, piece) in template.split('`').enumerate() {
            text += &match index % 2 {
                0 => piece
                    .replace("$T", &arguments.0.to_string())
                    .replace("$U", &arguments.1.to_string()),
                _ => self.hole(piece, &arguments),
            };
        }
        Some(text)
    }

    fn hole(&mut self, hole: &str, arguments: &Arguments) -> String {
        if let Some((parameters, result)) = hole.split_once("-> ") {
            let parameter = |text: &str| {
                (
                    text.starts_with('&'),
                    arguments.parse(text.trim_matches('&')),
                )
            };
            let parameters = Vec::from_iter(parameters.split_whitespace().map(parameter));
            self.callback(&parameters, &arguments.parse(result))
        } else if let Some(ty) = hole.strip_prefix("&mut ") {
            self.reference(&arguments.parse(ty), Access::Write)
        } else if let Some(ty) = hole.strip_prefix('&') {
            self.reference(&arguments.parse(ty), Access::Read)
        } else {
            self.expr(&arguments.parse(hole))
        }
    }
}
