//! The Ray container's variables.

use crate::finding::{Faults, code};
use crate::model::shell;
use crate::rules::template as rules;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Open,
    Placed,
}

/// The variables by name, except that each comes before those that refer to it: Kubernetes fills
/// in `$(NAME)` only from earlier entries.
pub fn build(env: &Node, out: &mut Faults) -> Node {
    let variables: Vec<(&str, &Node)> = env.fields().collect();
    let references = |index: usize| {
        let names = shell::kubernetes_references(variables[index].1.text());
        let found =
            names.filter_map(|name| variables.binary_search_by_key(&name, |(name, _)| name).ok());
        found.filter(move |other| *other != index)
    };
    let mut states = vec![State::Waiting; variables.len()];
    let mut list = Vec::with_capacity(variables.len());
    let mut open = Vec::new();
    for first in 0..variables.len() {
        if states[first] == State::Waiting {
            states[first] = State::Open;
            open.push((first, references(first)));
        }
        while let Some((index, pending)) = open.last_mut() {
            let (name, value) = variables[*index];
            match pending.next().map(|next| (next, states[next])) {
                Some((next, State::Waiting)) => {
                    states[next] = State::Open;
                    open.push((next, references(next)));
                }
                Some((next, State::Open)) => out.add(
                    &rules::ENV_CYCLE,
                    value,
                    format!("this and {} refer to each other", code(variables[next].0)),
                ),
                Some((_, State::Placed)) => {}
                None => {
                    states[*index] = State::Placed;
                    list.push(Node::map(
                        value.at,
                        [
                            ("name", value.derive(name)),
                            (
                                if value.is_map() { "valueFrom" } else { "value" },
                                value.clone(),
                            ),
                        ],
                    ));
                    open.pop();
                }
            }
        }
    }
    Node::list(env.at, list).unless_empty()
}
