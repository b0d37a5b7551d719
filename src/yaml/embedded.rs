//! YAML inside a string, as in `runtimeEnvYAML` and `serveConfigV2`.

use super::{Node, ProblemKind, parse};

/// The map that a string holds as YAML, null for an empty one, or why it is neither.
pub fn embedded_yaml(holder: &Node) -> Result<Node, String> {
    let text = holder.text();
    if text.is_empty() {
        return Ok(Node::NULL);
    }
    let parsed = parse(text, 0).map_err(|error| {
        let line = text
            .bytes()
            .take(error.at.offset())
            .filter(|byte| *byte == b'\n')
            .count()
            + 1;
        format!(
            "line {line} of the string is not valid YAML: {}",
            error.message
        )
    })?;
    if !parsed.root.is_map() && !parsed.root.is_null() {
        return Err(format!(
            "the string holds {} instead of a YAML map",
            parsed.root.type_name()
        ));
    }
    match parsed.problems.iter().any(|problem| {
        !matches!(
            problem.kind,
            ProblemKind::RepeatedKey | ProblemKind::KeyBeforeMerge | ProblemKind::UnknownTag
        )
    }) {
        true => Err("the string holds YAML that JSON cannot express".to_owned()),
        false => Ok(parsed.root),
    }
}
