//! All that is kept of an object to compare it with those of a target's other builds.

use crate::finding::Resource;
use crate::hosts::load::Manifest;
use crate::model::kuberay;
use crate::pipeline;
use crate::pipeline::input::Item;
use crate::rules::claims::NameClaim;
use crate::yaml::Node;

pub struct Holder {
    /// The object as it was written: a template for its outputs.
    pub resource: Resource,
    /// The index of its text.
    pub source: usize,
    /// An object with nothing but the `metadata`, for its waivers.
    pub outline: Node,
    pub claims: Vec<NameClaim>,
}

impl Holder {
    /// `None` for an object that can clash with no Ray object.
    pub fn of(item: &Item, manifest: &Manifest<'_>, namespace: &str) -> Option<Holder> {
        let Resource {
            name,
            namespace: own_namespace,
            ..
        } = &item.resource;
        if pipeline::has_placeholder(name) || pipeline::has_placeholder(own_namespace) {
            return None;
        }

        let mut holder = Holder {
            resource: item.resource.clone(),
            source: item.at.source(),
            outline: Node::NULL,
            claims: Vec::new(),
        };
        match manifest {
            Manifest::Original(_, sources) if manifest.group() != kuberay::GROUP => {
                holder
                    .claims
                    .push(pipeline::foreign_claim(item, sources, namespace)?);
            }
            _ if item.is_checked() => {
                let root = manifest.tree();
                holder.claims = NameClaim::all_of(&root, namespace);
                holder.outline = root.filter(|key, _| key == "metadata");
            }
            _ => return None,
        }
        Some(holder)
    }
}
