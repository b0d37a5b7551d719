//! An object that is meant for the cluster, as a command gets it.

use std::borrow::Cow;

use crate::model::kubernetes::annotations;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::yaml::{Node, to_yaml};

pub enum Manifest<'a> {
    /// As it was read.
    Original(&'a Item, &'a [Source]),
    /// Emitted, or cleaned of bookkeeping.
    Tree(Node),
}

impl<'a> Manifest<'a> {
    /// An item that rayform passes on, unless it is not meant for the cluster.
    pub(super) fn of_kept(item: &'a Item, input: &'a Input) -> Option<Manifest<'a>> {
        if item.marks().is_local_config {
            return None;
        }

        // What a build leaves on its objects, such as their origins, was asked for.
        if !item.has_marks() || input.source_of(item).provenance == Provenance::Built {
            return Some(Manifest::Original(item, &input.sources));
        }

        let root = item.root(&input.sources);
        Some(Manifest::Tree(annotations::without(
            &root,
            annotations::is_bookkeeping,
        )))
    }

    pub fn tree(&self) -> Node {
        match self {
            Manifest::Original(item, sources) => item.root(sources),
            Manifest::Tree(root) => root.clone(),
        }
    }

    /// The object as a YAML document.
    pub fn document(&self) -> Cow<'_, str> {
        match self {
            Manifest::Original(item, sources) => item.document(sources),
            Manifest::Tree(root) => Cow::Owned(to_yaml(root)),
        }
    }
}
