//! Takes what may be a secret out of a finding's field and message. Every fault passes through here
//! on its way to the user, so a rule may quote the node that it blames.

use std::collections::{HashMap, HashSet};

use crate::config;
use crate::finding::{MASK, Writing, Zone, code, printable};
use crate::model::kuberay::RayObject;
use crate::model::schema::Type;
use crate::pipeline::input::{Provenance, Source};
use crate::template::{self, types};
use crate::yaml::{Node, Origin, Path, Step, embedded_yaml};

/// The zone of an object's root.
pub fn zone_of(root: &Node) -> Zone {
    match root["kind"].text() {
        template::TEMPLATE => Zone::Root(&types::TEMPLATE),
        template::PROFILE => Zone::Root(&types::PROFILE),
        config::KIND => Zone::Root(&config::RAYFORM_CONFIG),
        _ => Zone::of_object(root, &RayObject::of(root).map_or(Type::Any, RayObject::ty)),
    }
}

/// How a key was written. Only a file as its author left it can tell.
pub fn writing_of(sources: &[Source], key: &str, value: &Node) -> Writing {
    match sources.get(value.at.source()) {
        Some(source) if matches!(source.provenance, Provenance::File | Provenance::Stray) => {
            Writing::in_text(&source.text, key, value)
        }
        _ => Writing::by_value(value),
    }
}

/// Masks the faults of one run.
pub struct Masker<'a> {
    sources: &'a [Source],
    /// The YAML inside strings, which is read once for all faults in it.
    embedded: HashMap<Origin, Node>,
}

/// The texts at and on the way to a blamed node.
#[derive(Default)]
struct Texts {
    shown: HashSet<String>,
    hidden: HashSet<String>,
    /// The hidden keys of the path and the node's own value. A message may quote a part of one, or
    /// a name that was made from it.
    blamed: Vec<String>,
}

impl<'a> Masker<'a> {
    /// `sources` may be empty for a tree that no user wrote.
    pub fn new(sources: &'a [Source]) -> Masker<'a> {
        Masker {
            sources,
            embedded: HashMap::new(),
        }
    }

    /// The path to a field of `root` and a message about it, as they may be shown.
    pub fn mask(&mut self, root: &Node, field: &Path, message: &str) -> (Path, String) {
        let mut texts = Texts::default();
        let mut message = message.to_owned();
        let mut path = Path::default();
        let mut zone = zone_of(root);
        let mut node = root.clone();
        // The string that holds `node` as YAML, if one does.
        let mut holder = None;
        let mut advice = "";

        for step in &field.0 {
            if node.as_str().is_some() {
                let document = self
                    .embedded
                    .entry(node.at)
                    .or_insert_with(|| embedded_yaml(&node).unwrap_or_default());
                holder = Some(std::mem::replace(&mut node, document.clone()));
            }

            let Step::Key(key) = step else {
                node = step.child_of(&node).cloned().unwrap_or_default();
                zone = zone.item();
                path.0.push(step.clone());
                continue;
            };

            let writing = match (node.entry(key), &holder) {
                (None, _) => Writing::Deliberate,
                (Some(value), Some(holder)) => Writing::in_text(holder.text(), key, value),
                (Some(value), None) => writing_of(self.sources, key, value),
            };
            match zone.mask_of_key(key, &node[key.as_str()], writing) {
                None => path.0.push(step.clone()),
                Some(mask) => {
                    message = message.replace(&code(key), &code(&mask));
                    advice = advice_for(&mask, writing);
                    texts.shown.insert(mask.clone());
                    texts.blamed.push(key.to_string());
                    path.0.push(Step::Masked {
                        key: key.clone(),
                        mask: mask.into(),
                    });
                }
            }
            node = node[key.as_str()].clone();
            zone = zone.child(key, &node);
        }

        if message.contains('`') {
            if !zone.shows(&node) && !node.text().is_empty() {
                texts.blamed.push(node.text().to_owned());
            }
            texts.collect(&node, zone);
            message = texts.mask_quotes(message);
        }
        if matches!(path.0.last(), Some(Step::Masked { .. })) && !message.ends_with('?') {
            message += advice;
        }
        (path, message)
    }
}

/// The likely typo behind a key that is not shown, since the user cannot see it in the report.
fn advice_for(mask: &str, writing: Writing) -> &'static str {
    if writing == Writing::Deliberate {
        ""
    } else if mask == MASK {
        "; if this is meant as text, put the whole value in quotes"
    } else {
        "; write `name: value`, with a space after the colon"
    }
}

impl Texts {
    fn collect(&mut self, node: &Node, zone: Zone) {
        if let Some(text) = node.as_str() {
            self.add(text, zone.shows(node));
        }
        for item in node.items() {
            self.collect(item, zone.item());
        }
        for (key, value) in node.entries() {
            self.add(
                key,
                zone.mask_of_key(key, value, Writing::by_value(value))
                    .is_none(),
            );
            self.collect(value, zone.child(key, value));
        }
    }

    fn add(&mut self, text: &str, is_shown: bool) {
        let set = if is_shown {
            &mut self.shown
        } else {
            &mut self.hidden
        };
        set.insert(text.to_owned());
    }

    fn mask_quotes(&self, mut message: String) -> String {
        // Whole texts go first, since one may have backticks of its own.
        for text in self
            .hidden
            .difference(&self.shown)
            .filter(|text| !text.is_empty())
        {
            message = message.replace(&code(text), &code(MASK));
        }

        let mut parts: Vec<&str> = message.split('`').collect();
        for quote in parts.iter_mut().skip(1).step_by(2) {
            if !self.shown.contains(*quote) && self.blamed.iter().any(|text| overlaps(quote, text))
            {
                *quote = MASK;
            }
        }
        parts.join("`")
    }
}

/// Whether a quote is a part of a text, or has the text in it.
fn overlaps(quote: &str, text: &str) -> bool {
    // Less than this is a shell operator or a letter that the two share by chance.
    const SHORTEST: usize = 4;

    let quote = quote.trim_end_matches("...").trim_end_matches(MASK);
    let text = printable(text);
    quote.len().min(text.len()) >= SHORTEST && (text.contains(quote) || quote.contains(&text))
}
