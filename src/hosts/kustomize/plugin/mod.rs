//! rayform as a plugin in kustomize's plugin directory, installed there or lent for one build.

pub(super) mod exchange;
pub(super) mod isolation;
pub(super) mod links;
mod run;

pub use exchange::BUILD_VARIABLE;
pub use links::{KINDS, install};
pub use run::run_for_build;
