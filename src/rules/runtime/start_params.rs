//! `rayStartParams`, which KubeRay pastes into a shell command without quoting.

use std::collections::BTreeMap;

use crate::finding::{Faults, closest, code, rules};
use crate::kuberay::Group;
use crate::shell;
use crate::yaml::Node;

rules! {
    SHELL = Error "runtime/start-param-shell",
        "A start param has characters that the shell splits on, runs or strips.",
        "Put single quotes inside the YAML string, as in `resources: \"'{\\\"TPU\\\": 4}'\"`. A template quotes for you.";
    VALUE = Error "runtime/start-param",
        "`ray start` refuses a start param's name or value.",
        "Spell the flag as `ray start --help` does, without leading dashes. Counts, bytes and ports are whole numbers without a unit.";
    UNKNOWN = Warning "runtime/unknown-start-param",
        "A start param is not a flag of `ray start` in Ray 2.52 to 2.58, which stops at an unknown flag.",
        "Check the flag against your Ray version, and waive this rule if it has it.";
    FROM_VARIABLE = Warning "runtime/start-command-variable",
        "The start command is run from `KUBERAY_GEN_RAY_START_CMD` without `eval`, so quoted params keep their quotes and split.",
        "Run it as `eval \"$KUBERAY_GEN_RAY_START_CMD\"`.";
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Text,
    Integer,
    Number,
    Json,
    Nothing,
    Boolean,
}

const FLAGS: &[(Takes, &[&str])] = &[
    (
        Takes::Integer,
        &[
            "num-cpus",
            "num-gpus",
            "memory",
            "object-store-memory",
            "port",
            "object-manager-port",
            "node-manager-port",
            "min-worker-port",
            "max-worker-port",
            "ray-client-server-port",
            "dashboard-port",
            "dashboard-agent-listen-port",
            "dashboard-agent-grpc-port",
            "runtime-env-agent-port",
            "metrics-export-port",
            "system-reserved-memory",
        ],
    ),
    (
        Takes::Nothing,
        &[
            "block",
            "head",
            "no-redirect-output",
            "enable-object-reconstruction",
            "no-monitor",
            "ray-debugger-external",
            "disable-usage-stats",
            "enable-resource-isolation",
            "verbose",
        ],
    ),
    (
        Takes::Text,
        &[
            "dashboard-host",
            "node-ip-address",
            "address",
            "node-name",
            "redis-username",
            "redis-password",
            "redis-shard-ports",
            "worker-port-list",
            "plasma-directory",
            "object-spilling-directory",
            "autoscaling-config",
            "temp-dir",
            "tracing-startup-hook",
            "labels",
            "labels-file",
            "cgroup-path",
            "proxy-server-url",
            "log-style",
        ],
    ),
    (Takes::Json, &["resources", "system-config"]),
    (Takes::Boolean, &["include-dashboard", "include-log-monitor", "log-color"]),
    (Takes::Number, &["system-reserved-cpu"]),
];

pub fn check(group: Group<'_>, out: &mut Faults) {
    // KubeRay overwrites `block`.
    for (flag, value) in group.params().fields().filter(|(flag, value)| *flag != "block" && value.as_str().is_some()) {
        let takes = FLAGS.iter().find(|(_, flags)| flags.contains(&flag)).map(|(takes, _)| *takes);
        if takes.is_none() {
            unknown_flag(flag, value, out);
        }
        if let Some(word) = one_word(value, takes == Some(Takes::Json), out)
            && let Some(demand) = takes.and_then(|takes| unmet_demand(flag, takes, &word))
        {
            out.add(&VALUE, value, format!("`{flag}` takes {demand}"));
        }
    }
    if !group.is_head {
        for flag in ["port", "redis-shard-ports", "include-dashboard", "system-config"] {
            out.forbid(&VALUE, group.params().get(flag), "Ray takes this flag only on the head");
        }
    }
    let container = group.container();
    let command = || container["command"].items().iter().chain(container["args"].items());
    let has_quotes = || group.params().fields().any(|(_, value)| value.text().contains(['\'', '"']));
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

fn unknown_flag(flag: &str, value: &Node, out: &mut Faults) {
    let is_flag = flag.starts_with(|c: char| c.is_ascii_lowercase())
        && flag.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'));
    match closest(flag, FLAGS.iter().flat_map(|(_, flags)| flags.iter().copied())) {
        Some(guess) => {
            out.add(&VALUE, value, format!("`ray start` has no flag {}; did you mean `{guess}`?", code(flag)))
        }
        None if !is_flag => out.add(&VALUE, value, format!("{} is not a flag's name", code(flag))),
        None => out.add(&UNKNOWN, value, format!("`ray start` is not known to have the flag {}", code(flag))),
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
        _ if is_json && text.starts_with('{') && text != "{}" => "the shell strips the quotes of bare JSON",
        _ if reading.has_braces => "the shell expands its braces",
        ([_, _, ..], ..) => "it has an unquoted space",
        (words, ..) => {
            return words.first().filter(|_| !reading.expands && !text.contains("$(")).map(|word| word[1..].to_owned());
        }
    };
    out.add(&SHELL, value, format!("this value breaks the start command: {cause}"));
    None
}

fn unmet_demand(flag: &str, takes: Takes, word: &str) -> Option<&'static str> {
    let is = |expected: &str| word.eq_ignore_ascii_case(expected);
    let (is_met, demand) = match takes {
        // KubeRay turns `true` into a bare flag and drops `false`.
        Takes::Boolean => {
            (["true", "false", "1", "0", "yes", "no", "on", "off", "auto"].into_iter().any(is), "`true` or `false`")
        }
        _ if is("false") => (true, ""),
        Takes::Nothing => (is("true"), "`true` or `false`"),
        Takes::Text => (!is("true"), "a value other than `true`"),
        Takes::Integer => (word.replace('_', "").parse::<u64>().is_ok(), "a whole number without a unit"),
        Takes::Number => (word.parse::<f64>().is_ok(), "a number"),
        Takes::Json if flag == "resources" => (
            resources(word)
                .is_some_and(|resources| !["CPU", "GPU", "memory"].iter().any(|name| resources.contains_key(*name))),
            "a JSON map of numbers, without `CPU`, `GPU` and `memory`",
        ),
        Takes::Json => (serde_json::from_str::<serde_json::Map<_, _>>(word).is_ok(), "a JSON map"),
    };
    (!is_met).then_some(demand)
}

/// Reads the JSON of the `resources` flag.
pub fn resources(json: &str) -> Option<BTreeMap<String, serde_json::Number>> {
    let resources: BTreeMap<String, serde_json::Number> = serde_json::from_str(json).ok()?;
    resources.values().all(|amount| amount.as_f64() >= Some(0.0)).then_some(resources)
}
