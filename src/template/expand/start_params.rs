//! `rayStartParams`: the user's own over the derived ones, quoted for the shell.

use crate::finding::Faults;
use crate::model::kubernetes::devices::ExtraGpus;
use crate::model::shell;
use crate::rules::template::{START_PARAM, TYPED_FIELD};
use crate::template::resolve::{GroupSettings, Nulls};
use crate::yaml::{Node, to_json};

/// A group's params. `derived` are those that follow from its resources.
pub fn build(
    derived: Node,
    settings: &GroupSettings,
    extra_gpus: ExtraGpus,
    nulls: &mut Nulls,
    out: &mut Faults,
) -> Node {
    let mut params = derived;
    for (flag, null) in settings.removed_params.entries() {
        let was_derived = !params.remove(flag).is_null();
        nulls.note(null, was_derived);
    }

    if let Some(by_limits) = params.get("num-gpus") {
        let num_gpus = with_extra_gpus(by_limits, extra_gpus);
        params.set("num-gpus", num_gpus);
    }

    for (flag, value) in settings.values["rayStartParams"].fields() {
        if flag == "resources" {
            let message = "set Ray's custom resources with the group's `rayResources`";
            out.add(&TYPED_FIELD, value, message);
        } else {
            params.set(flag, value.derive(as_shell_word(value, out)));
        }
    }
    params
}

/// `num-gpus` for a pod that may claim or share GPUs. Without the param, Ray counts those that it sees.
fn with_extra_gpus(by_limits: &Node, extra_gpus: ExtraGpus) -> Node {
    let limited: i64 = by_limits.text().parse().unwrap_or_default();
    match extra_gpus {
        ExtraGpus::Exactly(0) => by_limits.clone(),
        ExtraGpus::Exactly(claimed) => {
            by_limits.derive(limited.saturating_add(claimed).to_string())
        }
        // Beside a limit, a share says which part of those GPUs is meant, and a claim is nearly always for a network.
        ExtraGpus::Uncounted | ExtraGpus::Perhaps if limited > 0 => by_limits.clone(),
        ExtraGpus::Uncounted | ExtraGpus::Perhaps => Node::NULL,
    }
}

/// A value as one shell word in which only Kubernetes' `$(NAME)` is filled in.
fn as_shell_word(value: &Node, out: &mut Faults) -> String {
    let text = match value.as_str() {
        Some(text) => text,
        None => &to_json(value),
    };

    let mut escaped = String::new();
    let mut rest = text;
    while let Some((before_dollar, after_dollar)) = rest.split_once('$') {
        escaped.push_str(before_dollar);
        rest = after_dollar;

        if let Some(after_escape) = rest.strip_prefix('$') {
            // `$$` is Kubernetes' escape, as in a variable's value.
            escaped.push_str("$$");
            rest = after_escape;
        } else if continues_as_reference(rest) {
            escaped.push('$');
        } else {
            if continues_as_shell_expansion(rest) {
                let message = "shell variables and commands are not expanded here; `$(NAME)` is";
                out.add(&START_PARAM, value, message);
            }
            escaped.push_str("$$");
        }
    }
    escaped.push_str(rest);

    shell::quote(&escaped)
}

/// Whether the text after a `$` starts with `(NAME)`.
fn continues_as_reference(after_dollar: &str) -> bool {
    let Some(from_name) = after_dollar.strip_prefix('(') else {
        return false;
    };

    let is_name_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    let after_name = from_name.trim_start_matches(is_name_character);
    let has_name = after_name.len() < from_name.len();
    has_name && after_name.starts_with(')')
}

/// Whether the text after a `$` makes it a shell's `$NAME`, `${NAME}` or `$(command)`.
fn continues_as_shell_expansion(after_dollar: &str) -> bool {
    after_dollar.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '{' | '('))
}
