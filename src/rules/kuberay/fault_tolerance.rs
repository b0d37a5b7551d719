//! GCS fault tolerance.

use crate::finding::{Faults, rules};
use crate::model::kuberay::{Cluster, Gate, RayObject, Release, Target};

rules! {
    group: Kuberay;

    CONFLICT = Error "kuberay/fault-tolerance-conflict",
        "An annotation, variable or start param sets what the fault tolerance options set.",
        "Keep the Redis address, user, password and storage namespace in the fault tolerance options alone.";

    NOT_ENABLED = Error "kuberay/redis-without-fault-tolerance",
        "The head has `RAY_REDIS_ADDRESS`, but fault tolerance is off.",
        "Move the address to `gcsFaultToleranceOptions` (in a template, `gcsFaultTolerance`).";

    BACKEND = Error "kuberay/fault-tolerance-backend",
        "A field is missing or belongs to the other storage backend, or clashes with what the `rocksdb` backend adds.",
        "Use the Redis fields with Redis, and `storage` with `rocksdb`.";
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    let (head, options) = (cluster.head(), cluster.fault_tolerance());
    let annotation = object.annotation("ray.io/ft-enabled");
    for user in [
        head.params()["redis-username"].filled(),
        head.env("REDIS_USERNAME"),
    ] {
        out.forbid(
            &CONFLICT,
            user,
            "the Redis user can only be set in the fault tolerance options",
        );
    }
    if options.is_null() {
        let address = head
            .env("RAY_REDIS_ADDRESS")
            .filter(|_| !annotation.text().eq_ignore_ascii_case("true"));
        return out.forbid(
            &NOT_ENABLED,
            address,
            "`RAY_REDIS_ADDRESS` is set, but fault tolerance is off",
        );
    }
    let others = [
        annotation,
        object.annotation("ray.io/external-storage-namespace"),
        &head.params()["redis-password"],
    ];
    for other in others {
        out.forbid(
            &CONFLICT,
            other.filled(),
            "this cannot stand beside the fault tolerance options",
        );
    }
    super::reserved_env(
        &CONFLICT,
        head.container(),
        &["REDIS_PASSWORD", "RAY_REDIS_ADDRESS"],
        "beside the fault tolerance options",
        out,
    );
    let standby = &options["activePassiveHeadOptions"]["enabled"];
    if standby.is_true() {
        super::gated(Some(standby), &Gate::ACTIVE_PASSIVE_HEAD, target, out);
    }
    if options["backend"].text() == "rocksdb" {
        rocksdb(cluster, target, out);
        if standby.is_true() {
            out.add(
                &BACKEND,
                standby,
                "a passive head needs the `redis` backend",
            );
        }
    } else {
        if target.release >= Release::V1_8 {
            out.require(&BACKEND, options, "redisAddress");
        }
        out.forbid(
            &BACKEND,
            options.get("storage"),
            "`storage` is for the `rocksdb` backend",
        );
    }
}

fn rocksdb(cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    let (head, options) = (cluster.head(), cluster.fault_tolerance());
    super::gated(options.get("backend"), &Gate::EMBEDDED_STORAGE, target, out);
    let redis_fields = [
        options["redisAddress"].filled(),
        options["externalStorageNamespace"].filled(),
        options.get("redisUsername"),
        options.get("redisPassword"),
    ];
    for field in redis_fields {
        out.forbid(
            &BACKEND,
            field,
            "the `rocksdb` backend takes no Redis settings",
        );
    }
    let storage = &options["storage"];
    if !storage["claimName"].is_empty() {
        for field in [
            storage.get("size"),
            storage.get("storageClassName"),
            storage["accessModes"].filled(),
        ] {
            out.forbid(&BACKEND, field, "this cannot stand beside `claimName`");
        }
    }
    super::reserved_env(
        &BACKEND,
        head.container(),
        &["RAY_gcs_storage", "RAY_gcs_storage_path"],
        "with the `rocksdb` backend",
        out,
    );
    super::reserved_mount(
        &BACKEND,
        head.container(),
        ("gcs-storage", "/data/gcs"),
        out,
    );
    out.forbid(
        &BACKEND,
        head.pod()["volumes"].find("name", "gcs-storage"),
        "KubeRay adds its own volume `gcs-storage`",
    );
}
