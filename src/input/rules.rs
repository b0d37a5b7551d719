//! The rules about input.

use crate::finding::{Faults, rules};
use crate::yaml::{Problem, ProblemKind};

rules! {
    SYNTAX = Error "input/syntax",
        "A file is not text, or not valid YAML or JSON.",
        "Correct the place that the message names. Indent with spaces, and quote text that has `: ` or starts with a symbol.";
    REPEATED_KEY = Error "input/duplicate-key",
        "A key stands twice in one map. kubectl would keep the last, and kustomize refuse the file.",
        "Remove one of the two, or put `---` between two objects.";
    AMBIGUOUS_MERGE = Warning "input/ambiguous-merge",
        "A key stands before a `<<` that has it too. kubectl takes the merged value; kustomize and rayform take the key's own.",
        "Move `<<` to the top of the map.";
    NOT_AN_OBJECT = Error "input/not-an-object",
        "A document looks like a Kubernetes object, but lacks `apiVersion` or `kind`.",
        "Add the missing field, or remove a stray `---`.";
    SKIPPED = Warning "input/skipped-document",
        "A document is not a Kubernetes object, and is left out.",
        "Move the file elsewhere, or name only the files that you mean.";
    LIMIT = Error "input/limit", "The input or output is past one of rayform's limits.", "Split the input. The limits are in docs/limits.md.";
    RESOURCE_LIST = Error "input/resource-list",
        "The function's input is not one ResourceList.",
        "Run the function from kustomize or kpt. For plain manifests, use `rayform render`.";
    GENERATOR = Error "input/template-as-config",
        "A template is the function's config, as under kustomize's `generators`. There it sees no profiles, and is lost if the function is skipped.",
        "List the template under `resources:`, and a file with `kind: RayformConfig` under `transformers:`.";
    CONFIG = Error "input/config", "A config is invalid.", "Correct the field. The fields are in docs/configuration.md.";
    UNUSED_CONFIG = Warning "input/unused-config",
        "A RayformConfig lies among the files, but only the function's config or `--config` applies.",
        "Name the file with `--config`.";
    WAIVER = Warning "input/waiver",
        "`rayform.dev/ignore` names a rule that does not exist or cannot be waived.",
        "Use ids from `rayform rules`. Policy, and errors of `input` and `template`, cannot be waived.";
    KUSTOMIZE = Error "input/kustomize",
        "A kustomization cannot be built.",
        "Follow kustomize's message. Templates are expanded last, so patch the template and not what it emits.";
    FOREIGN_CODE = Error "input/foreign-function",
        "A kustomization names another function or plugin, or a remote base that could. rayform runs no program that a repository names.",
        "Copy the remote base into the repository, or run `kustomize build` yourself and pipe it to `rayform render -`.";
    MISSED_PATCH = Error "input/missed-patch",
        "A kustomize patch is aimed at an object that does not exist yet when the patch runs.",
        "Patch the RayClusterTemplate instead; its `kuberay`, `pod` and `container` fields reach everything.";
}

/// Reports the problems that reading an object met.
pub fn report(problems: &[Problem], out: &mut Faults) {
    for problem in problems {
        let (rule, message) = match problem.kind {
            ProblemKind::RepeatedKey => (&REPEATED_KEY, "this key stands twice"),
            ProblemKind::KeyBeforeMerge => (&AMBIGUOUS_MERGE, "the `<<` below has this key too"),
            ProblemKind::BadMerge => (&SYNTAX, "`<<` takes a map or a list of maps"),
            ProblemKind::CollectionKey => {
                (&SYNTAX, "a key in this map is a map or list, as with an unfilled `{{ placeholder }}`")
            }
            ProblemKind::UnknownTag => (&SYNTAX, "YAML reads a value that starts with `!` as a tag; add quotes"),
            ProblemKind::NotFinite => (&SYNTAX, "JSON cannot hold `.inf` or `.nan`; add quotes"),
        };
        out.add_at(rule, problem.at, message);
    }
}
