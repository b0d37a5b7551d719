//! The RayformConfig: what to check against, and how much each finding weighs. It never changes the output.
//!
//! A field is described in `types.rs`, read in `reader.rs`, and takes effect in `settings.rs`.

mod fleet;
mod reader;
pub mod settings;
mod types;

pub use fleet::{Fleet, FleetTarget};
pub use reader::{read, read_fleet};
pub use types::{KIND, RAYFORM_CONFIG};
