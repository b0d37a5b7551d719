//! The KRM function: a ResourceList in, a ResourceList out. A thin shell round the pipeline.

mod in_place;
pub mod kustomize;
mod splice;

use std::io::{self, Write};

use crate::config::settings::Settings;
use crate::finding::{Fault, Faults, Finding, Findings};
use crate::output;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::pipeline::{self, Handled};
use crate::rules::input as rules;
use crate::yaml::{Document, Layout, Node, Object, Origin, to_json, to_yaml};
use splice::{Piece, Style};

/// The largest input whose trees are kept from the first pass. Past this, reading twice is cheaper than the memory.
const KEEPS_TREES_UP_TO: usize = 1 << 20;

/// The function's answer.
pub struct Response {
    /// The findings, which are in `results` too.
    pub findings: Findings,
    /// Whether the run failed, so that the items are unchanged.
    pub failed: bool,
    /// Whether the host prints `results` itself.
    pub host_shows_results: bool,
    input: Input,
    envelope: Node,
    style: Style,
    pieces: Vec<Piece>,
    /// The input may hold items that could not be read, so it goes back as it came.
    is_echo: bool,
}

/// Judges each template by what its host has done to it.
pub trait Inspector: Sync {
    /// What is wrong with a template and its outputs.
    fn inspect(&self, template: &Node, outputs: &[Node]) -> Vec<Finding>;
}

/// Runs the function. `settings` may hold a platform's config; the list brings the repository's.
pub fn run(bytes: Vec<u8>, settings: Settings) -> Response {
    run_inspected(bytes, settings, |_| None)
}

/// Runs the function, with an inspector for the list's items.
pub fn run_inspected(
    bytes: Vec<u8>,
    mut settings: Settings,
    inspector_for: impl FnOnce(&Input) -> Option<Box<dyn Inspector>>,
) -> Response {
    let mut source = Source::new("", Provenance::Host, bytes);
    let (list, items) = match read(&mut source) {
        Ok(read) => read,
        Err(faults) => return Response::refusal(source, faults),
    };
    let style = Style::of(&source.text, &list, &items);
    let envelope = list
        .parsed
        .root
        .filter(|key, _| matches!(key, "apiVersion" | "kind" | "functionConfig" | "results"));
    let input = Input {
        sources: vec![source],
        items,
        faults: Vec::new(),
    };
    let host_shows_results = input
        .items
        .iter()
        .any(|item| !item.marks().package.is_empty());

    let config = envelope["functionConfig"]
        .filled()
        .map(|config| pipeline::read_config(&input.sources, &Item::of_tree(config.clone())));
    let (pieces, findings) = match config.transpose() {
        Ok(config) => {
            settings.repository = config;
            let files = in_place::Files::new(&input.items);
            let inspector = inspector_for(&input);
            let mut outcome = pipeline::run(&input, &settings, |item, handled| {
                let inspected = match (&inspector, &handled) {
                    (Some(inspector), Handled::Expanded { root, outputs, .. }) => {
                        inspector.inspect(root, outputs)
                    }
                    _ => Vec::new(),
                };
                (piece(item, handled, &input, &files, style), inspected)
            });

            let (pieces, inspected): (Vec<Piece>, Vec<Vec<Finding>>) =
                outcome.results.into_iter().unzip();
            outcome
                .findings
                .merge(kustomize::distinct(inspected.into_iter().flatten()));
            (pieces, outcome.findings)
        }
        Err(findings) => (Vec::new(), findings),
    };
    let failed = findings.reach(settings.threshold());
    let pieces = if failed {
        input.items.iter().map(|_| Piece::Original).collect()
    } else {
        pieces
    };
    Response {
        findings,
        failed,
        host_shows_results,
        input,
        envelope,
        style,
        pieces,
        is_echo: false,
    }
}

