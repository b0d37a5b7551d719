//! Tells a key that was meant as one from the rest of a value that a comma has cut off.
//!
//! In `{PASSWORD: abc,def}`, YAML reads `def` as a key without a value.

use crate::yaml::Node;

/// How a key was written, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyWriting {
    /// With a colon or a value, like any key.
    Deliberate,
    /// So that it may be the rest of the value before it.
    MaybeCutOff,
}

impl KeyWriting {
    /// Judges a key by its value alone. Hosts give a key without a value null or an empty string.
    pub fn by_value(value: &Node) -> KeyWriting {
        if value.is_null() || value.as_str() == Some("") {
            KeyWriting::MaybeCutOff
        } else {
            KeyWriting::Deliberate
        }
    }

    /// Judges a key by the text in which a user wrote it.
    pub fn in_text(text: &str, key: &str, value: &Node) -> KeyWriting {
        // A map's value has the origin of its key.
        let Some((before_key, from_key)) = text.split_at_checked(value.at.offset()) else {
            return KeyWriting::by_value(value);
        };

        if let Some(inside_quotes) = from_key.strip_prefix(['"', '\'']) {
            if has_colon_after_closing_quote(inside_quotes, key) {
                return KeyWriting::Deliberate;
            }
            return KeyWriting::by_value(value);
        }

        let Some(after_key) = from_key.strip_prefix(key) else {
            return KeyWriting::by_value(value);
        };
        let has_colon = after_key.trim_start_matches(' ').starts_with(':');
        let touches_comma = before_key.ends_with(',');
        if has_colon && !touches_comma {
            KeyWriting::Deliberate
        } else {
            KeyWriting::MaybeCutOff
        }
    }
}

fn has_colon_after_closing_quote(inside_quotes: &str, key: &str) -> bool {
    let Some(from_closing_quote) = inside_quotes.strip_prefix(key) else {
        return false;
    };
    from_closing_quote.get(1..2) == Some(":")
}
