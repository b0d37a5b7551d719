//! Whether a cluster says how its Ray authenticates. From 2.61 on, Ray wants a token by default.

use super::{Cluster, Group, ImageTag, RayVersion};
use crate::yaml::Node;

/// The variable that selects Ray's authentication.
pub const MODE_VARIABLE: &str = "RAY_AUTH_MODE";
/// The value of that variable, and of `authOptions.mode`, for no authentication.
pub const DISABLED: &str = "disabled";

const TOKEN_BY_DEFAULT: RayVersion = RayVersion(2, 61, 0);
const TOKEN_VARIABLES: [&str; 2] = ["RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"];

/// A group whose Ray wants a token, and is neither given one nor told to do without.
pub struct Undecided<'a> {
    /// The Ray version.
    pub ray: RayVersion,
    /// The field that shows the version.
    pub field: &'a Node,
    /// Whether a ConfigMap, a Secret, a mount or a script could still settle it.
    pub may_have_variables_elsewhere: bool,
}

impl Undecided<'_> {
    /// What to say when the answer may lie where rayform cannot look.
    pub fn unsure_message(&self) -> String {
        format!("Ray {} needs a token or `{MODE_VARIABLE}={DISABLED}`, and neither is stated here", self.ray)
    }
}

/// The first undecided group, with preference for one that nothing unseen could save.
pub fn undecided(cluster: Cluster<'_>) -> Option<Undecided<'_>> {
    if cluster.spec["authOptions"]["mode"].text() == "token" {
        return None;
    }
    let groups = cluster.groups().filter_map(|group| undecided_group(cluster, group));
    groups.min_by_key(|group| group.may_have_variables_elsewhere)
}

fn undecided_group<'a>(cluster: Cluster<'a>, group: Group<'a>) -> Option<Undecided<'a>> {
    let container = group.container();
    let (ray, field) = match ImageTag::of(container["image"].text()) {
        Some(tag) => (tag.ray, &container["image"]),
        None => (RayVersion::parse(cluster.spec["rayVersion"].text())?, &cluster.spec["rayVersion"]),
    };
    let has_token = TOKEN_VARIABLES.iter().any(|name| group.env(name).is_some());
    if ray < TOKEN_BY_DEFAULT || has_token || group.env(MODE_VARIABLE).is_some() {
        return None;
    }

    let mut words = container["command"].items().iter().chain(container["args"].items());
    let has_script = words.any(|word| word.text().contains("RAY_AUTH") || word.text().contains("auth-token"));
    // Ray also reads `~/.ray/auth_token`.
    let has_token_file =
        container["volumeMounts"].items().iter().any(|mount| mount["mountPath"].text().contains("/.ray"));
    let may_have_variables_elsewhere = !container["envFrom"].is_empty() || has_script || has_token_file;
    Some(Undecided { ray, field, may_have_variables_elsewhere })
}
