//! What Kubernetes itself does with values: quantities, resources, name syntax and patches.

pub mod annotations;
pub mod devices;
pub mod names;
pub mod patch;
mod quantity;
pub mod resources;

pub use quantity::Quantity;
pub use resources::Resources;
