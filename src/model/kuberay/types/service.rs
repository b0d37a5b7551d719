//! The spec of a RayService.

use super::{CLUSTER_SPEC, MANAGED_BY};
use crate::model::kuberay::Release;
use crate::model::kubernetes::types as k8s;
use crate::model::schema::{DefaultValue, Object, Type, field};

pub static SERVICE_SPEC: Object = Object::new(
    "RayServiceSpec",
    &[&[
        field("rayClusterConfig", Type::Object(&CLUSTER_SPEC)).required(),
        field("serveConfigV2", Type::String),
        field("serveService", Type::Object(&k8s::SERVICE)),
        field("excludeHeadPodFromServeSvc", Type::Bool),
        field("upgradeStrategy", Type::Object(&SERVICE_UPGRADE)),
        field("deploymentUnhealthySecondThreshold", Type::Int32),
        field("serviceUnhealthySecondThreshold", Type::Int32),
        field("rayClusterDeletionDelaySeconds", Type::AtLeast(0)).since(Release::V1_5),
        MANAGED_BY.since(Release::V1_6),
        field("suspend", Type::Bool).since(Release::V1_7),
    ]],
);

static SERVICE_UPGRADE: Object = Object::new(
    "RayServiceUpgradeStrategy",
    &[&[
        field("type", Type::String),
        field("clusterUpgradeOptions", Type::Object(&UPGRADE_OPTIONS)).since(Release::V1_5),
    ]],
);

static UPGRADE_OPTIONS: Object = Object::new(
    "ClusterUpgradeOptions",
    &[&[
        field("gatewayClassName", Type::String).required_until(Release::V1_7),
        field("gatewayRef", Type::Object(&GATEWAY_REFERENCE)).since(Release::V1_8),
        field("intervalSeconds", Type::Int32).required(),
        field("stepSizePercent", Type::Int32).required(),
        field("maxSurgePercent", Type::Int32).default(DefaultValue::Int(100)),
    ]],
);

static GATEWAY_REFERENCE: Object = Object::new(
    "GatewayRef",
    &[&[
        field("name", Type::String).required(),
        field("namespace", Type::String),
        field("sectionName", Type::String),
        field("port", Type::AtLeast(1)),
    ]],
);
