//! The namespace that an object lands in.

/// Where kubectl puts an object when nothing names a namespace.
pub const DEFAULT: &str = "default";

/// An object's own namespace, or the fallback if it names none.
pub fn or_fallback<'a>(own: &'a str, fallback: &'a str) -> &'a str {
    if own.is_empty() { fallback } else { own }
}
