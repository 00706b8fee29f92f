//! The types of generated code. All but slices are `Copy` and `PartialOrd`.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Int(&'static str),
    Float(&'static str),
    Bool,
    Char,
    Tuple(Vec<Ty>),
    Array(Rc<Ty>, usize),
    /// Only ever a place.
    Slice(Rc<Ty>),
    Option(Rc<Ty>),
    Result(Rc<Ty>, Rc<Ty>),
    /// The generic struct of `template/support.rs`.
    Pair(Rc<Ty>),
    Struct(Rc<Shape>),
    Enum(Rc<(String, Vec<Shape>)>),
    /// The `T` of a generic function.
    Generic,
}

pub const INTEGERS: [&str; 12] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];
pub const U8: Ty = Ty::Int("u8");
pub const USIZE: Ty = Ty::Int("usize");
pub const UNIT: Ty = Ty::Tuple(Vec::new());

pub fn primitives() -> Vec<Ty> {
    let others = [Ty::Float("f32"), Ty::Float("f64"), Ty::Bool, Ty::Char];
    INTEGERS.map(Ty::Int).into_iter().chain(others).collect()
}

/// One way to build a value, or to take it apart.
#[derive(Clone, PartialEq)]
pub struct Shape {
    pub path: String,
    pub form: Form,
    pub fields: Vec<Ty>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Unit,
    Positional,
    Named,
    Array,
}

impl Shape {
    /// What follows a `.` or goes before a `:`.
    pub fn field(&self, index: usize) -> String {
        match self.form {
            Form::Named => ["x", "y", "class", "größe"][index].into(),
            _ => index.to_string(),
        }
    }

    /// An expression, pattern or declaration, from one text for each field.
    pub fn with(&self, parts: impl IntoIterator<Item = String>) -> String {
        let label = |(index, part)| match self.form {
            Form::Named => format!("{}: {part}", self.field(index)),
            _ => part,
        };
        self.around(&Vec::from_iter(parts.into_iter().enumerate().map(label)))
    }

    pub fn around(&self, parts: &[String]) -> String {
        let (path, list) = (&self.path, parts.join(", "));
        match self.form {
            Form::Unit => path.clone(),
            Form::Positional if path.is_empty() && parts.len() == 1 && list != ".." => {
                format!("({list},)")
            }
            Form::Positional => format!("{path}({list})"),
            Form::Named => format!("{path} {{ {list} }}"),
            Form::Array => format!("[{list}]"),
        }
    }
}

impl Ty {
    pub fn option(&self) -> Ty {
        Ty::Option(self.clone().into())
    }

    pub fn array(&self, len: usize) -> Ty {
        Ty::Array(self.clone().into(), len)
    }

    pub fn slice(&self) -> Ty {
        Ty::Slice(self.clone().into())
    }

    pub fn is_int(&self) -> bool {
        matches!(self, Ty::Int(_))
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Ty::Int(name) if name.starts_with('i'))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Int(_) | Ty::Float(_))
    }

    pub fn is_primitive(&self) -> bool {
        self.is_number() || matches!(self, Ty::Bool | Ty::Char)
    }

    pub fn is_sized(&self) -> bool {
        !matches!(self, Ty::Slice(_))
    }

    pub fn bits(&self) -> u32 {
        self.to_string()[1..].parse().unwrap_or(usize::BITS)
    }

    pub fn shapes(&self) -> Vec<Shape> {
        let shape = |path: &str, form, fields: Vec<&Ty>| Shape {
            path: path.into(),
            form,
            fields: fields.into_iter().cloned().collect(),
        };
        match self {
            Ty::Tuple(items) => vec![shape("", Form::Positional, items.iter().collect())],
            Ty::Array(item, len) => vec![shape("", Form::Array, vec![item; *len])],
            Ty::Option(item) => vec![
                shape(&format!("None::<{item}>"), Form::Unit, vec![]),
                shape("Some", Form::Positional, vec![item]),
            ],
            Ty::Result(ok, error) => vec![
                shape(&format!("Ok::<_, {error}>"), Form::Positional, vec![ok]),
                shape(&format!("Err::<{ok}, _>"), Form::Positional, vec![error]),
            ],
            Ty::Pair(item) => vec![shape("Pair", Form::Named, vec![item, item])],
            Ty::Struct(shape) => vec![Shape::clone(shape)],
            Ty::Enum(definition) => definition.1.clone(),
            _ => Vec::new(),
        }
    }

    /// The types directly inside this one.
    pub fn parts(&self) -> Vec<Ty> {
        match self {
            Ty::Array(item, _) | Ty::Slice(item) => vec![Ty::clone(item)],
            _ => self.shapes().into_iter().flat_map(|s| s.fields).collect(),
        }
    }

    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    pub fn instantiate(&self, generic: &Ty) -> Ty {
        let inner = |ty: &Ty| ty.instantiate(generic);
        match self {
            Ty::Generic => generic.clone(),
            Ty::Tuple(items) => Ty::Tuple(items.iter().map(inner).collect()),
            Ty::Array(item, len) => inner(item).array(*len),
            Ty::Slice(item) => inner(item).slice(),
            Ty::Option(item) => inner(item).option(),
            Ty::Result(ok, error) => Ty::Result(inner(ok).into(), inner(error).into()),
            Ty::Pair(item) => Ty::Pair(inner(item).into()),
            _ => self.clone(),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(name) | Ty::Float(name) => f.write_str(name),
            Ty::Bool => f.write_str("bool"),
            Ty::Char => f.write_str("char"),
            Ty::Tuple(items) => {
                f.write_str(&self.shapes()[0].with(items.iter().map(Ty::to_string)))
            }
            Ty::Array(item, len) => write!(f, "[{item}; {len}]"),
            Ty::Slice(item) => write!(f, "[{item}]"),
            Ty::Option(item) => write!(f, "Option<{item}>"),
            Ty::Result(ok, error) => write!(f, "Result<{ok}, {error}>"),
            Ty::Pair(item) => write!(f, "Pair<{item}>"),
            Ty::Struct(shape) => f.write_str(&shape.path),
            Ty::Enum(definition) => f.write_str(&definition.0),
            Ty::Generic => f.write_str("T"),
        }
    }
}
