//! The one warning that a file with placeholders draws.

use std::collections::{BTreeMap, HashMap};

use super::places::{Place, Prose};
use crate::config::settings::Settings;
use crate::finding::{Fault, Finding, Findings, is_words};
use crate::pipeline::input::{Input, Provenance};
use crate::pipeline::placeholder::{Form, Placeholder};
use crate::pipeline::waivers::Waivers;
use crate::pipeline::weigh::{WeighedFault, weigh};
use crate::rules::input::PLACEHOLDER;
use crate::yaml::Origin;

const MOST_NAMES: usize = 3;

/// A placeholder that the user is to be told of.
pub struct Mention {
    at: Origin,
    /// Its variable, unless that may be part of a secret.
    name: Option<String>,
}

impl Mention {
    pub(super) fn all_at(place: &Place) -> impl Iterator<Item = Mention> {
        place.placeholders.iter().map(|placeholder| Mention {
            at: place.at(),
            name: harmless_name(placeholder, place),
        })
    }
}

/// A password may have a `$` in it, and a default may be one.
fn harmless_name(placeholder: &Placeholder, place: &Place) -> Option<String> {
    let name = placeholder.name(&place.text);
    let is_deliberate = match placeholder.form {
        Form::Braced => true,
        Form::DoubleBraced => !place.text[placeholder.range.clone()].contains(['"', '\'']),
        Form::Bare | Form::Parenthesized | Form::Marker => {
            let stands_out =
                place.is_whole() || (name.len() > 2 && !name.contains(char::is_lowercase));
            place.prose == Prose::None && stands_out
        }
        Form::Directive => false,
    };
    (is_deliberate && !name.is_empty() && is_words(name)).then(|| name.to_owned())
}

/// One warning for each file, at its first placeholder. `items` gives each item's mentions and waivers.
///
/// A host sends all files as one text, so there each object gets its own.
pub fn one_for_each_file<'a>(
    input: &Input,
    items: impl Iterator<Item = (&'a [Mention], &'a Waivers)>,
    settings: &Settings,
) -> Vec<WeighedFault> {
    let mut by_file: BTreeMap<Origin, Vec<(usize, &Mention)>> = BTreeMap::new();
    for (index, (mentions, waivers)) in items.enumerate() {
        if mentions.is_empty() {
            continue;
        }
        let is_waived = waivers.cover(&PLACEHOLDER);
        if settings
            .severity(&PLACEHOLDER, PLACEHOLDER.severity, is_waived)
            .is_none()
        {
            continue;
        }

        let item = &input.items[index];
        let start = match input.source_of(item).provenance {
            Provenance::Host => item.at,
            _ => Origin::new(item.at.source(), 0),
        };
        let of_file = by_file.entry(start).or_default();
        of_file.extend(mentions.iter().map(|mention| (index, mention)));
    }

    let mut faults = Vec::new();
    for mut mentions in by_file.into_values() {
        mentions.sort_by_key(|(_, mention)| mention.at);
        let (index, first) = mentions[0];

        let names = mentions
            .iter()
            .filter_map(|(_, mention)| mention.name.as_deref());
        let fault = Fault::new(&PLACEHOLDER, first.at, message(names));
        faults.extend(weigh([fault], Some(index), &Waivers::NONE, settings));
    }
    faults
}

fn message<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut distinct = Vec::new();
    for name in names {
        if distinct.len() <= MOST_NAMES && !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    if distinct.len() > MOST_NAMES {
        distinct[MOST_NAMES] = "and others";
    }

    let message = "values with placeholders were not checked";
    if distinct.is_empty() {
        return message.to_owned();
    }
    format!("{message}: {}", distinct.join(", "))
}

/// Leaves one `input/placeholder` for each file, once the findings of a build have their files.
pub fn warn_once_a_file(findings: &mut Findings) {
    let line_of = |finding: &Finding| match &finding.position {
        Some(position) => position.line,
        None => usize::MAX,
    };

    let mut first_by_file: HashMap<Option<String>, usize> = HashMap::new();
    for (index, finding) in findings.shown.iter().enumerate() {
        if finding.rule == PLACEHOLDER.id {
            let first = first_by_file.entry(finding.file.clone()).or_insert(index);
            if line_of(finding) < line_of(&findings.shown[*first]) {
                *first = index;
            }
        }
    }

    let mut indices = 0..;
    findings.shown.retain(|finding| {
        let index = indices.next();
        finding.rule != PLACEHOLDER.id || first_by_file.get(&finding.file).copied() == index
    });
}
