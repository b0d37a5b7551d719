//! Cuts a text into runs of documents that the parser can read one by one.
//!
//! kubectl cuts its input before it parses, in apimachinery's `YAMLOrJSONDecoder`, and so takes two
//! things that one YAML stream cannot hold: JSON objects in a row, and a byte order mark after `---`.

use std::ops::Range;

use serde::de::IgnoredAny;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The runs of YAML documents from `start` on.
pub fn of_yaml(text: &str, mut start: usize) -> Vec<Range<usize>> {
    let mut chunks = Vec::new();
    for (offset, mark) in text.match_indices(BYTE_ORDER_MARK) {
        if offset > start && ends_with_marker_line(&text[start..offset]) {
            chunks.extend(for_threads(text, start..offset));
            start = offset + mark.len();
        }
    }
    chunks.extend(for_threads(text, start..text.len()));
    chunks
}

/// Each JSON object at the start of a text, and then the rest as YAML. `None` if there is no such object.
pub fn of_json_stream(text: &str) -> Option<Vec<Range<usize>>> {
    let mut chunks = Vec::new();
    let mut end = 0;
    loop {
        let rest = text[end..].trim_start_matches([' ', '\t', '\r', '\n', BYTE_ORDER_MARK]);
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        if !rest.starts_with('{') || !matches!(values.next(), Some(Ok(_))) {
            break;
        }

        let start = text.len() - rest.len();
        end = start + values.byte_offset();
        chunks.push(start..end);
    }

    if chunks.is_empty() {
        return None;
    }
    chunks.extend(of_yaml(text, end));
    Some(chunks)
}

fn ends_with_marker_line(text: &str) -> bool {
    let Some(lines) = text.strip_suffix('\n') else {
        return false;
    };
    let last_line = lines.rsplit('\n').next().unwrap_or_default();
    last_line
        .strip_prefix("---")
        .is_some_and(|rest| rest.trim().is_empty() || rest.trim_start().starts_with('#'))
}

/// Cuts a long run for several threads. `---` at the start of a line is a document marker wherever
/// it stands; only a directive would belong to what follows it.
fn for_threads(text: &str, run: Range<usize>) -> Vec<Range<usize>> {
    const CHUNK: usize = 32 << 10;

    let text = &text[..run.end];
    let mut chunks = Vec::new();
    let mut start = run.start;
    let mut from = start + CHUNK;
    while let Some(found) = text[text.ceil_char_boundary(from)..].find("\n---") {
        from = text.ceil_char_boundary(from) + found + 1;
        if text
            .as_bytes()
            .get(from + 3)
            .is_none_or(u8::is_ascii_whitespace)
        {
            chunks.push(start..from);
            start = from;
            from += CHUNK;
        }
    }

    if !chunks.is_empty() && has_directive(&text[run.clone()]) {
        return vec![run];
    }
    chunks.push(start..run.end);
    chunks
}

fn has_directive(text: &str) -> bool {
    text.match_indices('%')
        .any(|(offset, _)| offset == 0 || text.as_bytes()[offset - 1] == b'\n')
}
