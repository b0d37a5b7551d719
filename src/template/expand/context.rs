//! The other items that a template can refer to.

use crate::model::kubernetes::Objects;
use crate::template::Library;

#[derive(Clone, Debug, Default)]
pub struct Context {
    pub profiles: Library,
    /// For the hash of a job that has both `filesFrom` and `rerunOnChange`.
    pub config_maps: Library,
    /// The resource claims, their templates and the device classes.
    pub others: Objects,
}
