//! `rayStartParams`, which KubeRay pastes into a shell command without quoting.

use std::collections::BTreeMap;

use crate::finding::{Faults, code, did_you_mean, listing, rules};
use crate::model::kuberay::{Group, RayObject};
use crate::model::ray::Minor;
use crate::model::ray::flags::{Flag, Takes};
use crate::model::ray::python::yes_or_no;
use crate::model::shell;
use crate::yaml::Node;

rules! {
    group: Runtime;

    SHELL = Error "runtime/start-param-shell",
        "A start param has characters that the shell splits on, runs or strips.",
        "Put single quotes inside the YAML string, as in `resources: \"'{\\\"TPU\\\": 4}'\"`. A template quotes for you.";

    VALUE = Error "runtime/start-param",
        "`ray start` refuses a start param's value, or takes the param only on the head.",
        "Write the value as `ray start --help` says. Counts, bytes and ports are whole numbers without a unit.";

    UNKNOWN = Error "runtime/unknown-start-param",
        "A start param is no flag of `ray start`, which then stops. It is a warning if the Ray version is unknown, or the param may not reach Ray.",
        "Spell the flag as `ray start --help` of your Ray version does, without leading dashes. Waive this rule if your own build has the flag.";

    FROM_VARIABLE = Warning "runtime/start-command-variable",
        "The start command is run from `KUBERAY_GEN_RAY_START_CMD` without `eval`, so quoted params keep their quotes and split.",
        "Run it as `eval \"$KUBERAY_GEN_RAY_START_CMD\"`.";
}

/// The annotation that makes KubeRay leave a container's command alone.
const OVERWRITE: &str = "ray.io/overwrite-container-cmd";

pub fn check(object: RayObject<'_>, group: Group<'_>, version: Option<Minor>, out: &mut Faults) {
    let version = Minor::of_image(&group.container()["image"]).or(version);

    // KubeRay overwrites `block`.
    for (name, value) in group
        .params()
        .fields()
        .filter(|(name, value)| *name != "block" && value.as_str().is_some())
    {
        let flag =
            Flag::named(name).filter(|flag| flag.versions.has(version.unwrap_or(Minor::NEWEST)));
        if flag.is_none() {
            unknown_flag(name, value, version, reaches_ray(object, group, value), out);
        }

        let takes = flag.map(|flag| flag.takes);
        if let Some(word) = one_word(value, takes == Some(Takes::Json), out)
            && let Some(demand) = takes.and_then(|takes| unmet_demand(name, takes, &word))
        {
            out.add(&VALUE, value, format!("`{name}` takes {demand}"));
        }
    }

    if !group.is_head {
        for flag in [
            "port",
            "redis-shard-ports",
            "include-dashboard",
            "system-config",
        ] {
            out.forbid(
                &VALUE,
                group.params().get(flag),
                "Ray takes this flag only on the head",
            );
        }
    }
    let container = group.container();
    let command = || {
        container["command"]
            .items()
            .iter()
            .chain(container["args"].items())
    };
    let has_quotes = || {
        group
            .params()
            .fields()
            .any(|(_, value)| value.text().contains(['\'', '"']))
    };
    let unquoted = command().find(|part| {
        part.text().contains("KUBERAY_GEN_RAY_START_CMD")
            && !part.text().contains("$(KUBERAY")
            && !part.text().contains("eval")
    });
    out.forbid(
        &FROM_VARIABLE,
        unquoted.filter(|_| has_quotes()),
        "quoted start params break when the command comes from a variable",
    );
}

/// Whether a param is sure to be part of the command that starts Ray.
fn reaches_ray(object: RayObject<'_>, group: Group<'_>, value: &Node) -> bool {
    // KubeRay drops a param that is `false`.
    if value.text().eq_ignore_ascii_case("false") {
        return false;
    }

    let container = group.container();
    let mentions = |text: &str| {
        container["command"]
            .items()
            .iter()
            .chain(container["args"].items())
            .any(|part| part.text().contains(text))
    };
    let is_overwritten = [
        object.annotation(OVERWRITE),
        &group.spec["template"]["metadata"]["annotations"][OVERWRITE],
    ]
    .iter()
    .any(|annotation| annotation.text().eq_ignore_ascii_case("true"));

    mentions("KUBERAY_GEN_RAY_START_CMD") || !(is_overwritten || mentions("ray start"))
}

