//! The `auth` field: KubeRay's token authentication, or none at all.

use crate::finding::Faults;
use crate::model::kuberay::Cluster;
use crate::model::kuberay::auth::{self, DISABLED, MODE_VARIABLE};
use crate::rules::runtime::auth::AUTH;
use crate::rules::template as rules;
use crate::template::Resolved;
use crate::yaml::Node;

/// The `auth` field, if it has this value.
fn chosen<'a>(resolved: &'a Resolved<'_>, value: &str) -> Option<&'a Node> {
    resolved
        .cluster
        .get("auth")
        .filter(|field| field.text() == value)
}

/// The cluster's `authOptions`, or null.
pub fn options(resolved: &Resolved<'_>) -> Node {
    match chosen(resolved, "token") {
        Some(field) => Node::map(field.at, [("mode", field.clone())]),
        None => Node::NULL,
    }
}

/// A group's variables by name, with the one that turns authentication off.
pub fn with_variable(variables: &Node, resolved: &Resolved<'_>) -> Node {
    let mut variables = variables.clone();
    if let Some(field) = chosen(resolved, "none")
        && !variables.has(MODE_VARIABLE)
    {
        variables.set(MODE_VARIABLE, field.derive(DISABLED));
    }
    variables
}

/// The same for the list of variables of the autoscaler or a submitter. Null stays null.
pub fn with_listed_variable(variables: &Node, resolved: &Resolved<'_>) -> Node {
    let mut variables = variables.clone();
    if let Some(field) = chosen(resolved, "none")
        && variables.find("name", MODE_VARIABLE).is_none()
    {
        let variable = [
            ("name", field.derive(MODE_VARIABLE)),
            ("value", field.derive(DISABLED)),
        ];
        variables.items_mut().push(Node::map(field.at, variable));
    }
    variables
}

/// Checks the finished cluster, in which patches and variables have had their say too.
pub fn check(resolved: &Resolved<'_>, cluster: Cluster<'_>, out: &mut Faults) {
    match resolved.cluster.get("auth") {
        Some(field) => refuse_contradictions(field, cluster, out),
        None if out.is_misspelt(resolved.spec(), "auth") => {}
        None => require_a_choice(cluster, out),
    }
}

fn refuse_contradictions(field: &Node, cluster: Cluster<'_>, out: &mut Faults) {
    let expected = match field.text() {
        "token" => "token",
        "none" => DISABLED,
        _ => return,
    };
    let message = format!("this contradicts `auth: {}`", field.text());

    let mode = &cluster.spec["authOptions"]["mode"];
    if mode.as_str().unwrap_or(DISABLED) != expected {
        out.add(&rules::AUTH, mode.or(field), &message);
    }
    for variable in cluster
        .groups()
        .filter_map(|group| group.env(MODE_VARIABLE))
    {
        if !variable["value"].text().eq_ignore_ascii_case(expected) {
            out.add(&rules::AUTH, variable, &message);
        }
    }
}

/// KubeRay 1.8 would turn authentication off in silence, and under an older one Ray would not start.
fn require_a_choice(cluster: Cluster<'_>, out: &mut Faults) {
    if cluster.spec["authOptions"]["mode"].text() == DISABLED {
        return;
    }
    let Some(undecided) = auth::undecided(cluster) else {
        return;
    };
    if undecided.may_have_variables_elsewhere {
        out.warn(&AUTH, undecided.field, undecided.unsure_message());
    } else {
        let message = format!(
            "Ray {} needs a choice: add `auth: token` or `auth: none`",
            undecided.ray
        );
        out.add(&rules::AUTH, undecided.field, message);
    }
}
