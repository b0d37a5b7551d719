//! The one path that every command takes: resolve, expand, check. It does no I/O.

mod context;
pub mod input;
mod locate;
mod mask;
mod ownership;
mod selection;
mod snippet;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use context::{context, target};
pub use mask::Masker;
pub use ownership::{GENERATED, file_stem, mark_of, seal_of, stems_of};
pub use snippet::positions;

use crate::config;
use crate::config::settings::{Config, Settings};
use crate::finding::{Fault, Faults, Findings, Removal, RuleGroup, code, did_you_mean, printable};
use crate::limits;
use crate::model::kubernetes::annotations;
use crate::parallel;
use crate::rules;
use crate::rules::catalogue;
use crate::rules::claims::{self, Claim};
use crate::template;
use crate::template::expand;
use crate::yaml::Node;
use input::{Input, Item, Provenance, Source};
use locate::{Raised, locate};
use ownership::Ownership;

/// What became of an item.
pub enum Handled<'a> {
    /// It stays as it is.
    Kept,
    /// It is an earlier output of a template among the items, which replaces it.
    Superseded,
    /// It is a profile or config, which is not meant for the cluster.
    Local(&'a Node),
    /// It is a template.
    Expanded {
        /// The template.
        root: &'a Node,
        /// What it stands for.
        outputs: Vec<Node>,
        /// Its earlier outputs among the items.
        earlier: Vec<&'a Item>,
    },
}

/// The result of a run.
pub struct Outcome<T> {
    /// What the caller made of each item.
    pub results: Vec<T>,
    /// The findings.
    pub findings: Findings,
}

/// Expands and checks all items. `finish` turns each into what the caller keeps, so that the
/// trees of the outputs never exist all at once.
pub fn run<T: Send>(
    input: &Input,
    settings: &Settings,
    finish: impl Fn(&Item, Handled<'_>) -> T + Sync + Send,
) -> Outcome<T> {
    let context = context(input, settings);
    let run = Run {
        input,
        settings,
        context: &context,
        checking: rules::Context {
            target: target(input, settings),
            policies: settings.policies().collect(),
            others: &context.others,
        },
        ownership: Ownership::new(input),
        emitted: AtomicUsize::new(0),
    };
    let indices: Vec<usize> = (0..input.items.len()).collect();
    let (mut reports, results): (Vec<Report>, Vec<T>) =
        parallel::map(&indices, |index| run.item(*index, &finish))
            .into_iter()
            .unzip();

    let removals: Vec<Removal> = reports
        .iter_mut()
        .flat_map(|report| report.removals.drain(..))
        .collect();
    let mut raised: Vec<Raised> = input
        .faults
        .iter()
        .filter_map(|fault| weigh(fault.clone(), None, &[], settings))
        .collect();
    if run.emitted.into_inner() > limits::OUTPUT_BYTES {
        // Which templates were cut short depends on timing, so nothing else is said.
        let message = format!(
            "the output would be larger than {}",
            limits::describe(limits::OUTPUT_BYTES)
        );
        let first = input
            .items
            .iter()
            .position(|item| is_own(item, template::TEMPLATE))
            .unwrap_or_default();
        let fault = Fault::new(&rules::input::LIMIT, input.items[first].at, message);
        raised.extend(weigh(fault, Some(first), &[], settings));
    } else {
        raised.extend(clashes(input, &reports, settings));
        raised.extend(reports.into_iter().flat_map(|report| report.raised));
    }

    let mut findings = locate(&input.sources, &input.items, raised);
    // A run that fails changes nothing.
    if !findings.reach(settings.threshold()) {
        findings.removals = removals;
    }
    Outcome { results, findings }
}

/// Reads an item as a config.
pub fn read_config(sources: &[Source], item: &Item) -> Result<Config, Findings> {
    let mut out = Faults::default();
    let root = item.read(sources, &mut out);
    let config = match is_own(item, template::TEMPLATE) {
        true => {
            out.add(
                &rules::input::GENERATOR,
                &root["kind"],
                "a RayClusterTemplate cannot be a generator or a function's config",
            );
            Config::default()
        }
        false => config::read(&root, &mut out),
    };
    if !out.has_mandatory() {
        return Ok(config);
    }
    let raised = out
        .take()
        .into_iter()
        .filter_map(|fault| weigh(fault, Some(0), &[], &Settings::default()))
        .collect();
    Err(locate(sources, std::slice::from_ref(item), raised))
}

/// Places faults that belong to no item.
pub fn findings_of(sources: &[Source], faults: Vec<Fault>) -> Findings {
    locate(
        sources,
        &[],
        faults
            .into_iter()
            .filter_map(|fault| weigh(fault, None, &[], &Settings::default()))
            .collect(),
    )
}

fn is_own(item: &Item, kind: &str) -> bool {
    item.resource.kind == kind && item.resource.api_version == template::API_VERSION
}

#[derive(Default)]
struct Report {
    raised: Vec<Raised>,
    claims: Vec<Claim>,
    waivers: Vec<String>,
    removals: Vec<Removal>,
}

struct Run<'a> {
    input: &'a Input,
    settings: &'a Settings,
    context: &'a expand::Context,
    checking: rules::Context<'a>,
    ownership: Ownership<'a>,
    emitted: AtomicUsize,
}

