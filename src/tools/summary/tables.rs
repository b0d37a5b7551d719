//! The summary for people, as text and as Markdown.

use super::Summary;
use super::cluster::ClusterSummary;
use crate::finding::printable;
use crate::output::{Table, markdown_code, markdown_text};
use crate::tools::usage::{UsageRange, figures_cell, resource_names};

const LEGEND: &str = "Three figures are minimum / desired / maximum.\n";
const NO_CLUSTERS: &str = "No Ray clusters.\n";

impl Summary {
    /// The summary for a terminal.
    pub fn text(&self) -> String {
        if self.clusters.is_empty() {
            return NO_CLUSTERS.to_owned();
        }

        let mut page = String::new();
        for cluster in &self.clusters {
            page += &format!("{}\n", title(cluster));
            page += &groups_table(cluster).text("  ");
            for Detail { label, value } in details(cluster) {
                page += &format!("  {label:<12}  {}\n", printable(value));
            }
            page += "\n";
        }

        page + &format!("{}\n{LEGEND}", self.totals_table().text(""))
    }

    pub fn markdown(&self) -> String {
        if self.clusters.is_empty() {
            return NO_CLUSTERS.to_owned();
        }

        let mut page = String::new();
        for cluster in &self.clusters {
            page += &format!("### {}\n\n", markdown_text(&title(cluster)));
            page += &format!("{}\n", groups_table(cluster).markdown());
            for Detail { label, value } in details(cluster) {
                page += &format!("- {label}: {}\n", markdown_code(value));
            }
            page += "\n";
        }

        page + &format!("### Totals\n\n{}\n{LEGEND}", self.totals_table().markdown())
    }

    fn totals_table(&self) -> Table {
        let mut totals = UsageTable::new(&["total of"], &self.total);
        for (name, usage) in &self.namespaces {
            totals.push(&[&format!("namespace {name}")], usage);
        }
        for (queue, usage) in &self.queues {
            let label = format!("queue {}/{}", queue.namespace, queue.name);
            totals.push(&[&label], usage);
        }
        totals.push(&["all"], &self.total);
        totals.table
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

fn details<'a>(cluster: &'a ClusterSummary) -> Vec<Detail<'a>> {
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
