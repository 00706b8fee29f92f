//! Writes syntax in the format that `chevrons_codegen` reads: words in prefix order.

/// A finished piece of syntax.
#[derive(Clone, Default)]
pub struct Node(pub String);

pub trait Write {
    fn write(&self, out: &mut String);
}

impl Write for Node {
    fn write(&self, out: &mut String) {
        out.push_str(&self.0);
    }
}

macro_rules! words {
    ($($ty:ty)*) => {$(
        impl Write for $ty {
            fn write(&self, out: &mut String) {
                out.push_str(&format!("{self} "));
            }
        }
    )*};
}
words!(bool u32 usize u128);

impl Write for str {
    fn write(&self, out: &mut String) {
        out.push_str(&format!("{} {self} ", self.len()));
    }
}

impl Write for String {
    fn write(&self, out: &mut String) {
        self.as_str().write(out);
    }
}

impl<T: Write + ?Sized> Write for &T {
    fn write(&self, out: &mut String) {
        T::write(self, out);
    }
}

impl<T: Write> Write for Vec<T> {
    fn write(&self, out: &mut String) {
        self.len().write(out);
        self.iter().for_each(|item| item.write(out));
    }
}

impl<T: Write> Write for Option<T> {
    fn write(&self, out: &mut String) {
        usize::from(self.is_some()).write(out);
        self.iter().for_each(|item| item.write(out));
    }
}

impl<A: Write, B: Write> Write for (A, B) {
    fn write(&self, out: &mut String) {
        self.0.write(out);
        self.1.write(out);
    }
}

/// `node!(Variant, fields..)` for an enum, and `node!(_, fields..)` for a struct.
macro_rules! node {
    (_ $(, $field:expr)* $(,)?) => {{
        let mut out = String::new();
        $(crate::body::node::Write::write(&$field, &mut out);)*
        crate::body::node::Node(out)
    }};
    ($variant:ident) => {
        crate::body::node::Node(concat!(stringify!($variant), " ").into())
    };
    ($variant:ident $(, $field:expr)+ $(,)?) => {
        node!(_, node!($variant) $(, $field)+)
    };
}
pub(crate) use node;
