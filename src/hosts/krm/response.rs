//! Writes the ResourceList that goes back to the host.

use std::io::{self, Write};

use super::request::{self, Request, Unreadable};
use super::splice::{self, Piece};
use super::style::Style;
use crate::finding::Findings;
use crate::pipeline::input::{Input, Provenance};
use crate::yaml::{Layout, Node, Origin, to_json, to_yaml};
use crate::{output, pipeline};

/// The function's answer.
pub struct Response {
    /// They are in the list's `results` too.
    pub findings: Findings,
    /// Whether the run failed, so that the items are unchanged.
    pub failed: bool,
    request: Request,
    body: Body,
}

enum Body {
    /// A list with one piece for each item of the request.
    Items(Vec<Piece>),
    /// The input as it came, since it may hold items that could not be read.
    Echo,
}

impl Response {
    pub(super) fn success(request: Request, findings: Findings, pieces: Vec<Piece>) -> Response {
        Response {
            findings,
            failed: false,
            request,
            body: Body::Items(pieces),
        }
    }

    pub(super) fn failure(request: Request, findings: Findings) -> Response {
        let pieces = request
            .input
            .items
            .iter()
            .map(|_| Piece::Original)
            .collect();
        Response {
            findings,
            failed: true,
            request,
            body: Body::Items(pieces),
        }
    }

    pub(super) fn to_unreadable(unreadable: Unreadable) -> Response {
        let Unreadable { mut source, faults } = unreadable;
        let may_hold_items = source.text.contains(request::KIND) && source.text.contains("items");

        // The lines of the list are all that there is to point at.
        source.name = "<stdin>".to_owned();
        source.provenance = Provenance::File;
        let input = Input {
            sources: vec![source],
            ..Input::default()
        };

        let fields = [
            ("apiVersion", Node::built_in(request::API_VERSION)),
            ("kind", Node::built_in(request::KIND)),
        ];
        Response {
            findings: pipeline::findings_of(&input.sources, faults),
            failed: true,
            request: Request {
                input,
                envelope: Node::map(Origin::BUILT_IN, fields),
                style: Style::default(),
            },
            body: if may_hold_items {
                Body::Echo
            } else {
                Body::Items(Vec::new())
            },
        }
    }

    /// Whether the host prints `results` itself. kpt does, and only kpt names packages.
    pub fn host_shows_results(&self) -> bool {
        self.request
            .input
            .items
            .iter()
            .any(|item| !item.marks().package.is_empty())
    }

    /// Writes the ResourceList. Items come last, because nothing may follow a last line without its break.
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Request { input, style, .. } = &self.request;
        let Body::Items(pieces) = &self.body else {
            return out.write_all(input.sources[0].text.as_bytes());
        };
        let envelope = self.envelope_with_results();

        if style.envelope == Layout::Flow {
            let json = to_json(&envelope);
            let unclosed = json.strip_suffix('}').unwrap_or_default();
            write!(out, "{unclosed},\"items\":")?;
            splice::write_items(out, input, pieces, *style)?;
            out.write_all(b"}\n")
        } else {
            write!(out, "{}items:", style.with_line_ends(to_yaml(&envelope)))?;
            splice::write_items(out, input, pieces, *style)
        }
    }

    /// The results of earlier functions stay, and ours follow them.
    fn envelope_with_results(&self) -> Node {
        let mut envelope = self.request.envelope.clone();

        let mut results = envelope["results"].items().to_vec();
        results.extend_from_slice(output::results(&self.findings).items());
        envelope.set(
            "results",
            Node::list(Origin::BUILT_IN, results).unless_empty(),
        );
        envelope
    }
}