fn unknown_flag(
    name: &str,
    value: &Node,
    version: Option<Minor>,
    reaches_ray: bool,
    out: &mut Faults,
) {
    let assumed = version.unwrap_or(Minor::NEWEST);
    let advice = match Flag::named(name) {
        Some(flag) => format!("; {}", flag.versions.explain_absence(assumed)),
        None => did_you_mean(name, Flag::names_in(assumed)),
    };

    // No version is going to spell a flag with capitals, underscores or more dashes in front.
    let could_be_flag = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name
            .chars()
            .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    let is_proven = reaches_ray && (version.is_some() || !could_be_flag);

    let mark = if version.is_none() { " (assumed)" } else { "" };
    let message = format!(
        "`ray start` of Ray {assumed}{mark} has no flag {}{advice}",
        code(name)
    );
    if is_proven {
        out.add(&UNKNOWN, value, message);
    } else {
        out.warn(&UNKNOWN, value, message);
    }
}

/// The word that Ray receives, if that is known before the pod starts.
fn one_word(value: &Node, is_json: bool, out: &mut Faults) -> Option<String> {
    let text = value.text();
    if text.chars().all(shell::is_plain) {
        return Some(text.to_owned());
    }
    let reading = shell::read(&format!("={}", text.trim_end()));
    let cause = match (&reading.words[..], reading.breaks, reading.operator) {
        (_, Some(cause), _) => cause,
        (_, _, Some(_)) => "it has an unquoted operator",
        _ if is_json && text.starts_with('{') && text != "{}" => {
            "the shell strips the quotes of bare JSON"
        }
        _ if reading.has_braces => "the shell expands its braces",
        ([_, _, ..], ..) => "it has an unquoted space",
        (words, ..) => {
            return words
                .first()
                .filter(|_| !reading.expands && !text.contains("$("))
                .map(|word| word[1..].to_owned());
        }
    };
    out.add(
        &SHELL,
        value,
        format!("this value breaks the start command: {cause}"),
    );
    None
}

fn unmet_demand(flag: &str, takes: Takes, word: &str) -> Option<String> {
    let is = |expected: &str| word.eq_ignore_ascii_case(expected);
    let (is_met, demand) = match takes {
        Takes::Boolean => (
            yes_or_no(word).is_some() || word.is_empty(),
            "`true` or `false`",
        ),
        // For the other flags, KubeRay drops `false` and turns `true` into a bare flag.
        _ if is("false") => return None,
        Takes::Choice(words) if words.iter().copied().any(is) => return None,
        Takes::Choice(words) => return Some(format!("one of {}", listing(words.iter().copied()))),
        Takes::Nothing => (is("true"), "`true` or `false`"),
        Takes::Text => (!is("true"), "a value other than `true`"),
        Takes::Integer => (
            word.replace('_', "").parse::<u64>().is_ok(),
            "a whole number without a unit",
        ),
        Takes::Number => (word.parse::<f64>().is_ok(), "a number"),
        Takes::Json if flag == "resources" => (
            resources(word).is_some_and(|resources| {
                !["CPU", "GPU", "memory"]
                    .iter()
                    .any(|name| resources.contains_key(*name))
            }),
            "a JSON map of numbers, without `CPU`, `GPU` and `memory`",
        ),
        Takes::Json => (
            serde_json::from_str::<serde_json::Map<_, _>>(word).is_ok(),
            "a JSON map",
        ),
    };
    (!is_met).then(|| demand.to_owned())
}

/// Reads the JSON of the `resources` flag.
pub fn resources(json: &str) -> Option<BTreeMap<String, serde_json::Number>> {
    let resources: BTreeMap<String, serde_json::Number> = serde_json::from_str(json).ok()?;
    resources
        .values()
        .all(|amount| amount.as_f64() >= Some(0.0))
        .then_some(resources)
}
