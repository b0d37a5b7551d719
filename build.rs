//! Turns the Kubernetes types that KubeRay embeds into the static tables of `src/model/kubernetes/types.rs`.
//! Fields, types and required lists come from k8s-openapi; what it lacks is listed here.

use std::path::Path;

use k8s_openapi::api::{core::v1 as core, networking::v1 as networking};
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use serde_json::Value;

/// Lists whose entries must differ in these keys. Strategic merge uses the first.
const LIST_KEYS: &[(&str, &[&str])] = &[
    ("PodSpec.containers", &["name"]),
    ("PodSpec.initContainers", &["name"]),
    ("PodSpec.ephemeralContainers", &["name"]),
    ("PodSpec.hostAliases", &["ip"]),
    ("PodSpec.imagePullSecrets", &["name"]),
    ("PodSpec.resourceClaims", &["name"]),
    ("PodSpec.schedulingGates", &["name"]),
    (
        "PodSpec.topologySpreadConstraints",
        &["topologyKey", "whenUnsatisfiable"],
    ),
    ("PodSpec.volumes", &["name"]),
    ("Container.env", &["name"]),
    ("Container.ports", &["containerPort", "protocol"]),
    ("Container.volumeDevices", &["devicePath"]),
    ("Container.volumeMounts", &["mountPath"]),
    ("ResourceRequirements.claims", &["name"]),
    ("ContainerRestartRuleOnExitCodes.values", &[]),
    ("VolumeMount.bindMountOptions", &[]),
    ("PodSpec.evictionResponders", &["name"]),
    ("ServiceSpec.ports", &["port", "protocol"]),
    ("ServiceStatus.conditions", &["type"]),
];

/// What KubeRay's CRDs say of a field beyond Kubernetes' OpenAPI document, as builder calls.
const EXTRAS: &[(&str, &str)] = &[
    ("ContainerPort.protocol", ".default(Default::Str(\"TCP\"))"),
    ("ServicePort.protocol", ".default(Default::Str(\"TCP\"))"),
    ("LocalObjectReference.name", ".default(Default::Str(\"\"))"),
    ("PortStatus.error", ".required()"),
    ("EnvVarSource.fileKeyRef", ".since(Release::V1_5)"),
    ("Container.restartPolicyRules", ".since(Release::V1_5)"),
    ("PodSpec.hostnameOverride", ".since(Release::V1_5)"),
    ("VolumeProjection.podCertificate", ".since(Release::V1_5)"),
    (
        "PodCertificateProjection.userAnnotations",
        ".since(Release::V1_6)",
    ),
    ("PodSpec.schedulingGroup", ".since(Release::V1_7)"),
    ("PodSpec.evictionResponders", ".since(Release::V1_8)"),
    ("VolumeMount.bindMountOptions", ".since(Release::V1_8)"),
    ("HTTPGetAction.protocol", ".since(Release::V1_8)"),
    ("GRPCAction.mode", ".since(Release::V1_8)"),
    ("EmptyDirVolumeSource.mode", ".since(Release::V1_8)"),
    ("ConfigMapVolumeSource.defaultUser", ".since(Release::V1_8)"),
    (
        "DownwardAPIVolumeSource.defaultUser",
        ".since(Release::V1_8)",
    ),
    ("ProjectedVolumeSource.defaultUser", ".since(Release::V1_8)"),
    ("SecretVolumeSource.defaultUser", ".since(Release::V1_8)"),
    ("ClusterTrustBundleProjection.user", ".since(Release::V1_8)"),
    ("DownwardAPIVolumeFile.user", ".since(Release::V1_8)"),
    ("KeyToPath.user", ".since(Release::V1_8)"),
    ("PodCertificateProjection.user", ".since(Release::V1_8)"),
    (
        "ServiceAccountTokenProjection.user",
        ".since(Release::V1_8)",
    ),
];

/// k8s-openapi lists these as required, but the CRDs default them or leave them optional.
const OPTIONAL: &[&str] = &[
    "LocalObjectReference.name",
    "ConfigMapEnvSource.name",
    "ConfigMapKeySelector.name",
    "ConfigMapProjection.name",
    "ConfigMapVolumeSource.name",
    "SecretEnvSource.name",
    "SecretKeySelector.name",
    "SecretProjection.name",
];

