//! The C++ that declares a kernel with a given signature.

use chevrons_codegen::mangle::{Argument, Builtin, Length, Type, identifier};

use crate::notation::{BUILTINS, Signature};

/// A translation unit, which declares each type that its kernels name.
pub struct Unit {
    pub source: String,
    /// For each kernel, the expression that names it.
    pub expressions: Vec<String>,
    declared: Vec<Vec<String>>,
}

impl Unit {
    pub fn of(signatures: &[Signature]) -> Self {
        let mut unit = Self {
            source: "template <class T> using Same = T;\n".to_owned(),
            expressions: Vec::new(),
            declared: Vec::new(),
        };
        signatures.iter().for_each(|each| unit.kernel(each));
        unit
    }

    fn kernel(&mut self, kernel: &Signature) {
        let expression = self.name(&kernel.path, &kernel.arguments, kernel);
        self.expressions.push(expression);
        let parameters = kernel.parameters.iter().map(|ty| self.ty(ty, kernel));
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let header = header(&kernel.arguments, kernel);
        self.declare(&kernel.path, |name| {
            format!("{header} __global__ void {name}({parameters}) {{}}")
        });
    }

    fn declare(&mut self, path: &[String], item: impl FnOnce(&str) -> String) {
        let (name, scope) = path.split_last().unwrap();
        let mut text = item(&identifier(name));
        for namespace in scope.iter().rev() {
            text = format!("namespace {} {{ {text} }}", identifier(namespace));
        }
        self.source += &(text + "\n");
    }

    fn name(&mut self, path: &[String], arguments: &[Argument], kernel: &Signature) -> String {
        let path: String = path
            .iter()
            .flat_map(|s| ["::".into(), identifier(s)])
            .collect();
        if arguments.is_empty() {
            return path;
        }
        let arguments = arguments.iter().map(|argument| match *argument {
            Argument::Type(ref ty) => self.ty(ty, kernel),
            Argument::Parameter(index) => format!("P{index}"),
            Argument::Value {
                ty,
                negative,
                magnitude,
            } => {
                // C++ has no 128-bit literals.
                let (high, low) = (magnitude >> 64, magnitude as u64);
                let sign = if negative { "-" } else { "" };
                let ty = builtin(ty);
                format!("({ty}){sign}((unsigned __int128){high}ull << 64 | {low}ull)")
            }
        });
        format!("{path}< {} >", arguments.collect::<Vec<_>>().join(", "))
    }

    fn ty(&mut self, ty: &Type, kernel: &Signature) -> String {
        match ty {
            Type::Builtin(ty) => builtin(*ty).to_owned(),
            Type::Parameter(index) => format!("P{index}"),
            Type::Pointer(target) => format!("{}*", self.ty(target, kernel)),
            Type::Const(inner) => format!("{} const", self.ty(inner, kernel)),
            Type::Array(element, length) => {
                let length = match length {
                    Length::Value(length) => length.to_string(),
                    Length::Parameter(index) => format!("P{index}"),
                };
                format!("::Same< {}[{length}] >", self.ty(element, kernel))
            }
            Type::Named { path, arguments } => {
                if !self.declared.contains(path) {
                    self.declared.push(path.clone());
                    let header = header(arguments, kernel);
                    self.declare(path, |name| format!("{header} struct {name} {{}};"));
                }
                self.name(path, arguments, kernel)
            }
        }
    }
}

/// The `template <..>` of something that takes these arguments.
fn header(arguments: &[Argument], kernel: &Signature) -> String {
    fn kind(argument: &Argument, kernel: &Signature) -> &'static str {
        match *argument {
            Argument::Type(_) => "class",
            Argument::Value { ty, .. } => builtin(ty),
            Argument::Parameter(index) => kind(&kernel.arguments[index], kernel),
        }
    }
    if arguments.is_empty() {
        return String::new();
    }
    let parameters = arguments.iter().enumerate();
    let parameters = parameters.map(|(i, argument)| format!("{} P{i}", kind(argument, kernel)));
    format!("template <{}>", parameters.collect::<Vec<_>>().join(", "))
}

fn builtin(ty: Builtin) -> &'static str {
    BUILTINS.iter().find(|row| row.0 == ty).unwrap().2
}
