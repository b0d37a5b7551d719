//! YAML inside a string, as in `runtimeEnvYAML` and `serveConfigV2`.

use super::{Flaw, FlawKind, Node, parse};

/// The map that a string holds as YAML, null for an empty one, or why it is neither.
pub fn embedded_yaml(holder: &Node) -> Result<Node, String> {
    let text = holder.text();
    // Most such fields are absent, and need no parser.
    if text.is_empty() {
        return Ok(Node::NULL);
    }

    let parsed = parse(text, 0).map_err(|error| {
        let line = line_number(text, error.at.offset());
        let cause = error.message;
        format!("line {line} of the string is not valid YAML: {cause}")
    })?;

    if !parsed.root.is_map() && !parsed.root.is_null() {
        let found = parsed.root.type_name();
        return Err(format!("the string holds {found} instead of a YAML map"));
    }
    if parsed.flaws.iter().any(prevents_json) {
        return Err("the string holds YAML that JSON cannot express".to_owned());
    }
    Ok(parsed.root)
}

fn line_number(text: &str, offset: usize) -> usize {
    let before = text.bytes().take(offset);
    before.filter(|byte| *byte == b'\n').count() + 1
}

fn prevents_json(flaw: &Flaw) -> bool {
    match flaw.kind {
        FlawKind::BadMerge | FlawKind::CollectionKey | FlawKind::NotFinite => true,
        FlawKind::RepeatedKey | FlawKind::KeyBeforeMerge | FlawKind::UnknownTag => false,
    }
}
