//! The fields of templates and profiles. Editors show these descriptions.
//!
//! | A new field for | goes into |
//! |---|---|
//! | pods, at any level | [`POD_SETTINGS`] |
//! | one group or preset, but not all of `spec` | [`GROUP_RESOURCES`], or the group's own table |
//! | the cluster as a whole | [`CLUSTER_SETTINGS`] |
//! | a job | [`JOB`] |
//!
//! `layers.rs` then says how it is layered, and `expand` emits it. Reports mask a new string
//! field until `finding/harmless.rs` allows it.

use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::types as ray;
use crate::model::kubernetes::types as kubernetes;
use crate::model::schema::{FREE_MAP, Field, Object, STRING_MAP, STRINGS, Type, field};

const AMOUNT: Type = Type::Either(&[Type::Quantity, Type::Number]);
/// One amount for both the request and the limit, or each by itself.
const SIZE: Type = Type::Either(&[
    Type::Quantity,
    Type::Number,
    Type::Object(&REQUEST_AND_LIMIT),
]);

pub static TEMPLATE: Object = Object::new(
    super::TEMPLATE,
    &[
        kubernetes::TYPE_AND_METADATA,
        &[field("spec", Type::Object(&TEMPLATE_SPEC))
            .doc("The cluster, and the jobs or Serve applications that run on it.")],
    ],
);

pub static PROFILE: Object = Object::new(
    super::PROFILE,
    &[
        kubernetes::TYPE_AND_METADATA,
        &[field("spec", Type::Object(&PROFILE_SPEC))
            .doc("Settings for the templates that extend this profile.")],
    ],
);

/// A template's `spec`, in the order in which people write it.
pub static TEMPLATE_SPEC: Object = Object::new("TemplateSpec", &[
    &[field("mode", Type::Enum(&["Cluster", "Job", "Service"]))
        .doc("`Cluster` (default): a RayCluster that the jobs select. `Job`: a cluster for each job. `Service`: a RayService.")],
    LEADING_FIELDS,
    POD_SETTINGS,
    CLUSTER_SETTINGS,
    &[
        field("gcsFaultTolerance", Type::Object(&FAULT_TOLERANCE)).doc("Keeps the head's state in Redis."),
        field("jobs", Type::Map(&Type::Object(&JOB))).doc("RayJobs by key. Each is named `<name>-<key>`; the key `default` gives `<name>`."),
        field("serve", Type::Object(&SERVE)).doc("The Serve applications of `mode: Service`."),
    ],
]);

static PROFILE_SPEC: Object = Object::new(
    "ProfileSpec",
    &[
        LEADING_FIELDS,
        POD_SETTINGS,
        CLUSTER_SETTINGS,
        &[
            field("gcsFaultTolerance", Type::Object(&SHARED_FAULT_TOLERANCE))
                .doc("Keeps the head's state in Redis."),
        ],
    ],
);

/// What a template and a profile both start with.
const LEADING_FIELDS: &[Field] = &[
    field("extends", STRINGS).doc("RayProfiles to start from. Later ones win, and this document wins over all."),
    field("odh", Type::Either(&const { [Type::Bool, Type::Object(&ODH)] }))
        .doc("The Open Data Hub conventions. They are on by default."),
    field("rayVersion", Type::String)
        .doc("Ray's version. By default it comes from the tag of the head's image; `null` leaves it out."),
];

/// The groups, and what holds for the cluster as a whole.
const CLUSTER_SETTINGS: &[Field] = &[
    field("presets", Type::Map(&const { Type::Object(&PRESET) })).doc("Named group settings, for `use`."),
    field("head", Type::Object(&HEAD)).doc("The head's settings."),
    field("workers", Type::Map(&const { Type::Object(&WORKER_GROUP) })).doc("Worker groups by name."),
    field("autoscaler", Type::Object(&AUTOSCALER))
        .doc("Ray's autoscaler: `enabled`, and KubeRay's `autoscalerOptions`."),
    field("auth", Type::Enum(&["token", "none"]))
        .doc("`token`: KubeRay creates a token that every client needs. `none`: anyone who reaches the cluster can use it. Required from Ray 2.61 on."),
    field("kueue", Type::Object(&KUEUE)).doc("Admission through Kueue."),
    field("resourceMapping", STRING_MAP).doc("Ray resource names by Kubernetes resource name, over the built-in ones."),
    field("kuberay", Type::Object(&ray::CLUSTER_SPEC)).doc("A merge patch on the RayCluster spec."),
];

