//! The names of rayform's own API group and kinds.

pub const OWN_GROUP: &str = "rayform.dev";
pub const API_VERSION: &str = "rayform.dev/v1alpha1";

pub const TEMPLATE: &str = "RayClusterTemplate";
pub const PROFILE: &str = "RayProfile";
pub const CONFIG: &str = "RayformConfig";
pub const OWN_KINDS: [&str; 3] = [TEMPLATE, PROFILE, CONFIG];
