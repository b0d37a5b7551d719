//! How the systems around rayform behave. Nothing here reports a finding.

pub mod kuberay;
pub mod kubernetes;
pub mod ray;
pub mod schema;
pub mod shell;