/// The settings that `spec`, a preset or a group gives to pods.
pub const POD_SETTINGS: &[Field] = &[
    field("image", Type::String).doc("The Ray container's image. Every group needs one from some level."),
    field("imagePullPolicy", Type::Enum(&["Always", "IfNotPresent", "Never"])).doc("When to pull the image."),
    field("imagePullSecrets", STRINGS).doc("Names of Secrets for pulling images. Layers add up."),
    field("serviceAccountName", Type::String).doc("The pods' service account."),
    field("env", Type::Map(&const { Type::Either(&[Type::String, Type::Object(&kubernetes::ENV_VAR_SOURCE)]) }))
        .doc("Variables by name: a string, or a source such as `secretKeyRef`."),
    field("envFrom", Type::List(&const { Type::Object(&kubernetes::ENV_FROM_SOURCE) }))
        .doc("ConfigMaps and Secrets whose keys become variables. Layers add up."),
    field("volumes", Type::Map(&const { Type::Object(&VOLUME) }))
        .doc("Volumes by name: one source, and where the Ray container mounts it."),
    field("nodeSelector", STRING_MAP).doc("Labels that a node must have."),
    field("tolerations", Type::List(&const { Type::Object(&kubernetes::TOLERATION) }))
        .doc("Taints that the pods tolerate. Layers add up."),
    POD_LABELS,
    POD_ANNOTATIONS,
    field("rayStartParams", Type::Map(&Type::Either(&[Type::String, Type::Int64, Type::Bool, FREE_MAP])))
        .doc("Flags of `ray start`, over the derived ones. Values are quoted for the shell; a map becomes JSON."),
    CONTAINER_PATCH,
    POD_PATCH,
];

const POD_LABELS: Field = field("podLabels", STRING_MAP).doc("Labels on the pods.");
const POD_ANNOTATIONS: Field = field("podAnnotations", STRING_MAP).doc("Annotations on the pods.");
const CONTAINER_PATCH: Field = field("container", Type::Object(&kubernetes::CONTAINER))
    .doc("A strategic merge patch on the main container.");
const POD_PATCH: Field = field("pod", Type::Object(&kubernetes::POD_SPEC))
    .doc("A strategic merge patch on the PodSpec.");

const USE: &[Field] =
    &[field("use", STRINGS).doc("Presets to apply, in order, before the group's own settings.")];

const REPLICAS: &[Field] = &[field(
    "replicas",
    Type::Either(&const { [Type::AtLeast(0), Type::Object(&REPLICA_RANGE)] }),
)
.doc("A number of workers (default 1), or `{min, max}` for autoscaling.")];

const GROUP_RESOURCES: &[Field] = &[
    field("cpu", SIZE).doc("CPUs as request and limit, or `{request, limit}`."),
    field("memory", SIZE)
        .doc("Memory as request and limit, or `{request, limit}`. A bare number below 1024 is gigabytes."),
    field("gpu", Type::AtLeast(0)).doc("The number of `nvidia.com/gpu`."),
    field("resources", Type::Map(&SIZE))
        .doc("Other Kubernetes resources, each as request and limit, or `{request, limit}`."),
    field("rayResources", Type::Map(&Type::Number)).doc("Logical Ray resources of each pod."),
];

const fn group_patch(ty: &'static Object) -> Field {
    field("kuberay", Type::Object(ty)).doc("A merge patch on the group's KubeRay spec.")
}

static HEAD: Object = Object::new(
    "Head",
    &[
        USE,
        GROUP_RESOURCES,
        POD_SETTINGS,
        &[group_patch(&ray::HEAD_GROUP)],
    ],
);

pub static WORKER_GROUP: Object = Object::new(
    "WorkerGroup",
    &[
        USE,
        REPLICAS,
        GROUP_RESOURCES,
        POD_SETTINGS,
        &[group_patch(&ray::WORKER_GROUP)],
    ],
);

static PRESET: Object = Object::new(
    "Preset",
    &[
        REPLICAS,
        GROUP_RESOURCES,
        POD_SETTINGS,
        &[group_patch(&ray::EITHER_GROUP)],
    ],
);

static REPLICA_RANGE: Object = Object::new(
    "ReplicaRange",
    &[&[
        field("min", Type::AtLeast(0))
            .doc("The fewest replicas, and where the group starts. The default is 0."),
        field("max", Type::AtLeast(0)).doc("The most replicas. Required."),
    ]],
);

static REQUEST_AND_LIMIT: Object = Object::new(
    "RequestAndLimit",
    &[&[
        field("request", AMOUNT).doc("What the scheduler reserves."),
        field("limit", AMOUNT).doc("The most that the container may use."),
    ]],
);

static VOLUME: Object = Object::new("TemplateVolume", &[MOUNT, kubernetes::VOLUME_SOURCES]);

