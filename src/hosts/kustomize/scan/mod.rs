//! Reads a kustomization and all that it refers to, and decides what its private copy will hold.
//!
//! This is what keeps a build safe: kustomize sees only what the scan has let through.

pub mod auto_wiring;
mod fidelity;
mod layers;
mod plugins;
mod scanner;

use std::path::Path;

use super::graph::Graph;
use crate::hosts::files::Disk;
use scanner::Scanner;

impl Graph {
    /// Reads a kustomization and all below it, and makes it run rayform last unless it wires rayform.
    pub fn scan(root: &Path, disk: &Disk) -> Graph {
        let mut graph = as_written(root, disk);
        if !graph.is_wired() {
            auto_wiring::add_to(&mut graph);
        }
        graph
    }
}

/// Reads a kustomization and all below it, and adds nothing.
pub fn as_written(root: &Path, disk: &Disk) -> Graph {
    let mut scanner = Scanner::new(root, disk);
    layers::scan_layer(&mut scanner, root);
    fidelity::refuse_differences(&mut scanner);
    scanner.graph
}
