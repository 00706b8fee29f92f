//! A Rust-like notation for signatures: `app::k<f32, 256u32>(*const $0, [$0; $1], Grid<#1>)`.
//!
//! `$n` is the kernel's nth template parameter, written `#n` where it is a value passed to another
//! template. `const T` is C++'s.

use chevrons_codegen::mangle::{self, Argument, Builtin, Length, Type};

/// Each type with its name here and in C++.
pub const BUILTINS: [(Builtin, &str, &str); 19] = [
    (Builtin::Void, "void", "void"),
    (Builtin::F32, "f32", "float"),
    (Builtin::F64, "f64", "double"),
    (Builtin::Bool, "bool", "bool"),
    (Builtin::I8, "i8", "signed char"),
    (Builtin::I16, "i16", "short"),
    (Builtin::I32, "i32", "int"),
    (Builtin::I64, "i64", "long long"),
    (Builtin::I128, "i128", "__int128"),
    (Builtin::U8, "u8", "unsigned char"),
    (Builtin::U16, "u16", "unsigned short"),
    (Builtin::U32, "u32", "unsigned int"),
    (Builtin::U64, "u64", "unsigned long long"),
    (Builtin::U128, "u128", "unsigned __int128"),
    (Builtin::Char32, "char", "char32_t"),
    (Builtin::Char16, "char16_t", "char16_t"),
    (Builtin::Char, "c_char", "char"),
    (Builtin::Long, "c_long", "long"),
    (Builtin::UnsignedLong, "c_ulong", "unsigned long"),
];

#[derive(Debug)]
pub struct Signature {
    pub path: Vec<String>,
    pub arguments: Vec<Argument>,
    pub parameters: Vec<Type>,
}

impl Signature {
    pub fn parse(text: &str) -> Self {
        let mut parser = Parser(text);
        let (path, arguments) = parser.name();
        parser.expect("(");
        let parameters = parser.list(")", Parser::ty);
        assert_eq!(parser.0, "", "in {text}");
        Self {
            path,
            arguments,
            parameters,
        }
    }

    pub fn mangle(&self) -> String {
        mangle::function(&self.path, &self.arguments, &self.parameters)
    }
}

fn builtin(name: &str) -> Option<Builtin> {
    BUILTINS.iter().find(|row| row.1 == name).map(|row| row.0)
}

struct Parser<'a>(&'a str);

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.0.strip_prefix(token);
        self.0 = rest.unwrap_or(self.0).trim_start();
        rest.is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "expected `{token}` at `{}`", self.0);
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.0.find(|c| !wanted(c)).unwrap_or(self.0.len());
        let (taken, rest) = self.0.split_at(end);
        assert!(end > 0, "unexpected `{rest}`");
        self.0 = rest;
        taken
    }

    fn word(&mut self) -> &'a str {
        self.take(|c| c.is_alphanumeric() || "_#{}".contains(c))
    }

    fn number<T: std::str::FromStr<Err: std::fmt::Debug>>(&mut self) -> T {
        self.take(|c| c.is_ascii_digit()).parse().unwrap()
    }

    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> T) -> Vec<T> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self));
            self.eat(",");
        }
        items
    }

    fn name(&mut self) -> (Vec<String>, Vec<Argument>) {
        let mut path = vec![self.word().to_owned()];
        while self.eat("::") {
            path.push(self.word().to_owned());
        }
        let generic = self.eat("<");
        let arguments = generic.then(|| self.list(">", Self::argument));
        (path, arguments.unwrap_or_default())
    }

    fn argument(&mut self) -> Argument {
        if self.eat("#") {
            return Argument::Parameter(self.number());
        }
        let negative = self.eat("-");
        if !self.0.starts_with(|c: char| c.is_ascii_digit()) {
            return Argument::Type(self.ty());
        }
        Argument::Value {
            negative,
            magnitude: self.number(),
            ty: builtin(self.word()).expect("a suffix"),
        }
    }

    fn ty(&mut self) -> Type {
        if self.eat("*") {
            self.eat("mut ");
            Type::Pointer(Box::new(self.ty()))
        } else if self.eat("const ") {
            Type::Const(Box::new(self.ty()))
        } else if self.eat("$") {
            Type::Parameter(self.number())
        } else if self.eat("[") {
            let element = Box::new(self.ty());
            self.expect(";");
            let length = match self.eat("$") {
                true => Length::Parameter(self.number()),
                false => Length::Value(self.number()),
            };
            self.expect("]");
            Type::Array(element, length)
        } else {
            let (path, arguments) = self.name();
            builtin(&path[0]).map_or(Type::Named { path, arguments }, Type::Builtin)
        }
    }
}
