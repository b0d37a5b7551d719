//! What a job deletes when it ends.

use std::collections::BTreeMap;

use crate::finding::{Faults, rules};
use crate::model::kuberay::{Cluster, Gate, Job, RayObject, Target};
use crate::yaml::Node;

rules! {
    group: Kuberay;

    DELETION = Error "kuberay/deletion-strategy",
        "A deletion policy is missing, repeated, out of order, or cannot apply to this job.",
        "Delete only what the job owns, workers before the cluster before the job, and leave `shutdownAfterJobFinishes` off beside rules.";
}

const ORDER: [&str; 3] = ["DeleteWorkers", "DeleteCluster", "DeleteSelf"];

pub fn check(object: RayObject<'_>, job: Job<'_>, target: &Target, out: &mut Faults) {
    let (strategy, single_policy) = (&job.spec["deletionStrategy"], &job.spec["deletionPolicy"]);
    super::gated(
        strategy.or(single_policy).present(),
        &Gate::DELETION_POLICY,
        target,
        out,
    );
    for outcome in [&strategy["onSuccess"], &strategy["onFailure"]] {
        out.require(&DELETION, outcome, "policy");
    }
    for policy in job.deletion_policies() {
        match policy.text() {
            "DeleteCluster" | "DeleteWorkers" if job.selects_cluster() => {
                out.add(
                    &DELETION,
                    policy,
                    "a job cannot delete from a cluster that it selects",
                );
            }
            "DeleteWorkers" if object.cluster().is_some_and(Cluster::is_autoscaled) => {
                out.add(
                    &DELETION,
                    policy,
                    "`DeleteWorkers` does not work with autoscaling",
                );
            }
            "DeleteNone" if job.shuts_down() && !strategy.has("deletionRules") => {
                out.add(
                    &DELETION,
                    policy,
                    "`DeleteNone` contradicts `shutdownAfterJobFinishes: true`",
                );
            }
            _ => {}
        }
    }
    if let Some(rules) = strategy["deletionRules"].filled() {
        if job.shuts_down() {
            out.add(
                &DELETION,
                rules,
                "`deletionRules` cannot stand beside `shutdownAfterJobFinishes: true`",
            );
        }
        order_of_rules(rules, out);
    }
}

fn order_of_rules(rules: &Node, out: &mut Faults) {
    let ttl = |rule: &Node| rule["condition"]["ttlSeconds"].as_int().unwrap_or_default();
    let mut by_status: BTreeMap<&str, Vec<&Node>> = BTreeMap::new();
    for rule in rules.items() {
        let condition = &rule["condition"];
        by_status
            .entry(
                condition["jobStatus"]
                    .or(&condition["jobDeploymentStatus"])
                    .text(),
            )
            .or_default()
            .push(rule);
    }
    for rules in by_status.values() {
        let policies = rules.iter().map(|rule| (rule["policy"].text(), *rule));
        out.unique(&DELETION, policies, |_, _| {
            "another rule has the same policy and status".to_owned()
        });
        let ordered: Vec<&Node> = ORDER
            .iter()
            .filter_map(|policy| {
                rules
                    .iter()
                    .copied()
                    .find(|rule| rule["policy"].text() == *policy)
            })
            .collect();
        for pair in ordered
            .windows(2)
            .filter(|pair| ttl(pair[1]) < ttl(pair[0]))
        {
            let (earlier, later) = (pair[0]["policy"].text(), pair[1]["policy"].text());
            out.add(
                &DELETION,
                pair[1],
                format!(
                    "`{later}` would come before `{earlier}`: its TTL must be at least {}",
                    ttl(pair[0])
                ),
            );
        }
    }
}
