//! Memory sizes that Kubernetes accepts and no process can live in.

use crate::finding::{Faults, rules};
use crate::model::kuberay::Group;
use crate::model::kubernetes::Quantity;

rules! {
    group: Runtime;

    TINY = Error "runtime/memory-unit",
        "A memory size is below a mebibyte: `m` means thousandths of a byte, and a bare number means bytes.",
        "Write the unit as `Mi` or `Gi`, as in `512Mi`.";

    OBJECT_STORE = Error "runtime/object-store",
        "`object-store-memory` is below Ray's minimum of 75 MiB, or does not fit in the container's memory or `/dev/shm`.",
        "Give it in bytes, well below the memory limit, or leave it out: Ray then takes 30%.";
}

const SMALLEST_OBJECT_STORE: i64 = 75 << 20;

pub fn check(group: Group<'_>, out: &mut Faults) {
    for container in group.pod()["containers"]
        .items()
        .iter()
        .chain(group.pod()["initContainers"].items())
    {
        let (limit, request) = (
            &container["resources"]["limits"]["memory"],
            &container["resources"]["requests"]["memory"],
        );
        for field in [
            Some(limit),
            Some(request).filter(|request| *request != limit),
        ]
        .into_iter()
        .flatten()
        {
            if let Some(size) = Quantity::of(field)
                .filter(|size| !size.is_zero() && !size.is_negative() && size.truncated() < 1 << 20)
            {
                out.add(
                    &TINY,
                    field,
                    format!("a memory size of {size} is {} bytes", size.plain()),
                );
            }
        }
    }
    let field = &group.params()["object-store-memory"];
    let Ok(bytes) = field.text().parse::<i64>() else {
        return;
    };
    let limit = Quantity::of(&group.container()["resources"]["limits"]["memory"]);
    let mount = group.container()["volumeMounts"].find("mountPath", "/dev/shm");
    let shared_memory =
        match mount.and_then(|mount| group.pod()["volumes"].find("name", mount["name"].text())) {
            _ if group.params().has("plasma-directory") => None,
            Some(volume) => Quantity::of(&volume["emptyDir"]["sizeLimit"]),
            None => Quantity::of(group.size("memory")),
        };
    let too_small = |size: Option<Quantity>| {
        size.filter(|size| size.truncated() >= 1 << 20 && *size < Quantity::whole(bytes))
    };
    if (0..SMALLEST_OBJECT_STORE).contains(&bytes) {
        out.add(
            &OBJECT_STORE,
            field,
            format!("an object store of {bytes} bytes is below Ray's minimum"),
        );
    } else if let Some(limit) = too_small(limit) {
        out.add(
            &OBJECT_STORE,
            field,
            format!("an object store of {bytes} bytes is above the memory limit of {limit}"),
        );
    } else if let Some(size) = too_small(shared_memory) {
        out.add(
            &OBJECT_STORE,
            field,
            format!("an object store of {bytes} bytes is above the {size} of `/dev/shm`"),
        );
    }
}
