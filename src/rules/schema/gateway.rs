//! The CRD's own rules on the gateway of an incremental upgrade.

use super::types::INVALID;
use crate::finding::{Faults, rules};
use crate::model::kuberay::Release;
use crate::model::kubernetes::names::Syntax;
use crate::rules::Subject;
use crate::rules::fields::check_strict_syntax;

rules! {
    group: Schema;

    GATEWAY = Error "schema/gateway",
        "An incremental upgrade does not name exactly one gateway, or names it wrongly.",
        "Give either `gatewayClassName` or a `gatewayRef` with valid names.";
}

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let options = &subject.object.spec()["upgradeStrategy"]["clusterUpgradeOptions"];
    if subject.target.release < Release::V1_8 || !options.is_map() {
        return;
    }

    let has_class = !options["gatewayClassName"].is_empty();
    if has_class == options.has("gatewayRef") {
        let message = "this needs exactly one of `gatewayClassName` and `gatewayRef`";
        out.add(&GATEWAY, options, message);
    }

    let reference = &options["gatewayRef"];
    check_strict_syntax(&GATEWAY, &reference["name"], Syntax::DnsSubdomain, out);
    check_strict_syntax(
        &GATEWAY,
        &reference["sectionName"],
        Syntax::DnsSubdomain,
        out,
    );
    check_strict_syntax(&GATEWAY, &reference["namespace"], Syntax::DnsLabel, out);
    out.range(&INVALID, &reference["port"], 1..=u16::MAX.into());
}
