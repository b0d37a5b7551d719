//! Why Helm refused a chart, in our own words. Its text may quote values, and those may be secrets.

use std::path::PathBuf;

use super::chart::{Chart, Located, is_partial};
use super::release::{Release, Values};
use super::values;
use crate::hosts::files::relative_name;

const STOPS: &str = "execution error at (";
const BAD_SYNTAX: &str = "parse error at (";

/// What Helm says of a template, and what that means. The first that is found counts.
const TEMPLATE_CAUSES: [(&str, &str); 6] = [
    (STOPS, "stops with `required` or `fail`"),
    ("YAML parse error on ", "does not render to valid YAML"),
    (BAD_SYNTAX, "is not a valid template"),
    ("no template \"", "includes a template that is not defined"),
    ("nil pointer evaluating", "reads a value that is not set"),
    ("nested reference name", "includes itself without end"),
];

/// What Helm says where no template is to blame.
const CHART_CAUSES: [(&str, &str); 9] = [
    (
        "specifications of the schema",
        "the values do not fit the chart's values.schema.json",
    ),
    (
        "library charts are not installable",
        "it is a library, which renders only as part of another chart",
    ),
    ("cannot load values.yaml", "a values.yaml is not a YAML map"),
    (
        "cannot load Chart.yaml",
        "a field of a Chart.yaml has the wrong type",
    ),
    ("validation: ", "Helm does not accept a Chart.yaml"),
    ("failed parsing --set", "Helm cannot apply a parameter"),
    ("release name", "Helm does not accept the release's name"),
    (
        "invalid kube version",
        "Helm does not accept the Kubernetes version",
    ),
    (
        "maximum file size",
        "a file of the chart is too large for Helm",
    ),
];

pub struct Failure {
    pub reason: String,
    /// The real path of the template that was being rendered, if it is a file of its own.
    pub template: Option<PathBuf>,
    /// Whether it lacked a helper or a value, such as a dependency may bring.
    pub may_be_for_want_of_a_chart: bool,
}

/// A template that an error names.
struct Place<'a> {
    name: &'a str,
    path: &'a PathBuf,
    line: Option<usize>,
}

impl Failure {
    pub fn of(stderr: &str, chart: &Chart, release: &Release) -> Failure {
        // Warnings come before the error.
        let error = stderr
            .split_once("Error: ")
            .map_or(stderr, |(_, rest)| rest);

        let Some(place) = first_place(error, chart) else {
            return Failure {
                reason: reason_without_template(error, release),
                template: None,
                may_be_for_want_of_a_chart: false,
            };
        };

        let is_packed = place.path.extension().is_some_and(|ending| ending == "tgz");
        let mut shown = relative_name(place.path);
        if is_packed {
            shown = format!("a template in {shown}");
        } else if let Some(line) = place.line {
            shown = format!("{shown}:{line}");
        }

        let cause = cause_among(&TEMPLATE_CAUSES, error).unwrap_or("fails with these values");
        let stands_alone = !is_packed && !is_partial(place.name);
        Failure {
            reason: format!("{shown} {cause}"),
            template: stands_alone.then(|| place.path.clone()),
            may_be_for_want_of_a_chart: !error.contains(STOPS) && !error.contains(BAD_SYNTAX),
        }
    }
}

fn cause_among(causes: &[(&str, &'static str)], error: &str) -> Option<&'static str> {
    let (_, cause) = causes.iter().find(|(sign, _)| error.contains(sign))?;
    Some(cause)
}

/// Only a file that the chart has is taken from the text.
fn first_place<'a>(error: &str, chart: &'a Chart) -> Option<Place<'a>> {
    let first_line = error.lines().next()?;
    let start = first_line.find(&format!("{}/", chart.name()))?;
    let (path, rest) = first_line[start..].split_once(':')?;

    let Located::Template { name, file } = chart.locate(path)? else {
        return None;
    };
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some(Place {
        name,
        path: &file.path,
        line: digits.parse().ok(),
    })
}

fn reason_without_template(error: &str, release: &Release) -> String {
    for (index, values) in release.values.iter().enumerate() {
        if error.starts_with(&format!("failed to parse {}", values::copy_name(index))) {
            return match values {
                Values::File(file) => format!("{} is not a YAML map", relative_name(file)),
                _ => "the inline values are not a map".to_owned(),
            };
        }
    }

    let cause = cause_among(&CHART_CAUSES, error);
    cause.unwrap_or("`helm template` fails").to_owned()
}
