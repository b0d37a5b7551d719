//! kustomize's own bookkeeping, and its older plugin protocol.

use std::collections::HashSet;

use crate::config::settings::Settings;
use crate::finding::{Finding, Findings};
use crate::model::kubernetes::annotations::{
    self, AFFIXES, LOCAL_CONFIG, PREVIOUS_KINDS, PREVIOUS_NAMES, PREVIOUS_NAMESPACES,
};
use crate::pipeline::input::{Input, Item};
use crate::pipeline::{self, Handled};
use crate::yaml::{Node, to_yaml};

/// Gives an output the renamings that its template went through, as if it had been there for them.
/// Without these, kustomize fixes no reference to it or from it, and patches miss its original name.
pub fn with_history(mut output: Node, template: &Node) -> Node {
    let history = &template["metadata"]["annotations"];
    for key in AFFIXES.into_iter().filter(|key| history.has(key)) {
        annotations::set(&mut output, key, history[key].clone());
    }
    let names = annotations::previous_names(history);
    // kustomize panics unless the three lists are equally long.
    if !names.is_empty() && history[PREVIOUS_NAMESPACES].text().split(',').count() == names.len() {
        let own_name = template["metadata"]["name"].text();
        let ending = output["metadata"]["name"]
            .text()
            .strip_prefix(own_name)
            .unwrap_or_default();
        let previous: Vec<String> = names.iter().map(|name| format!("{name}{ending}")).collect();
        let kinds = vec![output["kind"].text(); names.len()].join(",");
        annotations::set(
            &mut output,
            PREVIOUS_NAMES,
            Node::built_in(previous.join(",")),
        );
        annotations::set(&mut output, PREVIOUS_KINDS, Node::built_in(kinds));
        annotations::set(
            &mut output,
            PREVIOUS_NAMESPACES,
            history[PREVIOUS_NAMESPACES].clone(),
        );
    }
    output
}

/// Transforms a stream of documents, as an installed plugin gets it. Sources after the first only
/// lend their profiles. `inspect` sees each template with its outputs, and may annotate those.
pub fn transform(
    input: &Input,
    settings: &Settings,
    inspect: impl Fn(&Node, &mut [Node]) -> Vec<Finding> + Sync + Send,
) -> (String, Findings) {
    let document = |root: &Node| format!("---\n{}", to_yaml(root));
    let outcome = pipeline::run(input, settings, |item: &Item, handled| match handled {
        Handled::Superseded => (String::new(), Vec::new()),
        _ if item.at.source() > 0 => (String::new(), Vec::new()),
        Handled::Kept => (
            format!("---\n{}", item.document(&input.sources)),
            Vec::new(),
        ),
        Handled::Local(root) => {
            let mut root = root.clone();
            annotations::set(&mut root, LOCAL_CONFIG, Node::built_in("true"));
            (document(&root), Vec::new())
        }
        Handled::Expanded { root, outputs, .. } => {
            let mut outputs: Vec<Node> = outputs
                .into_iter()
                .map(|output| with_history(output, root))
                .collect();
            let seen = inspect(root, &mut outputs);
            (outputs.iter().map(document).collect(), seen)
        }
    });

    let (texts, inspected): (Vec<String>, Vec<Vec<Finding>>) = outcome.results.into_iter().unzip();
    let mut findings = outcome.findings;
    findings.merge(distinct(inspected.into_iter().flatten()));
    (texts.concat(), findings)
}

/// The findings without repeats, as when several groups or templates inherit one field.
pub fn distinct(findings: impl IntoIterator<Item = Finding>) -> Findings {
    let mut seen = HashSet::new();
    let is_new = |finding: &Finding| {
        let line = finding.position.as_ref().map(|position| position.line);
        seen.insert((
            finding.message.clone(),
            finding.subject(),
            finding.file.clone(),
            line,
        ))
    };
    findings
        .into_iter()
        .filter(is_new)
        .collect::<Vec<_>>()
        .into()
}
