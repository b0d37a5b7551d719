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
        format!(
            "Ray {} needs a token or `{MODE_VARIABLE}={DISABLED}`, and neither is stated here",
            self.ray
        )
    }
}

/// The first undecided group, with preference for one that nothing unseen could save.
pub fn undecided(cluster: Cluster<'_>) -> Option<Undecided<'_>> {
    if cluster.spec["authOptions"]["mode"].text() == "token" {
        return None;
    }
    let groups = cluster
        .groups()
        .filter_map(|group| undecided_group(cluster, group));
    groups.min_by_key(|group| group.may_have_variables_elsewhere)
}

fn undecided_group<'a>(cluster: Cluster<'a>, group: Group<'a>) -> Option<Undecided<'a>> {
    let container = group.container();
    let (ray, field) = ray_of(cluster, group)?;
    let has_token = TOKEN_VARIABLES.iter().any(|name| group.env(name).is_some());
    if ray < TOKEN_BY_DEFAULT || has_token || group.env(MODE_VARIABLE).is_some() {
        return None;
    }

    let mut words = container["command"]
        .items()
        .iter()
        .chain(container["args"].items());
    let has_script =
        words.any(|word| word.text().contains("RAY_AUTH") || word.text().contains("auth-token"));
    // Ray also reads `~/.ray/auth_token`.
    let has_token_file = container["volumeMounts"]
        .items()
        .iter()
        .any(|mount| mount["mountPath"].text().contains("/.ray"));
    let may_have_variables_elsewhere =
        !container["envFrom"].is_empty() || has_script || has_token_file;
    Some(Undecided {
        ray,
        field,
        may_have_variables_elsewhere,
    })
}

/// Whether the head runs a Ray that wants a token by default, and only its own variable turns that off.
/// KubeRay before 1.8 passes that on to neither the autoscaler nor a submitter.
pub fn is_off_by_variable(cluster: Cluster<'_>) -> bool {
    let head = cluster.head();
    let is_off = head
        .env(MODE_VARIABLE)
        .is_some_and(|variable| variable["value"].text().eq_ignore_ascii_case(DISABLED));
    is_off && ray_of(cluster, head).is_some_and(|(ray, _)| ray >= TOKEN_BY_DEFAULT)
}

/// Whether a container, or the options for one, could have been told how to authenticate.
pub fn may_be_told(container: &Node) -> bool {
    let has = |name: &str| container["env"].find("name", name).is_some();
    has(MODE_VARIABLE) || TOKEN_VARIABLES.into_iter().any(has) || !container["envFrom"].is_empty()
}

/// A group's Ray version, and the field that shows it.
fn ray_of<'a>(cluster: Cluster<'a>, group: Group<'a>) -> Option<(RayVersion, &'a Node)> {
    let image = &group.container()["image"];
    let stated = &cluster.spec["rayVersion"];
    match ImageTag::of(image.text()) {
        Some(tag) => Some((tag.ray, image)),
        None => Some((RayVersion::parse(stated.text())?, stated)),
    }
}