/// The fields of a volume that describe its mount.
pub const MOUNT: &[Field] = &[
    field("mountPath", Type::String)
        .doc("Where the Ray container mounts the volume. Without it, the pod only has the volume."),
    field("subPath", Type::String).doc("The part of the volume to mount."),
    field("subPathExpr", Type::String).doc("Like `subPath`, with `$(NAME)` filled in."),
    field("readOnly", Type::Bool).doc("Whether the mount is read-only."),
    field("recursiveReadOnly", Type::String).doc("Whether mounts below it are read-only too."),
    field("mountPropagation", Type::String).doc("How mounts propagate between host and container."),
];

static ODH: Object = Object::new(
    "Odh",
    &[&[
        field("trustedCA", Type::Bool)
            .doc("Whether to mount the trusted CA bundles. The default is true."),
        field("stopHook", Type::Bool)
            .doc("Whether to run `ray stop` before a pod ends. The default is true."),
    ]],
);

static AUTOSCALER: Object = Object::new(
    "Autoscaler",
    &[
        &[field("enabled", Type::Bool)
            .doc("By default, true when any group's `replicas` is a range.")],
        ray::AUTOSCALER_FIELDS,
    ],
);

static KUEUE: Object = Object::new(
    "Kueue",
    &[&[
        field("queue", Type::String).doc("The LocalQueue."),
        field("priorityClass", Type::String).doc("The WorkloadPriorityClass."),
        field("elastic", Type::Bool).doc("Lets Kueue admit an autoscaled cluster."),
    ]],
);

const REDIS: &[Field] = &[
    field("redisAddress", Type::String).doc("Redis as `host:port`. Required."),
    field("redisUsernameSecret", Type::Object(&SECRET_KEY))
        .doc("The Secret key with Redis' user name."),
    field("redisPasswordSecret", Type::Object(&SECRET_KEY))
        .doc("The Secret key with Redis' password."),
];

/// What a profile may set. Clusters that shared a storage namespace would share their state.
static SHARED_FAULT_TOLERANCE: Object = Object::new("SharedFaultTolerance", &[REDIS]);

static FAULT_TOLERANCE: Object = Object::new(
    "FaultTolerance",
    &[
        REDIS,
        &[field("externalStorageNamespace", Type::String)
            .doc("A fixed prefix for the cluster's keys. By default each cluster has its own.")],
    ],
);

static SECRET_KEY: Object = Object::new(
    "SecretKey",
    &[&[
        field("name", Type::String).doc("The Secret's name."),
        field("key", Type::String).doc("The key in it."),
    ]],
);

/// The fields of a job that are copied to the RayJob's spec as they are.
pub const SHARED_WITH_RAY_JOB: [&str; 4] = [
    "submissionMode",
    "ttlSecondsAfterFinished",
    "activeDeadlineSeconds",
    "backoffLimit",
];

pub static JOB: Object = Object::new(
    "Job",
    &[&[
        field("entrypoint", Type::String)
            .doc("The shell command. It runs on the cluster exactly as written. Required."),
        field("runtimeEnv", FREE_MAP).doc("Ray's runtime environment."),
        field("files", STRING_MAP)
            .doc("File contents by relative path. They become the job's working directory."),
        field("filesFrom", Type::String)
            .doc("A ConfigMap whose keys become the job's working directory."),
        field("clusterName", Type::String).doc("An existing RayCluster to run on instead."),
        field(
            "submissionMode",
            Type::Enum(&[
                SubmissionMode::K8sJob.name(),
                SubmissionMode::Http.name(),
                SubmissionMode::Sidecar.name(),
            ]),
        )
        .doc("How KubeRay submits the job. The default is `K8sJobMode`."),
        field("ttlSecondsAfterFinished", Type::Int32)
            .doc("How long the job's own cluster stays after it ends."),
        field("activeDeadlineSeconds", Type::Int32).doc("How long the job may take."),
        field("backoffLimit", Type::Int32)
            .doc("How often a failed job starts again on a new cluster."),
        field("rerunOnChange", Type::Bool).doc(
            "Adds a hash of the job's code and environment to its name, so that an edit runs once.",
        ),
        field("labels", STRING_MAP).doc("Labels on this RayJob alone."),
        field("annotations", STRING_MAP).doc("Annotations on this RayJob alone."),
        field("submitter", Type::Object(&SUBMITTER))
            .doc("Changes to the pod that submits the job."),
        field("kuberay", Type::Object(&ray::JOB_SPEC)).doc("A merge patch on the RayJob spec."),
    ]],
);

static SUBMITTER: Object = Object::new(
    "Submitter",
    &[&[POD_LABELS, POD_ANNOTATIONS, CONTAINER_PATCH, POD_PATCH]],
);

static SERVE: Object = Object::new(
    "Serve",
    &[&[
        field("config", FREE_MAP).doc("Ray Serve's config. Required."),
        field("kuberay", Type::Object(&ray::SERVICE_SPEC))
            .doc("A merge patch on the RayService spec."),
    ]],
);
