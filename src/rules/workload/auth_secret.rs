//! The Secret with a cluster's token, which KubeRay makes the source of a variable in each pod.

use super::env::ENV;
use crate::finding::Faults;
use crate::model::kubernetes::names::Syntax;
use crate::rules::Subject;

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let Some(cluster) = subject.object.owned_cluster() else {
        return;
    };

    let options = &cluster.spec["authOptions"];
    if options["mode"].text() == "token" {
        out.with_help("Give the name of the Secret that holds the token.", |out| {
            out.syntax(&ENV, &options["secretName"], Syntax::DnsSubdomain);
        });
    }
}
