//! The summary for people, as text and as Markdown.

use super::cluster::ClusterSummary;
use super::{Entry, Namespace, Summary};
use crate::finding::printable;
use crate::output::{Table, markdown_code, markdown_text};
use crate::tools::usage::{UsageRange, figures_cell, resource_names};

const LEGEND: &str = "Three figures are minimum / desired / maximum.\n";
const NO_CLUSTERS: &str = "No Ray clusters.\n";

impl Summary {
    /// The summary for a terminal.
    pub fn text(&self) -> String {
        if self.entries.is_empty() {
            return NO_CLUSTERS.to_owned() + &self.gap();
        }

        let mut page = String::new();
        for entry in &self.entries {
            let cluster = &entry.cluster;
            page += &format!("{}\n", title(cluster));
            page += &groups_table(cluster).text("  ");
            for Detail { label, value } in self.details(entry) {
                page += &format!("  {label:<12}  {}\n", printable(value));
            }
            page += "\n";
        }

        page + &format!("{}\n{LEGEND}", self.totals_table().text("")) + &self.gap()
    }

    pub fn markdown(&self) -> String {
        if self.entries.is_empty() {
            return NO_CLUSTERS.to_owned() + &self.gap();
        }

        let mut page = String::new();
        for entry in &self.entries {
            let cluster = &entry.cluster;
            page += &format!("### {}\n\n", markdown_text(&title(cluster)));
            page += &format!("{}\n", groups_table(cluster).markdown());
            for Detail { label, value } in self.details(entry) {
                page += &format!("- {label}: {}\n", markdown_code(value));
            }
            page += "\n";
        }

        page + &format!("### Totals\n\n{}\n{LEGEND}", self.totals_table().markdown()) + &self.gap()
    }

    /// Says that the figures lack something, if they do. The warnings say what.
    fn gap(&self) -> String {
        match self.not_counted {
            0 => String::new(),
            1 => "1 Ray definition could not be counted.\n".to_owned(),
            count => format!("{count} Ray definitions could not be counted.\n"),
        }
    }

    fn details<'a>(&self, entry: &'a Entry) -> Vec<Detail<'a>> {
        let mut details = Vec::new();
        if let Some(target) = &entry.target {
            details.push(Detail {
                label: "target",
                value: target,
            });
        }
        // The only build needs no name.
        if !entry.build.is_empty() && self.entries.iter().any(|other| other.build != entry.build) {
            details.push(Detail {
                label: "build",
                value: &entry.build,
            });
        }

        details.extend(cluster_details(&entry.cluster));
        details
    }

    fn totals_table(&self) -> Table {
        let mut totals = UsageTable::new(&["total of"], &self.total);
        for (namespace, usage) in &self.namespaces {
            let label = format!("namespace {}{}", namespace.name, in_target(namespace));
            totals.push(&[&label], usage);
        }
        for (queue, usage) in &self.queues {
            let namespace = &queue.namespace;
            let label = format!(
                "queue {}/{}{}",
                namespace.name,
                queue.name,
                in_target(namespace)
            );
            totals.push(&[&label], usage);
        }
        for (name, usage) in &self.targets {
            totals.push(&[&format!("target {name}")], usage);
        }
        totals.push(&["all"], &self.total);
        totals.table
    }
}

fn in_target(namespace: &Namespace) -> String {
    match &namespace.target {
        Some(target) => format!(" in {target}"),
        None => String::new(),
    }
}

fn title(cluster: &ClusterSummary) -> String {
    let mut title = cluster.resource.to_string();
    if let Some(queue) = &cluster.queue {
        title += &format!(", in queue {queue}");
    }
    if cluster.is_suspended {
        title += ", suspended";
    }
    printable(&title)
}

fn groups_table(cluster: &ClusterSummary) -> Table {
    let mut groups = UsageTable::new(&["group", "replicas"], &cluster.usage);
    for group in &cluster.groups {
        groups.push(&[&group.name, &figures_cell(group.replicas)], &group.usage);
    }
    groups.push(&["total", ""], &cluster.usage);
    groups.table
}

/// A line below a cluster's table.
struct Detail<'a> {
    label: &'static str,
    value: &'a str,
}

fn cluster_details<'a>(cluster: &'a ClusterSummary) -> Vec<Detail<'a>> {
    let mut details = Vec::new();
    let mut add = |label, value: &'a str| details.push(Detail { label, value });

    for claim in &cluster.uncounted_claims {
        add("not counted", claim);
    }
    if let Some(service) = &cluster.head_service {
        add("head Service", &service.name);
        add("domain name", &service.domain_name);
        if let Some(url) = &service.dashboard_url {
            add("dashboard", url);
        }
        if let Some(url) = &service.client_url {
            add("client", url);
        }
    }
    details
}

/// A table whose last columns are the pods and each resource.
struct UsageTable<'a> {
    table: Table,
    resources: Vec<&'a str>,
}

impl<'a> UsageTable<'a> {
    /// A table with a column for each resource that `total` uses.
    fn new(first_headings: &[&str], total: &'a UsageRange) -> UsageTable<'a> {
        let resources = resource_names(&[total]);
        let table = Table::new([first_headings, &["pods"], &resources].concat());
        UsageTable { table, resources }
    }

    fn push(&mut self, first_cells: &[&str], usage: &UsageRange) {
        let mut row: Vec<String> = first_cells.iter().map(|&cell| cell.to_owned()).collect();
        row.push(figures_cell(usage.pods()));
        for resource in &self.resources {
            row.push(usage.resource_cell(resource));
        }
        self.table.push(row);
    }
}
