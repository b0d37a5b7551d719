//! What kustomize must be told about our kinds: where names refer to other objects, and where images are.
//!
//! Users get this as the Component in `functions/kustomize`.

pub(super) mod images;
pub(super) mod references;

use std::collections::BTreeSet;

use crate::model::kuberay::{Kind, Release};
use crate::yaml::{Node, Origin, to_yaml};

/// The file `functions/kustomize/configuration.yaml`.
pub fn configuration() -> String {
    let config = Node::map(
        Origin::BUILT_IN,
        [
            ("images", images::field_specs(&BTreeSet::new())),
            ("nameReference", references::name_reference_entries()),
        ],
    );
    format!(
        "# Generated from rayform's types by `rayform schema --kustomize`.\n{}",
        to_yaml(&config)
    )
}

/// A kind as one release of KubeRay lays it out.
struct Layout {
    kind: Kind,
    release: Release,
}

/// Every layout that a kind has had, since one Component serves all releases.
fn layouts() -> Vec<Layout> {
    let newest = Kind::ALL.map(|kind| Layout {
        kind,
        release: Release::NEWEST,
    });

    let mut layouts = Vec::from(newest);
    layouts.push(Layout {
        kind: Kind::CronJob,
        release: Release::V1_7_3,
    });
    layouts
}

fn field_spec(group: &str, kind: &str, path: &str) -> Node {
    Node::map(
        Origin::BUILT_IN,
        [
            ("group", Node::built_in(group)),
            ("kind", Node::built_in(kind)),
            ("path", Node::built_in(path)),
        ],
    )
}

/// A key as a field spec's path spells it.
fn escape_key(key: &str) -> String {
    key.replace('/', r"\/")
}