fn main() {
    let mut generator = schemars::SchemaGenerator::default();
    generator.subschema_for::<core::PodSpec>();
    generator.subschema_for::<core::ServiceSpec>();
    generator.subschema_for::<core::ServiceStatus>();
    generator.subschema_for::<networking::IngressTLS>();
    generator.subschema_for::<networking::NetworkPolicyIngressRule>();
    generator.subschema_for::<networking::NetworkPolicyEgressRule>();
    generator.subschema_for::<meta::ObjectMeta>();

    let mut code = String::new();
    for (reference, schema) in generator.definitions() {
        if let Some(properties) = schema["properties"].as_object() {
            let name = short_name(reference);
            let fields = |wanted: fn(&str) -> bool| -> String {
                properties
                    .keys()
                    .filter(|key| wanted(key))
                    .map(|key| field(name, key, schema))
                    .collect()
            };
            let parts = match name {
                "PodSpec" => format!("&[{}], REMOVED_POD_FIELDS", fields(|_| true)),
                "Volume" => format!("&[{}], VOLUME_SOURCES", fields(|key| key == "name")),
                _ => format!("&[{}]", fields(|_| true)),
            };
            code += &format!(
                "/// Kubernetes' `{name}`.\npub static {}: Object = Object::new({name:?}, &[{parts}]);\n",
                static_name(name)
            );
            if name == "Volume" {
                code += &format!(
                    "/// The kinds of volume.\npub static VOLUME_SOURCES: &[Field] = &[{}];\n",
                    fields(|key| key != "name")
                );
            }
        }
    }
    let out_dir = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(Path::new(&out_dir).join("kubernetes.rs"), code).expect("writing to OUT_DIR");
    println!("cargo::rerun-if-changed=build.rs");
}

fn field(owner: &str, key: &str, schema: &Value) -> String {
    let id = format!("{}.{key}", owner.replace("EphemeralContainer", "Container"));
    let property = &schema["properties"][key];
    let kind = match LIST_KEYS.iter().find(|(list, _)| *list == id) {
        Some((_, keys)) => format!(
            "Type::KeyedList(&{}, &{keys:?})",
            type_of(&property["items"])
        ),
        None if id == "Condition.status" => r#"Type::Enum(&["True", "False", "Unknown"])"#.into(),
        None => type_of(property),
    };
    let is_listed = schema["required"]
        .as_array()
        .is_some_and(|keys| keys.iter().any(|name| name == key));
    let required = if is_listed && !OPTIONAL.contains(&id.as_str()) {
        ".required()"
    } else {
        ""
    };
    let extra = EXTRAS
        .iter()
        .find(|(name, _)| *name == id)
        .map_or("", |(_, calls)| calls);
    format!("    field({key:?}, {kind}){required}{extra},\n")
}

fn type_of(schema: &Value) -> String {
    let reference = schema["$ref"]
        .as_str()
        .or(schema["allOf"][0]["$ref"].as_str());
    if let Some(reference) = reference {
        return match short_name(reference) {
            name @ ("Quantity" | "IntOrString") => format!("Type::{name}"),
            "Time" => "Type::String".into(),
            "FieldsV1" => "Type::Any".into(),
            // Below an object's root, CRDs allow only a few metadata fields.
            "ObjectMeta" => "Type::Object(&EMBEDDED_META)".into(),
            name => format!("Type::Object(&{})", static_name(name)),
        };
    }
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("string"), _) => "Type::String".into(),
        (Some("boolean"), _) => "Type::Bool".into(),
        (Some("integer"), Some("int64")) => "Type::Int64".into(),
        (Some("integer"), _) => "Type::Int32".into(),
        (Some("array"), _) => format!("Type::List(&{})", type_of(&schema["items"])),
        (Some("object"), _) => format!("Type::Map(&{})", type_of(&schema["additionalProperties"])),
        _ => panic!("no table type for {schema}"),
    }
}

fn short_name(reference: &str) -> &str {
    reference.rsplit('.').next().unwrap_or(reference)
}

/// `HTTPGetAction` becomes `HTTP_GET_ACTION`.
fn static_name(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut out = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = index > 0
            && letter.is_uppercase()
            && (letters[index - 1].is_lowercase()
                || letters
                    .get(index + 1)
                    .is_some_and(|next| next.is_lowercase()));
        if starts_word {
            out.push('_');
        }
        out.push(letter.to_ascii_uppercase());
    }
    out
}
