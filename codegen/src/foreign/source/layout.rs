//! Asks the C++ compiler about each struct and enum in a signature.
//!
//! A field is found by its name, or its name in camel case, and otherwise by its position. An enumerator is
//! found by any of its usual [`spellings`], and is otherwise not checked.

use crate::foreign::declaration::{Declaration, Record, Rust};
use std::fmt::Write;

/// One place where the signature has a record.
pub(super) struct Visit<'a> {
    pub name: &'static str,
    pub record: &'a Record,
    /// The C++ type in that place.
    place: String,
}

pub(super) fn visits(declaration: &Declaration) -> Vec<Visit<'_>> {
    let places = declaration.types().enumerate();
    let mut pending = Vec::from_iter(
        places.map(|(index, p)| (p.ty, format!("At_<{index}, Parts_>::Of_"), false)),
    );
    pending.reverse();
    let mut visits: Vec<Visit<'_>> = Vec::new();
    while let Some((ty, place, is_field)) = pending.pop() {
        let Some((name, record)) = declaration.record_in(ty) else {
            continue;
        };
        // Pointers between structs can form cycles.
        if is_field && is_indirect(ty) && visits.iter().any(|visit| visit.name == name) {
            continue;
        }
        let number = visits.len();
        let fields = record.fields.iter().enumerate().rev();
        pending.extend(fields.map(|(index, field)| {
            (
                field.1,
                format!("record_{number}::Field{index}_::Of_"),
                true,
            )
        }));
        visits.push(Visit {
            name,
            record,
            place,
        });
    }
    visits
}

fn is_indirect(ty: &str) -> bool {
    match Rust::of(ty) {
        Rust::Array(element, _) => is_indirect(element),
        other => matches!(other, Rust::Pointer(..)),
    }
}

/// Such a field is padding, or stands for members that Rust does not look at.
pub(super) fn is_filler(field: &str) -> bool {
    field.starts_with('_')
}

