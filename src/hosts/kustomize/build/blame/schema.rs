//! The schema that a kustomization gives under `openapi`. Without one, a merge patch replaces the
//! lists of Ray's kinds as a whole.

use crate::finding::Resource;
use crate::hosts::files;
use crate::hosts::kustomize::documents;
use crate::hosts::kustomize::graph::Graph;
use crate::yaml::Node;

/// The schema of one field, which is null if it has none.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    definitions: &'a Node,
    own: &'a Node,
}

/// The `definitions` of the build's schema, or null. The root's goes before that of a base.
pub fn definitions_in(graph: &Graph) -> Node {
    let root = graph.layers.get_key_value(&graph.root);
    let file = root
        .into_iter()
        .chain(&graph.layers)
        .find_map(|(directory, layer)| {
            let name = layer.kustomization["openapi"]["path"].as_str()?;
            graph.files.get(&files::normalize(&directory.join(name)))
        });

    match file {
        Some(bytes) => documents::first_in(bytes).remove("definitions"),
        None => Node::NULL,
    }
}

impl<'a> Schema<'a> {
    pub fn of(resource: &Resource, definitions: &'a Node) -> Schema<'a> {
        let is_its_kind = |kind: &Node| {
            kind["kind"].text() == resource.kind && kind["group"].text() == resource.group()
        };
        let mut schemas = definitions.fields().map(|(_, schema)| schema);
        let own = schemas.find(|schema| {
            let kinds = schema["x-kubernetes-group-version-kind"].items();
            kinds.iter().any(is_its_kind)
        });

        Schema {
            definitions,
            own: own.unwrap_or(&Node::NULL),
        }
    }

    pub fn child(self, key: &str) -> Schema<'a> {
        let schema = self.resolved();
        let own = schema["properties"][key].or(&schema["additionalProperties"]);
        Schema { own, ..self }
    }

    pub fn item(self) -> Schema<'a> {
        let own = &self.resolved()["items"];
        Schema { own, ..self }
    }

    /// The field by which the entries of a list are merged.
    pub fn merge_key(self) -> Option<&'a str> {
        let schema = self.resolved();
        if !schema["x-kubernetes-patch-strategy"]
            .text()
            .contains("merge")
        {
            return None;
        }

        let key = &schema["x-kubernetes-list-map-keys"][0];
        key.or(&schema["x-kubernetes-patch-merge-key"]).as_str()
    }

    fn resolved(self) -> &'a Node {
        match self.own["$ref"].text().strip_prefix("#/definitions/") {
            Some(name) => &self.definitions[name],
            None => self.own,
        }
    }
}
