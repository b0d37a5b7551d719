//! Findings for people.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::finding::{Finding, Findings, Severity, printable};

pub fn render(findings: &Findings) -> String {
    let mut text: String = findings
        .shown
        .iter()
        .map(|finding| one(finding) + "\n\n")
        .collect();
    let count = |severity: Severity| match findings
        .shown
        .iter()
        .filter(|finding| finding.severity == severity)
        .count()
    {
        0 => None,
        1 => Some(format!("1 {severity}")),
        count => Some(format!("{count} {severity}s")),
    };
    let totals: Vec<String> = [
        count(Severity::Error),
        count(Severity::Warning),
        super::more(findings),
    ]
    .into_iter()
    .flatten()
    .collect();
    if !totals.is_empty() {
        text += &format!("rayform: {}\n", totals.join(", "));
    }
    text
}

fn one(finding: &Finding) -> String {
    let level = if finding.severity == Severity::Error {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let mut group = annotate_snippets::Group::with_title(
        level
            .primary_title(finding.explanation())
            .id(finding.rule.as_str()),
    );
    if let Some(file) = &finding.file {
        let origin = Origin::path(printable(file));
        group = group.element(match &finding.position {
            Some(position) => origin.line(position.line).char_column(position.column),
            None => origin,
        });
    }
    if let Some((position, (line, underline))) = finding
        .position
        .as_ref()
        .and_then(|position| Some((position, position.snippet.as_ref()?)))
    {
        group = group.element(
            Snippet::source(line)
                .line_start(position.line)
                .annotation(AnnotationKind::Primary.span(underline.clone())),
        );
    }
    let subject = finding.subject();
    if !subject.is_empty() {
        group = group.element(Level::NOTE.with_name("in").message(subject));
    }
    let text = Renderer::styled()
        .render(&[group.element(Level::HELP.with_name("fix").message(finding.fix.as_str()))]);
    // Masking shifts a snippet's columns, so the place is given apart from it; that costs an empty second header.
    let is_second_header = |line: &&str| {
        line.contains("::: ")
            && !line.contains(['|', '='])
            && !line.contains("-->")
            && line.starts_with(' ')
    };
    text.lines()
        .filter(|line| !is_second_header(line))
        .collect::<Vec<_>>()
        .join("\n")
}
