//! How input arrives: from files, from kustomize, or as a function's ResourceList. All file access is here.

pub mod files;
pub mod krm;
pub mod kustomize;
pub mod load;
