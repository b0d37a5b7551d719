//! rayform beside the tools that do the same work.

use std::fmt;

use crate::inputs::{self, resource_list, stream, write};
use crate::kustomization;
use crate::process::{Job, measure};

/// So many of [`inputs::foreign`] take 50 MB.
const FOREIGN_ITEMS: usize = 53_000;

/// One row of the table.
pub struct Comparison {
    pub work: &'static str,
    pub own_command: &'static str,
    pub peer: &'static str,
    pub peer_command: &'static str,
    pub goal: Goal,
}

const COMPARISONS: &[Comparison] = &[
    Comparison {
        work: "function, 1 template",
        own_command: "./rayform < list-1.yaml",
        peer: "Helm",
        peer_command: "helm template chart -f values-1.yaml",
        goal: Goal::TimesFaster(30),
    },
    Comparison {
        work: "`render`, 1 template",
        own_command: "./rayform render templates-1.yaml",
        peer: "Helm",
        peer_command: "helm template chart -f values-1.yaml",
        goal: Goal::TimesFaster(30),
    },
    Comparison {
        work: "function, 1,000",
        own_command: "./rayform < list-1000.yaml",
        peer: "Helm",
        peer_command: "helm template chart -f values-1000.yaml",
        goal: Goal::TimesFaster(20),
    },
    Comparison {
        work: "`render`, 1,000",
        own_command: "./rayform render templates-1000.yaml",
        peer: "Helm",
        peer_command: "helm template chart -f values-1000.yaml",
        goal: Goal::TimesFaster(20),
    },
    Comparison {
        work: "`render`, 1,000",
        own_command: "./rayform render templates-1000.yaml",
        peer: "CodeFlare SDK",
        peer_command: "python sdk.py 1000",
        goal: Goal::TimesFaster(100),
    },
    Comparison {
        work: "`check`, 1,000 clusters",
        own_command: "./rayform check clusters.yaml",
        peer: "kubeconform",
        peer_command: "kubeconform -strict -schema-location ./raycluster.json clusters.yaml",
        goal: Goal::TimesFaster(8),
    },
    Comparison {
        work: "function, 50 MB of foreign items",
        own_command: "./rayform < foreign.yaml",
        peer: "bare event loop",
        peer_command: "./bench event-loop < foreign.yaml",
        goal: Goal::TimesAsLong(1.2),
    },
    Comparison {
        work: "function, 100 varied templates",
        own_command: "./rayform < sent.yaml",
        peer: "whole kustomize build",
        peer_command: kustomization::BUILD,
        goal: Goal::PercentOfPeer(5),
    },
];

/// How rayform's time should relate to the peer's.
#[derive(Clone, Copy)]
pub enum Goal {
    TimesFaster(u32),
    TimesAsLong(f64),
    PercentOfPeer(u32),
}

impl Goal {
    /// rayform's time as a share of the peer's, in the goal's terms.
    fn describe(self, share: f64) -> String {
        match self {
            Goal::TimesFaster(_) => format!("{:.1}x", 1.0 / share),
            Goal::TimesAsLong(_) => format!("{share:.2}x as long"),
            Goal::PercentOfPeer(_) => format!("{:.1}%", share * 100.0),
        }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Goal::TimesFaster(factor) => write!(f, "{factor}x"),
            Goal::TimesAsLong(factor) => write!(f, "{factor}x as long"),
            Goal::PercentOfPeer(percent) => write!(f, "{percent}%"),
        }
    }
}

pub fn print_table() {
    write_inputs();
    print_comparisons(COMPARISONS);
}

pub fn print_comparisons(rows: &[Comparison]) {
    println!("| Work | rayform | Peer | Peer's time | Ratio | Goal |\n|---|---|---|---|---|---|");
    for row in rows {
        let [own, peer] = measure([&Job::new(row.own_command), &Job::new(row.peer_command)]);
        let cells = [
            row.work.to_owned(),
            format!("{:.1} ms, {:.0} MB", own.milliseconds, own.peak_megabytes),
            row.peer.to_owned(),
            format!("{:.0} ms, {:.0} MB", peer.milliseconds, peer.peak_megabytes),
            row.goal.describe(own.milliseconds / peer.milliseconds),
            row.goal.to_string(),
        ];
        println!("| {} |", cells.join(" | "));
    }
}

fn write_inputs() {
    for count in [1, 1000] {
        let templates = || (0..count).map(inputs::baseline);
        write(format!("templates-{count}.yaml"), stream(templates()));
        write(format!("list-{count}.yaml"), resource_list(templates()));
        write(format!("values-{count}.yaml"), inputs::helm_values(count));
    }

    Job::new("./rayform render templates-1000.yaml").save_output("clusters.yaml");
    Job::new("./rayform schema --kuberay 1.7").save_output("raycluster.json");

    let foreign_items = (0..FOREIGN_ITEMS).map(inputs::foreign);
    write("foreign.yaml", resource_list(foreign_items));
    kustomization::prepare();
}
