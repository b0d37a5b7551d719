//! Reads the ResourceList that a host sends.

use super::style::Style;
use crate::finding::{Fault, Faults};
use crate::pipeline::input::{Input, Item, KeptTrees, Source};
use crate::rules::input::{self as rules, RESOURCE_LIST};
use crate::yaml::{Document, Node, Origin};

pub const KIND: &str = "ResourceList";
pub const API_VERSION: &str = "config.kubernetes.io/v1";
const OLDER_API_VERSION: &str = "config.kubernetes.io/v1beta1";

/// The fields beside `items` that go back to the host.
const ENVELOPE_FIELDS: [&str; 4] = ["apiVersion", "kind", "functionConfig", "results"];

/// The largest input whose trees are kept from the first pass. Past this, reading twice is cheaper than the memory.
const MAX_BYTES_WITH_TREES: usize = 1 << 20;

pub struct Request {
    /// The list's items, with the whole list as their one source.
    pub input: Input,
    /// The list without its items.
    pub envelope: Node,
    pub style: Style,
}

/// An input that is no valid ResourceList.
pub struct Unreadable {
    pub source: Source,
    pub faults: Vec<Fault>,
}

impl Request {
    pub fn read(mut source: Source) -> Result<Request, Box<Unreadable>> {
        let list = match read_list(&mut source) {
            Ok(list) => list,
            Err(faults) => return Err(Box::new(Unreadable { source, faults })),
        };
        let items = list.items.unwrap_or_default();

        Ok(Request {
            envelope: list
                .object
                .parsed
                .root
                .filter(|key, _| ENVELOPE_FIELDS.contains(&key)),
            style: Style::of(&source.text, &list.object, &items),
            input: Input {
                sources: vec![source],
                items,
                faults: Vec::new(),
            },
        })
    }
}

fn read_list(source: &mut Source) -> Result<Document<Item>, Vec<Fault>> {
    let kept_trees = if source.text.len() <= MAX_BYTES_WITH_TREES {
        KeptTrees::Checked
    } else {
        KeptTrees::None
    };
    let mut stream = source.skim(0, kept_trees).map_err(|fault| vec![fault])?;
    source.keep_aliases(stream.aliases);

    let Some(list) = stream.documents.pop() else {
        return Err(vec![refusal("the input is empty")]);
    };
    if !stream.documents.is_empty() {
        return Err(vec![refusal(
            "the input has several documents instead of one ResourceList",
        )]);
    }

    let mut out = Faults::default();
    rules::report(&list.object.parsed.flaws, &mut out);
    let mut faults = out.take();
    if let Err(fault) = check_list(&list) {
        faults.push(fault);
    }

    if faults.iter().any(|fault| fault.rule.is_mandatory()) {
        return Err(faults);
    }
    Ok(list)
}

fn check_list(list: &Document<Item>) -> Result<(), Fault> {
    const GIVE_ITEMS: &str = "List the objects under `items`. For none, write `items: []`.";

    let root = &list.object.parsed.root;
    if root["kind"].text() != KIND {
        return Err(refusal("the input is not a ResourceList"));
    }
    if !matches!(root["apiVersion"].text(), API_VERSION | OLDER_API_VERSION) {
        return Err(refusal_with_help(
            "a ResourceList has the version `config.kubernetes.io/v1` or `v1beta1`",
            "Write `apiVersion: config.kubernetes.io/v1`.",
        ));
    }

    let Some(field) = root.entry("items") else {
        return Err(refusal_with_help(
            "the ResourceList has no `items`",
            GIVE_ITEMS,
        ));
    };
    if list.items.is_none() && !field.is_null() {
        return Err(refusal_with_help("`items` is not a list", GIVE_ITEMS));
    }
    if list.items.iter().flatten().any(Item::is_list) {
        return Err(refusal_with_help(
            "an item is a `List`; give its items one by one",
            "Move the objects out of the `List`, so that each is an item or a document of its own.",
        ));
    }
    Ok(())
}

/// A fault in the list as a whole.
fn refusal(message: &str) -> Fault {
    Fault::new(&RESOURCE_LIST, Origin::new(0, 0), message)
}

fn refusal_with_help(message: &str, help: &'static str) -> Fault {
    Fault {
        help: Some(help),
        ..refusal(message)
    }
}
