//! Objects in which some values are not known. No rule may guess at those, and none has to know.
//!
//! [`places`] finds the unknown values of an object. [`verdict`] has it checked under several
//! [`trial`] values, and keeps only the faults that they all share. [`warning`] tells the user.

mod places;
mod survey;
mod trial;
mod verdict;
mod warning;

pub use survey::Survey;
pub use verdict::{Question, Verdict};
pub use warning::{Mention, one_for_each_file, warn_once_a_file};
