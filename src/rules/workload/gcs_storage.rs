//! The volume claim that KubeRay creates for a GCS with embedded storage.

use super::volume_claims;
use crate::finding::Faults;
use crate::rules::Subject;

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    if let Some(cluster) = subject.object.owned_cluster()
        && let Some(storage) = cluster.fault_tolerance().get("storage")
    {
        volume_claims::check_storage(storage, &storage["size"], out);
    }
}
