//! Keeps other crates from implementing a trait.

/// The type of a trait's hidden constant, which no other crate can name. Unlike a supertrait, it adds
/// nothing to the error for a type that lacks the trait.
pub struct Seal;
