//! The summary for people.

use super::{ClusterSummary, Span, Summary, cell};
use crate::finding::printable;
use crate::output::{Table, markdown_code, markdown_text};

const LEGEND: &str = "Three figures are minimum / desired / maximum.\n";
const NOTHING: &str = "No Ray clusters.\n";

fn usage_cells<'a>(span: &'a Span, names: &'a [String]) -> impl Iterator<Item = String> + 'a {
    [cell(span.pods())]
        .into_iter()
        .chain(names.iter().map(|name| span.cell(name)))
}

impl ClusterSummary {
    fn title(&self) -> String {
        let queue = self.queue.iter().map(|queue| format!(", in queue {queue}"));
        let notes: String = queue
            .chain(self.is_suspended.then(|| ", suspended".to_owned()))
            .collect();
        printable(&format!("{}{notes}", self.resource))
    }

    fn table(&self) -> Table {
        let names = Span::resource_names([&self.span]);
        let mut table = Table::new(
            ["group", "replicas", "pods"]
                .into_iter()
                .chain(names.iter().map(String::as_str)),
        );
        for group in &self.groups {
            table.push(
                [group.name.clone(), cell(group.replicas)]
                    .into_iter()
                    .chain(usage_cells(&group.span, &names)),
            );
        }
        table.push(
            ["total".to_owned(), String::new()]
                .into_iter()
                .chain(usage_cells(&self.span, &names)),
        );
        table
    }

    /// The lines below the table.
    fn details(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let uncounted = self
            .uncounted_claims
            .iter()
            .map(|name| ("not counted", name.as_str()));
        uncounted.chain(self.addresses())
    }

    fn addresses(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = self.addresses.iter().flat_map(|of| {
            [
                ("head Service", Some(&of.service)),
                ("domain name", Some(&of.domain_name)),
                ("dashboard", of.dashboard.as_ref()),
                ("client", of.client.as_ref()),
            ]
        });
        all.filter_map(|(label, value)| Some((label, value?.as_str())))
    }
}

impl Summary {
    fn totals(&self) -> Table {
        let names = Span::resource_names([&self.total]);
        let mut table = Table::new(
            ["total of", "pods"]
                .into_iter()
                .chain(names.iter().map(String::as_str)),
        );
        let namespaces = self
            .namespaces
            .iter()
            .map(|(name, span)| (format!("namespace {name}"), span));
        let queues = self
            .queues
            .iter()
            .map(|((namespace, name), span)| (format!("queue {namespace}/{name}"), span));
        for (label, span) in namespaces
            .chain(queues)
            .chain([("all".to_owned(), &self.total)])
        {
            table.push([label].into_iter().chain(usage_cells(span, &names)));
        }
        table
    }

    /// The summary for a terminal.
    pub fn text(&self) -> String {
        let section = |cluster: &ClusterSummary| {
            let details: String = cluster
                .details()
                .map(|(label, value)| format!("  {label:<12}  {}\n", printable(value)))
                .collect();
            format!(
                "{}\n{}{details}\n",
                cluster.title(),
                cluster.table().text("  ")
            )
        };
        self.page(section, self.totals().text(""))
    }

    /// The summary in Markdown.
    pub fn markdown(&self) -> String {
        let section = |cluster: &ClusterSummary| {
            let details: String = cluster
                .details()
                .map(|(label, value)| format!("- {label}: {}\n", markdown_code(value)))
                .collect();
            format!(
                "### {}\n\n{}\n{details}\n",
                markdown_text(&cluster.title()),
                cluster.table().markdown()
            )
        };
        self.page(
            section,
            format!("### Totals\n\n{}", self.totals().markdown()),
        )
    }

    fn page(&self, section: impl Fn(&ClusterSummary) -> String, totals: String) -> String {
        if self.clusters.is_empty() {
            return NOTHING.to_owned();
        }
        format!(
            "{}{totals}\n{LEGEND}",
            self.clusters.iter().map(section).collect::<String>()
        )
    }
}