fn read(source: &mut Source) -> Result<(Object, Vec<Item>), Vec<Fault>> {
    let stream = source
        .read(0, source.text.len() <= KEEPS_TREES_UP_TO)
        .map_err(|fault| vec![fault])?;
    source.remember(stream.aliases);
    let (mut documents, mut out) = (stream.documents, Faults::default());
    let problem = match &documents[..] {
        [] => "the input is empty",
        [Document { object, items }] => {
            let root = &object.parsed.root;
            rules::report(&object.parsed.problems, &mut out);
            match (root["apiVersion"].text(), root["kind"].text()) {
                ("config.kubernetes.io/v1" | "config.kubernetes.io/v1beta1", "ResourceList") => {
                    match root.entry("items") {
                        None => "the ResourceList has no `items`",
                        Some(field) if items.is_none() && !field.is_null() => {
                            "`items` is not a list"
                        }
                        Some(_) if items.iter().flatten().any(|item| item.is_list()) => {
                            "an item is a `List`; give its items one by one"
                        }
                        Some(_) => "",
                    }
                }
                (_, "ResourceList") => {
                    "a ResourceList has the version `config.kubernetes.io/v1` or `v1beta1`"
                }
                _ => "the input is not a ResourceList",
            }
        }
        _ => "the input has several documents instead of one ResourceList",
    };
    if !problem.is_empty() {
        out.add_at(&rules::RESOURCE_LIST, Origin::new(0, 0), problem);
    }
    match documents.pop().filter(|_| !out.has_mandatory()) {
        Some(Document { object, items }) => Ok((object, items.unwrap_or_default())),
        None => Err(out.take()),
    }
}

fn piece(
    item: &Item,
    handled: Handled<'_>,
    input: &Input,
    files: &in_place::Files<'_>,
    style: Style,
) -> Piece {
    let as_local = |root: &Node| in_place::as_local_config(item, root, &input.sources, style);
    match handled {
        Handled::Kept => Piece::Original,
        Handled::Superseded => Piece::New {
            keeps_original: false,
            text: String::new(),
        },
        Handled::Local(root) => as_local(root).map_or(Piece::Original, |text| Piece::New {
            keeps_original: false,
            text,
        }),
        // kustomize drops the template, so that a later patch of it fails instead of doing nothing.
        Handled::Expanded { root, outputs, .. } if item.marks().is_from_kustomize => {
            let mut text = String::new();
            outputs.into_iter().for_each(|output| {
                style.append(&mut text, &kustomize::with_history(output, root), None)
            });
            text.shrink_to_fit();
            Piece::New {
                keeps_original: false,
                text,
            }
        }
        Handled::Expanded {
            root,
            outputs,
            earlier,
        } => {
            let edited = as_local(root);
            let (keeps_original, mut text) = (edited.is_none(), edited.unwrap_or_default());
            let (comment, placement) = (
                in_place::comment(item),
                files.placement(item, &earlier, &input.sources),
            );
            outputs.into_iter().for_each(|output| {
                style.append(&mut text, &placement.place(output), comment.as_deref())
            });
            text.shrink_to_fit();
            Piece::New {
                keeps_original,
                text,
            }
        }
    }
}

impl Response {
    fn refusal(mut source: Source, faults: Vec<Fault>) -> Response {
        let is_echo = source.text.contains("ResourceList") && source.text.contains("items");
        // The lines of the list are all that there is to point at.
        (source.name, source.provenance) = ("<stdin>".to_owned(), Provenance::File);
        let input = Input {
            sources: vec![source],
            ..Input::default()
        };
        let envelope = [
            ("apiVersion", "config.kubernetes.io/v1"),
            ("kind", "ResourceList"),
        ]
        .map(|(key, text)| (key, Node::built_in(text)));
        Response {
            findings: pipeline::findings_of(&input.sources, faults),
            failed: true,
            host_shows_results: false,
            input,
            envelope: Node::map(Origin::BUILT_IN, envelope),
            style: Style::default(),
            pieces: Vec::new(),
            is_echo,
        }
    }

    /// Writes the ResourceList. Items come last, because nothing may follow a last line without its break.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        if self.is_echo {
            return out.write_all(self.input.sources[0].text.as_bytes());
        }
        let mut envelope = self.envelope.clone();
        let results = envelope["results"]
            .items()
            .iter()
            .chain(output::results(&self.findings).items())
            .cloned()
            .collect::<Vec<_>>();
        envelope.set(
            "results",
            Node::list(Origin::BUILT_IN, results).unless_empty(),
        );
        let (head, tail) = match self.style.envelope {
            Layout::Flow => (
                format!(
                    "{},\"items\":",
                    to_json(&envelope).strip_suffix('}').unwrap_or_default()
                ),
                "}\n",
            ),
            _ => (self.style.with_line_ends(to_yaml(&envelope)) + "items:", ""),
        };
        out.write_all(head.as_bytes())?;
        splice::write_items(out, &self.input, &self.pieces, self.style)?;
        out.write_all(tail.as_bytes())
    }
}