impl Run<'_> {
    fn item<T>(&self, index: usize, finish: &impl Fn(&Item, Handled<'_>) -> T) -> (Report, T) {
        let (item, mut report, mut out) = (
            &self.input.items[index],
            Report::default(),
            Faults::default(),
        );
        if self.ownership.is_superseded(index) {
            return (report, finish(item, Handled::Superseded));
        }
        let is_built = self.input.sources[item.at.source()].provenance == Provenance::Built;
        let root = if item.is_checked() || item.is_two_objects {
            item.read(&self.input.sources, &mut out)
        } else {
            Node::NULL
        };
        report.waivers = waivers(&root, &mut out);
        ownership::warn_of_orphan(item, &mut out);

        let mut handled = Handled::Kept;
        if root.is_null() || !item.is_checked() {
            // A backslash can spell any key.
            let may_have_items = || {
                ["items", "\\"]
                    .iter()
                    .any(|word| context::may_contain(self.input, item, word))
            };
            if self.settings.has_policy() && may_have_items() {
                rules::refuse_hidden_objects(&item.root(&self.input.sources), &mut out);
            }
            let namespace = if item.resource.namespace.is_empty() {
                &self.settings.namespace
            } else {
                item.resource.namespace.as_str()
            };
            report.claims.extend(
                Claim::of_foreign(&item.resource, namespace, item.at)
                    .filter(|_| !item.marks().is_local_config),
            );
        } else if !item.is_for_rayform() {
            if !is_built {
                rules::check(&root, root.weight(), &self.checking, &mut out);
            }
            report.claims = Claim::all_of(&root, &self.settings.namespace);
        } else if is_own(item, template::TEMPLATE) {
            let outputs = self.template(index, &root, &mut report, &mut out);
            let earlier = self.ownership.earlier_outputs(index);
            if self.input.sources[item.at.source()].provenance == Provenance::Host {
                selection::refuse_hidden(item, &outputs, &earlier, &self.input.items, &mut out);
                report.removals = ownership::removals(item, &outputs, &earlier);
            }
            handled = Handled::Expanded {
                root: &root,
                outputs,
                earlier,
            };
        } else {
            self.check_local(item, &root, &mut out);
            handled = Handled::Local(&root);
        }
        let faults = out.take().into_iter().filter(|_| !is_built);
        report.raised.extend(
            faults.filter_map(|fault| weigh(fault, Some(index), &report.waivers, self.settings)),
        );
        (report, finish(item, handled))
    }

    fn template(
        &self,
        index: usize,
        root: &Node,
        report: &mut Report,
        out: &mut Faults,
    ) -> Vec<Node> {
        if self.emitted.load(Ordering::Relaxed) > limits::OUTPUT_BYTES {
            return Vec::new();
        }
        let outputs = expand::expand(root, self.context, out);
        let is_incomplete = out.has_mandatory();
        report.raised.extend(
            out.take()
                .into_iter()
                .filter_map(|fault| weigh(fault, Some(index), &report.waivers, self.settings)),
        );
        for output in &outputs {
            let weight = output.weight();
            if self.emitted.fetch_add(weight, Ordering::Relaxed) + weight > limits::OUTPUT_BYTES {
                return Vec::new();
            }
            rules::check(output, weight, &self.checking, out);
            let waivers = [waivers(output, out), report.waivers.clone()].concat();
            // In an incomplete output, a fault on nothing that the user wrote only follows from the gap.
            let faults = out
                .take()
                .into_iter()
                .filter(|fault| !(is_incomplete && fault.at.is_built_in()));
            report.raised.extend(
                faults.filter_map(|fault| weigh(fault, Some(index), &waivers, self.settings)),
            );
            report
                .claims
                .extend(Claim::all_of(output, &self.settings.namespace));
        }
        if is_incomplete { Vec::new() } else { outputs }
    }

    fn check_local(&self, item: &Item, root: &Node, out: &mut Faults) {
        if is_own(item, template::PROFILE) {
            template::check_shape(root, &template::types::PROFILE, out);
        } else if is_own(item, config::KIND) {
            let config = config::read(root, out);
            let is_in_force =
                config == Config::default() || self.settings.configs().any(|used| *used == config);
            let is_loose = self.input.sources[item.at.source()].provenance != Provenance::Host
                && self.input.items.len() > 1;
            if is_loose && !is_in_force {
                out.add(
                    &rules::input::UNUSED_CONFIG,
                    &root["kind"],
                    "this config is not the one in force",
                );
            }
        } else {
            template::check_unknown(root, out);
        }
    }
}

