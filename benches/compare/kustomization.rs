//! A kustomization that runs rayform as its function.

use std::fs;

use crate::inputs::{self, stream, write};
use crate::process::Job;

/// Builds the kustomization.
pub const BUILD: &str = "kustomize build --enable-alpha-plugins --enable-exec wired";

/// Writes the kustomization to `wired`, and keeps in `sent.yaml` what kustomize sends to the function.
pub fn prepare() {
    fs::create_dir_all("wired").expect("creating a directory");
    write("wired/templates.yaml", stream(inputs::varied(100)));
    write(
        "wired/kustomization.yaml",
        ["resources: [templates.yaml]\ntransformers: [fn.yaml]\n".to_owned()],
    );

    set_function("path: tee, args: [../sent.yaml]");
    Job::new(BUILD).run();
    set_function("path: ../rayform");
}

fn set_function(exec: &str) {
    let annotations = format!("{{config.kubernetes.io/function: 'exec: {{{exec}}}'}}");
    let config = format!(
        "apiVersion: rayform.dev/v1alpha1\nkind: RayformConfig\n\
         metadata: {{name: rayform, annotations: {annotations}}}\n"
    );
    write("wired/fn.yaml", [config]);
}
