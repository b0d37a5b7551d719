//! The phrases by which kustomize's errors are recognized, and what each means.

struct Cause {
    /// Words from kustomize's message.
    phrase: &'static str,
    meaning: &'static str,
}

/// What one of kustomize's errors means, if it is a known one.
pub fn meaning_of(error: &str) -> Option<&'static str> {
    let cause = CAUSES.iter().find(|cause| error.contains(cause.phrase))?;
    Some(cause.meaning)
}

/// The first that occurs in a message wins, so the vaguer phrases come last.
const CAUSES: &[Cause] = &[
    Cause {
        phrase: "cycle detected",
        meaning: "the kustomizations include each other in a cycle",
    },
    Cause {
        phrase: "must specify --enable-helm",
        meaning: "it has `helmCharts`, and rayform does not run helm",
    },
    Cause {
        phrase: "wrong node kind",
        meaning: "a merge patch cannot turn a number or string into a map, or back; use a JSON patch with `op: replace`",
    },
    Cause {
        phrase: "no matches for Id",
        meaning: "a merge patch names an object that does not exist when the patch runs",
    },
    Cause {
        phrase: "multiple matches for Id",
        meaning: "a merge patch matches several objects; give it a `target`",
    },
    Cause {
        phrase: "must specify a target",
        meaning: "a JSON patch has no `target`",
    },
    Cause {
        phrase: "must specify one of patch and path",
        meaning: "a patch has neither `patch` nor `path`",
    },
    Cause {
        phrase: "patch and path can't be set",
        meaning: "a patch has both `patch` and `path`",
    },
    Cause {
        phrase: "unable to parse SM or JSON patch",
        meaning: "a patch is neither a list of JSON operations nor an object with `apiVersion`, `kind` and a name",
    },
    Cause {
        phrase: "Multiple Strategic-Merge Patches",
        meaning: "a patch with a `target` holds several objects",
    },
    Cause {
        phrase: "test failed",
        meaning: "a `test` operation of a JSON patch failed",
    },
    Cause {
        phrase: "operation does not apply",
        meaning: "a JSON patch names a path that its target does not have",
    },
    Cause {
        phrase: "Unable to remove nonexistent key",
        meaning: "a JSON patch removes a field that its target does not have",
    },
    Cause {
        phrase: "nothing selected by",
        meaning: "the `source` of a replacement selects nothing",
    },
    Cause {
        phrase: "multiple matches for selector",
        meaning: "the `source` of a replacement selects several objects",
    },
    Cause {
        phrase: "is missing for replacement source",
        meaning: "the `source` of a replacement lacks its `fieldPath`",
    },
    Cause {
        phrase: "in replacement target",
        meaning: "a target of a replacement lacks one of its `fieldPaths`",
    },
    Cause {
        phrase: "is out of bounds for value",
        meaning: "the `options.index` of a replacement is past the end of the value",
    },
    Cause {
        phrase: "already registered id",
        meaning: "two objects have the same kind, namespace and name",
    },
    Cause {
        phrase: "generated duplicate resource",
        meaning: "two objects have the same kind, namespace and name",
    },
    Cause {
        phrase: "namespace transformation produces ID conflict",
        meaning: "`namespace` gives two objects the same kind, namespace and name",
    },
    Cause {
        phrase: "behavior must be merge or replace",
        meaning: "a generator has the name of another object; give it `behavior: merge` or `replace`",
    },
    Cause {
        phrase: "cannot merge or replace",
        meaning: "a generator has `behavior: merge` or `replace`, but no object of its name exists",
    },
    Cause {
        phrase: "illegally repeats the key",
        meaning: "a generator has one key twice",
    },
    Cause {
        phrase: "invalid literal source",
        meaning: "a generator's literal is not `key=value`",
    },
    Cause {
        phrase: "multiple possible referrals",
        meaning: "a reference fits several renamed objects",
    },
    Cause {
        phrase: "validator shouldn't modify",
        meaning: "a plugin under `validators` changes objects; list rayform under `transformers`",
    },
    Cause {
        phrase: "does not match a config with the following GVK",
        meaning: "an entry of `replicas` matches no workload; patch a template's `replicas` instead",
    },
    Cause {
        phrase: "expected kind != 'Component'",
        meaning: "a Component is listed under `resources`",
    },
    Cause {
        phrase: "expected kind 'Component'",
        meaning: "an entry of `components` is not a Component",
    },
    Cause {
        phrase: "conflicting fieldspecs",
        meaning: "two `configurations` disagree on `create` for one field",
    },
    Cause {
        phrase: "is not in or below",
        meaning: "a file lies outside the directory of the kustomization that names it",
    },
    Cause {
        phrase: "kustomization.yaml is empty",
        meaning: "a kustomization is empty",
    },
    Cause {
        phrase: "unknown field",
        meaning: "a kustomization or config has an unknown field",
    },
    Cause {
        phrase: "cannot unmarshal",
        meaning: "a field of a kustomization or config has the wrong type",
    },
    Cause {
        phrase: "already defined",
        meaning: "a key stands twice in one map",
    },
    Cause {
        phrase: "MalformedYAMLError",
        meaning: "a file is not valid YAML",
    },
    Cause {
        phrase: "missing metadata.name",
        meaning: "an object has no name",
    },
    Cause {
        phrase: "missing kind",
        meaning: "an object has no kind",
    },
    Cause {
        phrase: "missing Resource metadata",
        meaning: "a file holds something other than Kubernetes objects",
    },
    Cause {
        phrase: "no such file or directory",
        meaning: "a file that a kustomization names does not exist",
    },
    Cause {
        phrase: "yaml: ",
        meaning: "a file or patch is not valid YAML",
    },
];
