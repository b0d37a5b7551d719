//! The `auth` field: KubeRay's token authentication, or none at all.

use crate::finding::Faults;
use crate::model::kuberay::Cluster;
use crate::model::kuberay::auth::{self, DISABLED, MODE_VARIABLE};
use crate::rules::runtime::auth::AUTH as RUNTIME_AUTH;
use crate::rules::template::AUTH;
use crate::template::resolve::Resolved;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Token,
    NoAuth,
}

impl Choice {
    fn of(field: &Node) -> Option<Choice> {
        match field.text() {
            "token" => Some(Choice::Token),
            "none" => Some(Choice::NoAuth),
            _ => None,
        }
    }

    /// The value of `authOptions.mode` and of Ray's variable that agrees with the choice.
    fn mode(self) -> &'static str {
        match self {
            Choice::Token => "token",
            Choice::NoAuth => DISABLED,
        }
    }
}

/// The cluster's `authOptions`, or null.
pub fn options(resolved: &Resolved<'_>) -> Node {
    let field = &resolved.cluster["auth"];
    if Choice::of(field) != Some(Choice::Token) {
        return Node::NULL;
    }
    Node::map(field.at, [("mode", field.derive(Choice::Token.mode()))])
}

/// A group's variables by name. Under `auth: none`, they gain the one that turns authentication off.
pub fn with_variable_in_map(variables: &Node, resolved: &Resolved<'_>) -> Node {
    let field = &resolved.cluster["auth"];
    let mut variables = variables.clone();

    if Choice::of(field) == Some(Choice::NoAuth) && !variables.has(MODE_VARIABLE) {
        variables.set(MODE_VARIABLE, field.derive(DISABLED));
    }
    variables
}

/// The same for the list of variables of the autoscaler or a submitter. Null stands for an empty list.
pub fn with_variable_in_list(variables: &Node, resolved: &Resolved<'_>) -> Node {
    let field = &resolved.cluster["auth"];
    let mut variables = variables.clone();

    if Choice::of(field) == Some(Choice::NoAuth) && variables.find("name", MODE_VARIABLE).is_none()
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
    if let Some(field) = resolved.cluster.get("auth") {
        refuse_contradictions(field, cluster, out);
    } else if !out.is_misspelt(resolved.spec(), "auth") {
        require_a_choice(cluster, out);
    }
}

fn refuse_contradictions(field: &Node, cluster: Cluster<'_>, out: &mut Faults) {
    let Some(choice) = Choice::of(field) else {
        return;
    };
    let message = || format!("this contradicts `auth: {}`", field.text());

    let mode = &cluster.spec["authOptions"]["mode"];
    if mode.as_str().unwrap_or(DISABLED) != choice.mode() {
        let help = "Let `auth` alone set the mode: remove what the `kuberay` patch does to it, or change `auth`.";
        // A patch that removes the mode leaves only `auth` to point at.
        out.add_with_help(&AUTH, mode.or(field), message(), help);
    }

    for group in cluster.groups() {
        if let Some(variable) = group.env(MODE_VARIABLE)
            && !variable["value"].text().eq_ignore_ascii_case(choice.mode())
        {
            let help = "Remove the variable, since `auth` takes care of it, or change `auth`.";
            out.add_with_help(&AUTH, variable, message(), help);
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
        // The runtime rule can be waived, and its advice is for hand-written objects.
        out.with_help(AUTH.fix, |out| {
            out.warn(&RUNTIME_AUTH, undecided.field, undecided.unsure_message());
        });
    } else {
        let message = format!(
            "Ray {} needs a choice: add `auth: token` or `auth: none`",
            undecided.ray
        );
        out.add(&AUTH, undecided.field, message);
    }
}
