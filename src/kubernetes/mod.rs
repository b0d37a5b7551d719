//! What Kubernetes itself does with values: quantities, name syntax and patches.

pub mod annotations;
pub mod names;
pub mod patch;
mod quantity;

pub use quantity::Quantity;
