//! What happens to one item: a template is expanded, a Ray object is checked, and the rest is kept.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::input::{Input, Item, Provenance};
use super::ownership::{self, Ownership};
use super::waivers::Waivers;
use super::weigh::{WeighedFault, weigh};
use super::{configs, context};
use crate::config::settings::Settings;
use crate::finding::{Fault, Faults, Removal};
use crate::model::kuberay::{RayObject, Target};
use crate::model::kubernetes::namespace;
use crate::rules::claims::NameClaim;
use crate::template::{self, expand};
use crate::yaml::Node;
use crate::{limits, rules};

/// What became of an item.
pub enum Handled<'a> {
    /// It stays as it is.
    Kept,
    /// It is only context, or an earlier output of a template among the items, which replaces it.
    Dropped,
    /// It is a profile or config, which is not meant for the cluster.
    Local(&'a Node),
    /// It is a template.
    Expanded {
        root: &'a Node,
        /// The objects that it stands for. There are none if a fault left them incomplete.
        outputs: Vec<Node>,
        /// Its earlier outputs among the items.
        earlier: Vec<&'a Item>,
    },
}

/// What the later steps need to know of an item, once its trees are gone.
pub struct Report {
    /// The item's place in the input.
    index: usize,
    pub waivers: Waivers,
    pub faults: Vec<WeighedFault>,
    /// The names that the item or its outputs take.
    pub claims: Vec<NameClaim>,
    pub removals: Vec<Removal>,
    /// How many of KubeRay's objects were checked for it. A template counts as one at least.
    pub ray_objects: usize,
}

impl Report {
    fn new(index: usize, waivers: Waivers) -> Report {
        Report {
            index,
            waivers,
            faults: Vec::new(),
            claims: Vec::new(),
            removals: Vec::new(),
            ray_objects: 0,
        }
    }

    /// Adds faults under the item's own waivers.
    fn add_faults(&mut self, faults: Vec<Fault>, settings: &Settings) {
        self.faults
            .extend(weigh(faults, Some(self.index), &self.waivers, settings));
    }
}

/// Handles the items of one run. All threads share it.
pub struct Handler<'a> {
    input: &'a Input,
    settings: &'a Settings,
    expansion: &'a expand::Context,
    checking: rules::Context<'a>,
    ownership: Ownership<'a>,
    /// The size of all outputs so far, as JSON.
    output_bytes: AtomicUsize,
}

