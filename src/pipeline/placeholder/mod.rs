//! Placeholders in text: how they are written, and how a text that has them is read.
//! [`unknown`](super::unknown) then judges the objects.

mod flux;
mod stand_ins;
mod syntax;
mod template_file;
mod unfilled;

pub use flux::{Substituted, is_disabled, substitute, substitute_noting};
pub use stand_ins::{StandIns, embedded_with_placeholders};
pub use syntax::{Form, Placeholder, find, has_placeholder, is_free_text_key, is_script_key};
pub use template_file::sign_of_template;
pub use unfilled::Unfilled;
