//! The last step: faults at nodes become findings at the fields and lines that users wrote.

mod fields;
mod mask;
mod position;
mod repeats;
mod snippet;

use std::collections::HashMap;

pub use mask::Masker;
pub use position::positions;

use super::input::{Item, Provenance, Source};
use super::placeholder::{has_placeholder, is_free_text_key};
use super::weigh::WeighedFault;
use crate::finding::{Finding, Findings, Position, Severity, keep_most_severe};
use crate::model::kubernetes::annotations;
use crate::yaml::{Node, Origin, embedded_yaml};
use fields::LocatedFault;

/// The findings for a run's faults: each said once, in the order of the input, and without secrets.
pub fn locate(sources: &[Source], items: &[Item], faults: Vec<WeighedFault>) -> Findings {
    let faults = fields::find(sources, items, faults);
    let mut faults = repeats::merge(faults);
    faults.sort_by(|one, other| sort_key(one).cmp(&sort_key(other)));
    let hidden = keep_most_severe(&mut faults, |located| located.fault.severity);

    // Each item is read once, however many faults it has.
    let mut roots = HashMap::new();
    for holder in faults.iter().filter_map(|located| located.holder) {
        roots
            .entry(holder)
            .or_insert_with(|| items[holder].root(sources));
    }
    let root_of = |located: &LocatedFault| located.holder.map(|holder| &roots[&holder]);

    let places: Vec<_> = faults
        .iter()
        .map(|located| (located.at, root_of(located)))
        .collect();
    let positions = positions(sources, &places);

    let mut writer = FindingWriter {
        sources,
        items,
        masker: Masker::new(sources),
    };
    let mut shown = Vec::with_capacity(faults.len());
    for (located, position) in faults.iter().zip(positions) {
        let root = root_of(located).unwrap_or(&Node::NULL);
        shown.push(writer.finding(located, root, position));
    }
    Findings {
        shown,
        hidden,
        removals: Vec::new(),
    }
}

fn sort_key(located: &LocatedFault) -> (Origin, &str, &str) {
    (located.at, located.fault.rule.id, &located.fault.message)
}

struct FindingWriter<'a> {
    sources: &'a [Source],
    items: &'a [Item],
    masker: Masker<'a>,
}

impl FindingWriter<'_> {
    /// `root` is the tree of the item that holds the field, or null.
    fn finding(
        &mut self,
        located: &LocatedFault,
        root: &Node,
        position: Option<Position>,
    ) -> Finding {
        let fault = &located.fault;
        let mask::Masked { field, message } =
            self.masker.mask(root, &located.field, &fault.message);
        let resource_of = |index: usize| self.items[index].resource.clone();

        Finding {
            rule: fault.rule.id.into(),
            severity: fault.severity,
            leaves_gap: fault.rule.is_mandatory(),
            message,
            fix: fix_for(located, root).into(),
            resource: located.holder.map(resource_of),
            earlier_names: annotations::previous_names(&root["metadata"]["annotations"]),
            field,
            file: self.file_of(located, root),
            position,
            affects: located.affects.iter().copied().map(resource_of).collect(),
            builds: Vec::new(),
            targets: Vec::new(),
        }
    }

    fn file_of(&self, located: &LocatedFault, root: &Node) -> Option<String> {
        if let Some(source) = self.sources.get(located.at.source())
            && source.provenance != Provenance::Host
        {
            return Some(source.name.clone());
        }
        file_named_by_host(&self.items[located.holder?], root)
    }
}

/// How to mend a fault. An error at a placeholder mostly means that nothing has filled it in.
fn fix_for(located: &LocatedFault, root: &Node) -> String {
    let fix = located.fault.fix();
    let reached = located.field.follow(root);

    let is_placeholder = reached.depth == located.field.0.len()
        && has_placeholder(reached.node.text())
        && !reached.node.text().contains('\n')
        && !located
            .field
            .keys()
            .any(|key| is_free_text_key(key) || key == "env");
    if located.fault.severity == Severity::Error && is_placeholder {
        return format!("{fix} If the value is a placeholder, fill it in before rayform reads it.");
    }
    fix.to_owned()
}

fn file_named_by_host(item: &Item, root: &Node) -> Option<String> {
    // kustomize invents the path of an item, but can say where it really read it.
    let origin = &root["metadata"]["annotations"][annotations::ORIGIN];
    let origin = embedded_yaml(origin).unwrap_or_default();
    if let Some(path) = origin["path"].as_str() {
        return Some(path.to_owned());
    }

    let marks = item.marks();
    if marks.path.is_empty() || marks.is_from_kustomize {
        return None;
    }
    Some(marks.path.to_string())
}
