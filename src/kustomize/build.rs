//! Runs kustomize on the private copy.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};

use super::plugin::{self, Order};
use super::{Graph, component, places, wiring};
use crate::finding::{Finding, Findings, Severity, code};
use crate::input::rules::{CONFIG, KUSTOMIZE, MISSED_PATCH};
use crate::input::{Provenance, Source};
use crate::settings::Settings;
use crate::yaml::{Node, Origin, to_yaml};
use crate::{config, files};

/// The result of a build.
pub struct Built {
    /// The objects, unless kustomize failed.
    pub output: Option<Source>,
    /// The findings, placed in the user's files.
    pub findings: Findings,
    /// Whether they fail the run, under the kustomization's own config.
    pub failed: bool,
}

/// Builds a kustomization. The profiles in `lent_files` are visible to its templates.
pub fn build(graph: &Graph, settings: &Settings, lent_files: Vec<(String, String)>) -> Result<Built> {
    let (mut settings, mut findings) = (settings.clone(), graph.findings.clone());
    if settings.repository.is_none() {
        adopt_config(graph, &mut settings, &mut findings);
    }
    if findings.reach(Severity::Error) {
        return Ok(Built { output: None, findings, failed: true });
    }
    let order = Order { settings, aims: graph.aims.clone(), lent_files };
    let mut built = attempt(graph, &order, false)?;
    let has_missed = built.findings.shown.iter().any(|finding| finding.rule == MISSED_PATCH.id);
    // Patching what an inner rayform has emitted is the one thing that needs it to run where it is wired.
    if !graph.configs.is_empty() && (has_missed || built.output.is_none()) {
        built = Some(attempt(graph, &order, true)?).filter(|wired| wired.output.is_some()).unwrap_or(built);
    }
    built.findings.merge(findings);
    built.failed = built.findings.reach(order.settings.threshold());
    Ok(built)
}

fn attempt(graph: &Graph, order: &Order, keeps_wiring: bool) -> Result<Built> {
    let private =
        tempfile::Builder::new().prefix("rayform-").tempdir().context("cannot create a temporary directory")?;
    let directory = private.path().canonicalize()?;
    prepare(graph, order, keeps_wiring, &directory)
        .context("cannot copy the kustomization to a temporary directory")?;
    let run = kustomize(&directory)?;

    let log = fs::read_to_string(directory.join(plugin::FINDINGS_FILE)).unwrap_or_default();
    let runs = log
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<Vec<Findings>, _>>()
        .context("cannot read the plugin's findings")?;
    let is_plugin_silent = runs.is_empty();
    let mut findings = places::in_users_files(graph, runs);
    let name = files::relative_name(&graph.root);
    let is_built = run.status.success() && !is_plugin_silent;
    if !is_built && !findings.reach(Severity::Error) {
        let file = super::file_in(&graph.root).map_or(name.clone(), |file| files::relative_name(&file));
        let message =
            format!("kustomize failed ({}): {}", run.status, places::explain_failure(&run.stderr, &directory));
        findings.shown.push(Finding::about_file(&KUSTOMIZE, &file, message));
    }
    let output = is_built.then(|| Source::new(name, Provenance::Built, &run.stdout));
    Ok(Built { output, failed: !is_built, findings })
}

/// Takes the config with which the kustomization wires rayform. Empty ones say nothing.
fn adopt_config(graph: &Graph, settings: &mut Settings, findings: &mut Findings) {
    let mut stated = graph.configs.iter().filter(|(config, _)| *config != Default::default());
    let Some((first, first_file)) = stated.next() else { return };
    settings.repository = Some(first.clone());
    for (_, file) in stated.filter(|(config, _)| config != first) {
        let message = format!(
            "this config differs from {} in the same build; make them equal, or choose one with `--config`",
            code(first_file)
        );
        findings.shown.push(Finding::about_file(&CONFIG, file, message));
    }
}

/// Where the copy holds the real root directory.
pub(super) const COPY: &str = "copy";

fn in_copy(real: &Path) -> PathBuf {
    Path::new(COPY).join(real.strip_prefix("/").unwrap_or(real))
}

fn prepare(graph: &Graph, order: &Order, keeps_wiring: bool, directory: &Path) -> Result<()> {
    let write = |path: &Path, bytes: &[u8]| {
        let path = directory.join(path);
        fs::create_dir_all(path.parent().unwrap_or(directory)).and_then(|()| fs::write(path, bytes))
    };
    for (path, bytes) in &graph.files {
        write(&in_copy(path), bytes)?;
    }
    for (path, plugins) in graph.plugins.iter().filter(|(_, plugins)| !plugins.is_empty()) {
        let kept = plugins.iter().filter(|plugin| keeps_wiring || plugin["kind"].text() != config::KIND);
        write(&in_copy(path), kept.map(|plugin| format!("---\n{}", to_yaml(plugin))).collect::<String>().as_bytes())?;
    }
    for (path, layer) in graph.layers.iter().filter(|(_, layer)| !layer.is_null()) {
        write(&in_copy(path).join("kustomization.yaml"), to_yaml(layer).as_bytes())?;
    }
    let (root, list) =
        (&graph.layers[&graph.root], |entry: &str| Node::list(Origin::BUILT_IN, [Node::built_in(entry)]));
    let mut metadata = root["buildMetadata"].clone();
    metadata.items_mut().push(Node::built_in("originAnnotations"));
    let outer = Node::map(
        Origin::BUILT_IN,
        [
            ("buildMetadata", metadata),
            ("configurations", list("configuration.yaml")),
            ("resources", list(&Path::new("..").join(in_copy(&graph.root)).to_string_lossy())),
            ("sortOptions", root["sortOptions"].clone()),
            ("transformers", list("rayform.yaml")),
        ],
    );
    write(Path::new("outer/kustomization.yaml"), to_yaml(&outer).as_bytes())?;
    write(Path::new("outer/configuration.yaml"), component::configuration().as_bytes())?;
    write(Path::new("outer/rayform.yaml"), to_yaml(&wiring::stub("outer")).as_bytes())?;
    write(Path::new(plugin::ORDER_FILE), &serde_json::to_vec(order)?)?;
    plugin::install(&directory.join("plugins"))?;
    // Should anything get past the scan, these are the programs that kustomize would call.
    ["docker", "git", "helm"]
        .into_iter()
        .try_for_each(|program| plugin::link_to_self(&directory.join("bin").join(program)))?;
    Ok(())
}

fn kustomize(directory: &Path) -> Result<std::process::Output> {
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let search_path =
        std::env::join_paths([directory.join("bin")].into_iter().chain(std::env::split_paths(&search_path)))?;
    let mut command = Command::new("kustomize");
    command.args(["build", "--enable-alpha-plugins"]).arg(directory.join("outer")).stdin(Stdio::null());
    command
        .env("PATH", search_path)
        .env("KUSTOMIZE_PLUGIN_HOME", directory.join("plugins"))
        .env(plugin::BUILD_VARIABLE, directory);
    command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("a kustomization needs the program `kustomize`, which is not on PATH"),
        _ => anyhow!("cannot run `kustomize`: {error}"),
    })
}