/// Defines `Report_`, which lists the signature's types and then what is known of each visit.
pub(super) fn queries(visits: &[Visit<'_>]) -> String {
    let mut text = String::new();
    for (number, visit) in visits.iter().enumerate() {
        let Visit { record, place, .. } = visit;
        _ = writeln!(
            text,
            "namespace record_{number} {{\nusing Self_ = Core_<{place}>::Of_;"
        );
        let mut facts = vec!["decltype(layout_<Self_>(0))".to_owned()];
        if record.variants.is_empty() {
            text += &field_queries(record);
            facts.push("Fact_<void, more_<Self_>(0)>".into());
            facts.extend((0..record.fields.len()).map(|index| format!("Field{index}_")));
        }
        for (index, (name, _)) in record.variants.iter().enumerate() {
            _ = writeln!(text, "CHEVRONS_ABSENT(variant{index}_)");
            for (rank, name) in (1..8).rev().zip(spellings(visit.name, name)) {
                if is_identifier(&name) {
                    _ = writeln!(
                        text,
                        "#ifndef {name}\nCHEVRONS_ENUMERATOR(variant{index}_, {rank}, {name})\n#endif"
                    );
                }
            }
            facts.push(format!("decltype(variant{index}_<Self_>(Rank_<8>{{}}))"));
        }
        _ = writeln!(text, "using Facts_ = List_<{}>;\n}}", facts.join(", "));
    }
    let all =
        String::from_iter((0..visits.len()).map(|number| format!(", record_{number}::Facts_")));
    text + &format!("using Report_ = List_<Parts_{all}>;\n")
}

fn field_queries(record: &Record) -> String {
    let (mut text, mut plain) = (String::new(), Vec::new());
    for (index, (name, ..)) in record.fields.iter().enumerate() {
        _ = writeln!(text, "CHEVRONS_ABSENT(field{index}_)");
        let name = name.trim_start_matches("r#");
        let camel = Some(camel_case(name)).filter(|camel| camel != name && !is_filler(name));
        for (rank, name) in [(2, Some(name)), (1, camel.as_deref())] {
            if let Some(name) = name.filter(|name| is_identifier(name)) {
                _ = writeln!(text, "CHEVRONS_MEMBER(field{index}_, {rank}, {name})");
            }
        }
        _ = writeln!(
            text,
            "using Named{index}_ = decltype(field{index}_<Self_>(Rank_<2>{{}}));"
        );
        plain.extend((!is_filler(name)).then_some(index));
    }
    let braces = |count| vec!["{}"; count].join(", ");
    let each = |item: &dyn Fn(usize) -> String, separator| {
        Vec::from_iter(plain.iter().map(|&index| item(index))).join(separator)
    };
    _ = writeln!(text, "CHEVRONS_TAKES(more_, {})", braces(plain.len() + 1));
    text += "template <class> __device__ List_<> placed_(...);\n";
    if !plain.is_empty() {
        _ = writeln!(
            text,
            "CHEVRONS_TAKES(enough_, {})\n\
             template <class Type_, typename If_<({}) && !__is_union(Type_) && enough_<Type_>(0) && !more_<Type_>(0)>::Then_ = 0>\n\
             __device__ auto placed_(int) {{ auto& [{}] = *(Type_*)0; {} return List_<{}>{{}}; }}",
            braces(plain.len()),
            each(&|index| format!("absent_<Named{index}_>"), " || "),
            each(&|index| format!("member{index}_"), ", "),
            each(
                &|index| format!("CHEVRONS_OFFSET(at{index}_, member{index}_)"),
                " "
            ),
            each(
                &|index| format!("Fact_<decltype(member{index}_), at{index}_>"),
                ", "
            ),
        );
    }
    for index in 0..record.fields.len() {
        let placed = match plain.iter().position(|&other| other == index) {
            Some(position) => format!("At_<{position}, decltype(placed_<Self_>(0))>::Of_"),
            None => "void".into(),
        };
        _ = writeln!(
            text,
            "using Field{index}_ = Either_<Named{index}_, {placed}>::Of_;"
        );
    }
    text
}

/// The names that C++ is likely to have for a variant: `Op::MaxOf` may be `max_of`, `kMaxOf` or `OP_MAX_OF`.
fn spellings(owner: &str, variant: &str) -> [String; 7] {
    let owner = owner.rsplit("::").next().unwrap_or(owner);
    let snake_case = |name: &str| {
        let words = Vec::from_iter(
            name.as_bytes()
                .chunk_by(|a, b| a.is_ascii_uppercase() || *a == b'_' || !b.is_ascii_uppercase()),
        );
        String::from_utf8_lossy(&words.join(&b'_')).to_lowercase()
    };
    let own = snake_case(variant);
    // `OP_MAX` is as often the number of the others.
    let prefixed = match &*own {
        "max" => own.clone(),
        _ => format!("{}_{own}", snake_case(owner)),
    };
    [
        variant.into(),
        own.to_uppercase(),
        camel_case(&own),
        own,
        format!("k{variant}"),
        prefixed.to_uppercase(),
        prefixed,
    ]
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |text, word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or(("", word));
        text + &initial.to_uppercase() + rest
    })
}

/// Whether C++ can have a member of this name.
fn is_identifier(name: &str) -> bool {
    const TAKEN: &str = "
        alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t
        char32_t class compl concept const const_cast consteval constexpr constinit continue
        decltype default delete do double dynamic_cast else enum explicit export extern false float
        for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr
        operator or or_eq private protected public register reinterpret_cast requires return short
        signed sizeof static static_assert static_cast struct switch template this thread_local
        throw true try typedef typeid typename typeof union unsigned using virtual void volatile
        wchar_t while xor xor_eq NULL NAN INFINITY";
    name.is_ascii()
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !TAKEN.split_whitespace().any(|word| word == name)
}