impl<'a> Handler<'a> {
    pub fn new(
        input: &'a Input,
        settings: &'a Settings,
        expansion: &'a expand::Context,
    ) -> Handler<'a> {
        Handler {
            input,
            settings,
            expansion,
            checking: rules::Context {
                target: context::target(input, settings),
                policies: settings.policies().collect(),
                others: &expansion.others,
            },
            ownership: Ownership::new(input),
            output_bytes: AtomicUsize::new(0),
        }
    }

    /// Expands and checks one item, and lets `finish` see what became of it.
    pub fn handle<T>(
        &self,
        index: usize,
        finish: &impl Fn(&Item, Handled<'_>) -> T,
    ) -> (Report, T) {
        let item = &self.input.items[index];
        let provenance = self.input.source_of(item).provenance;
        if provenance == Provenance::Context || self.ownership.is_superseded(index) {
            return (
                Report::new(index, Waivers::NONE),
                finish(item, Handled::Dropped),
            );
        }

        // Someone else's object is read only if a missing `---` may have hidden one of ours in it.
        let mut out = Faults::default();
        let may_hide_ours = item.is_two_objects && provenance != Provenance::Stray;
        let root = if item.is_checked() || may_hide_ours {
            item.read(&self.input.sources, &mut out)
        } else {
            Node::NULL
        };
        let mut report = Report::new(index, Waivers::read(&root, &mut out));
        ownership::warn_of_orphan(item, &mut out);

        let handled = if root.is_null() || !item.is_checked() {
            self.handle_foreign(item, &mut report, &mut out)
        } else if !item.is_for_rayform() {
            self.handle_ray_object(item, &root, &mut report, &mut out)
        } else if item.is_template() {
            self.handle_template(item, &root, &mut report, &mut out)
        } else {
            self.handle_local(item, &root, &mut out)
        };

        if !self.was_checked_in_build(item) {
            report.add_faults(out.take(), self.settings);
        }
        (report, finish(item, handled))
    }

    pub fn target(&self) -> &Target {
        &self.checking.target
    }

    pub fn is_output_too_large(&self) -> bool {
        self.output_bytes.load(Ordering::Relaxed) > limits::OUTPUT_BYTES
    }

    fn was_checked_in_build(&self, item: &Item) -> bool {
        self.input.source_of(item).provenance == Provenance::Built
    }

    /// Someone else's object, or one that cannot be read.
    fn handle_foreign(&self, item: &Item, report: &mut Report, out: &mut Faults) -> Handled<'a> {
        let sources = &self.input.sources;

        // Ray objects inside `items` would escape a policy. A backslash can spell any key.
        if self.settings.has_policy()
            && (item.may_contain(sources, "items") || item.may_contain(sources, "\\"))
        {
            rules::refuse_hidden_objects(&item.root(sources), out);
        }

        // KubeRay finds a cluster's head Service by its labels, and then creates none.
        let is_own_head_service =
            item.resource.kind == "Service" && item.may_contain(sources, "ray.io/identifier");

        if !item.marks().is_local_config && !is_own_head_service {
            let namespace =
                namespace::or_fallback(&item.resource.namespace, &self.settings.namespace);
            report
                .claims
                .extend(NameClaim::of_foreign(&item.resource, namespace, item.at));
        }
        Handled::Kept
    }

    /// One of KubeRay's objects, as the user wrote it.
    fn handle_ray_object(
        &self,
        item: &Item,
        root: &Node,
        report: &mut Report,
        out: &mut Faults,
    ) -> Handled<'a> {
        if !self.was_checked_in_build(item) {
            rules::check(root, root.json_size(), &self.checking, out);
            report.ray_objects = 1;
        }
        report.claims = NameClaim::all_of(root, &self.settings.namespace);
        Handled::Kept
    }

    /// A profile, a config, or a kind that rayform does not have.
    fn handle_local<'r>(&self, item: &Item, root: &'r Node, out: &mut Faults) -> Handled<'r> {
        if item.is_profile() {
            template::check_shape(root, &template::types::PROFILE, out);
        } else if item.is_config() {
            configs::check_among_items(item, root, self.input, self.settings, out);
        } else {
            template::check_unknown(root, out);
        }
        Handled::Local(root)
    }

    fn handle_template<'r>(
        &'r self,
        item: &Item,
        root: &'r Node,
        report: &mut Report,
        out: &mut Faults,
    ) -> Handled<'r> {
        let outputs = self.expand_and_check(root, report, out);
        let earlier = self.ownership.earlier_outputs(report.index);

        let ray_objects = outputs.iter().filter_map(RayObject::of);
        report.ray_objects = ray_objects.count().max(1);

        // Only a host renders in place.
        if self.input.source_of(item).provenance == Provenance::Host {
            ownership::refuse_hidden_outputs(item, &outputs, &earlier, &self.input.items, out);
            report.removals = ownership::removals(item, &outputs, &earlier);
        }
        Handled::Expanded {
            root,
            outputs,
            earlier,
        }
    }

    /// A template's outputs, or none if they are incomplete or too large.
    fn expand_and_check(&self, root: &Node, report: &mut Report, out: &mut Faults) -> Vec<Node> {
        if self.is_output_too_large() {
            return Vec::new();
        }

        let outputs = expand::expand(root, self.expansion, out);
        let is_incomplete = out.has_mandatory();
        report.add_faults(out.take(), self.settings);

        // Incomplete outputs are checked too, so that the user learns of all faults at once.
        for output in &outputs {
            let size = output.json_size();
            let size_of_others = self.output_bytes.fetch_add(size, Ordering::Relaxed);
            if size_of_others + size > limits::OUTPUT_BYTES {
                return Vec::new();
            }

            rules::check(output, size, &self.checking, out);
            let mut waivers = Waivers::read(output, out);
            waivers.inherit(&report.waivers);

            let mut faults = out.take();
            if is_incomplete {
                // A fault on nothing that the user wrote only follows from the gap.
                faults.retain(|fault| !fault.at.is_built_in());
            }
            report
                .faults
                .extend(weigh(faults, Some(report.index), &waivers, self.settings));
            report
                .claims
                .extend(NameClaim::all_of(output, &self.settings.namespace));
        }

        if is_incomplete { Vec::new() } else { outputs }
    }
}
