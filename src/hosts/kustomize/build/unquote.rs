//! From a line whose placeholders the copy has in quotes, back to the line that the user wrote.

use crate::finding::Finding;
use crate::hosts::files;
use crate::hosts::kustomize::graph::Graph;

pub fn place_as_written(finding: &mut Finding, graph: &Graph) -> Option<()> {
    let name = finding.file.as_ref()?;
    let position = finding.position.as_mut()?;
    let mut unquoted = graph.unquoted.iter();
    let (path, text) = unquoted.find(|(path, _)| files::relative_name(path) == *name)?;

    let copy = std::str::from_utf8(&graph.files[path]).ok()?;
    let quoted = copy.lines().nth(position.line - 1)?;
    let written = text.lines().nth(position.line - 1)?;

    let before: String = quoted.chars().take(position.column - 1).collect();
    position.column = written[..offset_in(written, &before)].chars().count() + 1;

    // A line in which something is masked stays as it is.
    let snippet = position
        .snippet
        .as_mut()
        .filter(|line| line.text == quoted)?;
    let start = offset_in(written, &quoted[..snippet.underline.start]);
    let end = offset_in(written, &quoted[..snippet.underline.end]);
    snippet.underline = start..end;
    snippet.text = written.to_owned();
    Some(())
}

/// How many bytes of a line lie in the start of its quoted form, which only adds characters.
fn offset_in(written: &str, quoted_start: &str) -> usize {
    let mut rest = written;
    for character in quoted_start.chars() {
        rest = rest.strip_prefix(character).unwrap_or(rest);
    }
    written.len() - rest.len()
}
