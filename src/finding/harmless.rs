//! The lists of what is known to be harmless: fields, kinds, and forms of text.
//! Whatever is missing here is masked, so a gap costs a detail in a report and never a secret.

use crate::model::kubernetes::Quantity;

/// Whether the strings in a field of a type table name something, or choose among fixed words.
pub fn is_name_field(owner: &str, field: &str) -> bool {
    const ENDINGS: &str =
        "Class ID IP IPs Labels Mode Modes Name Names Namespace Path Policy Selector Type Version";
    const FIELDS: &str = "action add allowedImages apiGroup appProtocol audience cidr directory driver drop effect \
        entrypointResources except extends filesFrom finalizers host hostname hostnameOverride hostnames hosts image \
        imagePullSecrets ip ipFamilies iqn jobId key kind labels level localhostProfile matchLabelKeys medium \
        mismatchLabelKeys mountPropagation name nameservers namespace namespaces operator path prefix priorityClass \
        procMount protocol queue recursiveReadOnly reference request resource resourceMapping resources role schedule \
        scheme searches selector server service serviceAccount sessionAffinity stopSignal subPathExpr subdomain \
        timeZone topologyKey trafficDistribution type uid use values whenUnsatisfiable workersToDelete workingDir \
        loadBalancerSourceRanges";

    if field == "value" {
        return matches!(owner, "Toleration" | "Sysctl" | "PodDNSConfigOption");
    }
    is_among(field, FIELDS) || ENDINGS.split(' ').any(|ending| field.ends_with(ending))
}

/// Whether a kind holds nothing but names and figures, apart from its metadata.
pub fn is_plain_kind(group: &str, kind: &str) -> bool {
    match group {
        "" => is_among(
            kind,
            "LimitRange Namespace PersistentVolumeClaim ResourceQuota Service ServiceAccount",
        ),
        "kueue.x-k8s.io" => is_among(
            kind,
            "ClusterQueue Cohort LocalQueue ResourceFlavor Topology WorkloadPriorityClass",
        ),
        _ => is_among(
            group,
            "autoscaling networking.k8s.io policy rbac.authorization.k8s.io scheduling.k8s.io",
        ),
    }
}

/// Whether a key, in a map without a type table, holds environment variables.
pub fn holds_variables(key: &str) -> bool {
    is_among(
        key,
        "env envs env_vars envVars extraEnv containerEnv environment",
    )
}

/// Whether a key of a runtime environment or Serve config holds more of Ray's own settings.
pub fn is_ray_section(key: &str) -> bool {
    const SECTIONS: &str = "applications autoscaling_config deployments grpc_options http_options logging_config \
        ray_actor_options runtime_env";
    is_among(key, SECTIONS)
}

/// Whether a key of a runtime environment or Serve config holds names.
pub fn is_ray_name(key: &str) -> bool {
    const NAMES: &str = "accelerator_type encoding host import_path label_selector log_level name \
        placement_group_bundles placement_group_strategy proxy_location resources route_prefix";
    is_among(key, NAMES)
}

/// Whether a start param, an annotation or a foreign object's field is known to hold a name.
pub fn is_plain_setting(key: &str) -> bool {
    const SETTINGS: &str = "apiVersion kind image failOn featureGates kuberayVersion \
        block dashboard-host disable-usage-stats include-dashboard node-ip-address resources temp-dir \
        rayform.dev/ignore rayform.dev/template config.kubernetes.io/local-config";
    const DOMAINS: &str = "argocd.argoproj.io kueue.x-k8s.io ray.io";

    is_among(key, SETTINGS)
        || key
            .split_once('/')
            .is_some_and(|(domain, _)| is_among(domain, DOMAINS))
}

/// Whether a key is named like a count, a size, a port or a switch, as `num_cpus` and `targetPort` are.
pub fn names_a_figure(key: &str) -> bool {
    const FIRST_WORDS: &str = "enable initial max min num target";
    const LAST_WORDS: &str = "capacity count cpu cpus enabled factor gpu gpus memory percentage port quota replicas s \
        seconds size storage timeout weight";

    let ends_word = |c: char| !c.is_ascii_lowercase();
    let first = key.split(ends_word).next().unwrap_or_default();
    let last = key[key.rfind(ends_word).unwrap_or(0)..].trim_start_matches(['-', '_', '.', '/']);
    is_among(first, FIRST_WORDS) || is_among(&last.to_lowercase(), LAST_WORDS)
}

/// Whether text is a number, a quantity or a switch.
pub fn is_figure(text: &str) -> bool {
    is_among(text, "auto false true") || Quantity::parse(text).is_some()
}

/// Whether the text of a harmless field is free of a URL's credentials and of other fields.
pub fn is_plain_text(text: &str) -> bool {
    // A schedule starts with `@`, and an image's digest follows one.
    let has_login = text
        .match_indices('@')
        .any(|(at, _)| at > 0 && !text[at..].starts_with("@sha256:"));
    let has_query = text
        .split_once('?')
        .is_some_and(|(_, query)| query.starts_with(char::is_alphanumeric));
    // A misplaced quote makes the entries that follow part of the text. JSON has its keys in quotes.
    let has_entry = text
        .match_indices(": ")
        .any(|(at, _)| !text[..at].ends_with('"'));
    // A schedule may start with `CRON_TZ=`.
    let is_variable = text
        .split_once('=')
        .is_some_and(|(name, _)| is_variable_name(name) && !name.ends_with("TZ"));
    !has_login && !has_query && !is_variable && !has_entry && !text.contains("://")
}

/// Whether text is `host:port` and at most a scheme, with no login, path or query.
pub fn is_address(text: &str) -> bool {
    let address = text
        .split_once("://")
        .filter(|(scheme, _)| is_words(scheme))
        .map_or(text, |(_, rest)| rest);
    let Some((host, port)) = address.split_once(':') else {
        return false;
    };
    host.chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'))
        && port.parse::<u16>().is_ok()
}

/// Whether text has only the characters of a label's key.
pub fn is_name(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '/'))
}

/// Whether text reads as words, like `tolerrations`, `s3-bucket` or `src/train.py`, and not as a token.
pub fn is_words(text: &str) -> bool {
    const LONGEST_WORD: usize = 32;
    const LONGEST_WITH_DIGITS: usize = 4;
    const MOST_WITH_DIGITS: usize = 2;

    let mut with_digits = 0;
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        let has_digit = word.contains(char::is_numeric);
        with_digits += usize::from(has_digit);
        if word.len()
            > if has_digit {
                LONGEST_WITH_DIGITS
            } else {
                LONGEST_WORD
            }
        {
            return false;
        }
    }
    with_digits <= MOST_WITH_DIGITS && !text.contains([':', '=', '@', '?'])
}

/// Whether text reads as the name of an object, a key in it or a pod's field.
pub fn is_reference(text: &str) -> bool {
    // The alphabet and length of the suffix that kustomize's generators add.
    let is_hash =
        |suffix: &str| suffix.len() == 10 && suffix.chars().all(|c| "2456789bcdfghkmt".contains(c));
    match text.rsplit_once('-') {
        Some((name, suffix)) if is_hash(suffix) => is_words(name),
        _ => is_words(text),
    }
}

/// Whether text is spelt as variables are: in capitals, apart from Ray's own and those for proxies.
pub fn is_variable_name(text: &str) -> bool {
    let has_usual_case =
        !text.contains(char::is_lowercase) || text.starts_with("RAY_") || text.ends_with("_proxy");
    has_usual_case
        && text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && is_name(text)
        && is_words(text)
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