fn waivers(root: &Node, out: &mut Faults) -> Vec<String> {
    let field = &root["metadata"]["annotations"][annotations::IGNORE];
    let names = field
        .text()
        .split(|c: char| c == ',' || c.is_whitespace())
        .filter(|name| !name.is_empty());
    let check = |name: &str| {
        match catalogue::all().find(|rule| rule.is_named_by(name)) {
            None => out.add(
                &rules::input::WAIVER,
                field,
                format!(
                    "unknown rule {}{}",
                    code(name),
                    did_you_mean(name, catalogue::names())
                ),
            ),
            Some(rule)
                if rule.group == RuleGroup::Policy || (rule.is_mandatory() && rule.id == name) =>
            {
                out.add(
                    &rules::input::WAIVER,
                    field,
                    format!("{} cannot be waived", code(name)),
                );
            }
            Some(_) => {}
        }
        name.to_owned()
    };
    names.map(check).collect()
}

fn weigh(
    fault: Fault,
    subject: Option<usize>,
    waivers: &[String],
    settings: &Settings,
) -> Option<Raised> {
    let severity = settings.severity(
        fault.rule,
        fault.severity,
        waivers.iter().any(|name| fault.rule.is_named_by(name)),
    )?;
    Some(Raised {
        fault,
        severity,
        subject,
    })
}

fn clashes(input: &Input, reports: &[Report], settings: &Settings) -> Vec<Raised> {
    let source = |index: usize| input.items[index].at.source();
    let describe = |index: usize| match &input.sources[source(index)] {
        from if from.provenance == Provenance::Host => input.items[index].resource.to_string(),
        from => format!(
            "{} in {}",
            input.items[index].resource,
            printable(&from.name)
        ),
    };
    let found = claims::clashes(
        reports.iter().map(|report| &report.claims[..]).enumerate(),
        describe,
    );
    // A kustomization's own clashes were found while it was built.
    let is_new = |holder: usize, other: usize| {
        source(holder) != source(other)
            || input.sources[source(holder)].provenance != Provenance::Built
    };
    let new = found
        .into_iter()
        .filter(|(holder, other, _)| is_new(*holder, *other));
    new.filter_map(|(holder, _, fault)| {
        weigh(fault, Some(holder), &reports[holder].waivers, settings)
    })
    .collect()
}
