//! Where checks put what they find, and the small checks that many rules share.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::RangeInclusive;

use super::{Rule, Severity, closest, code, listing};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::{Node, Origin, Path, Step, visit};

/// A rule broken at a node.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The rule.
    pub rule: &'static Rule,
    /// Its weight unless a config changes that. It is the rule's, or less where proof is lacking.
    pub severity: Severity,
    /// The node.
    pub at: Origin,
    /// The rest of the way, to a field that is missing or lies inside YAML held in a string.
    pub below: Path,
    /// What is wrong. It must not name the group or job, so that an inherited fault stays one.
    pub message: String,
    /// How to mend this fault, where the rule's general advice would be beside the point.
    pub help: Option<&'static str>,
}

impl Fault {
    /// A fault at an origin, with its rule's severity.
    pub fn new(rule: &'static Rule, at: Origin, message: impl Into<String>) -> Fault {
        Fault {
            rule,
            severity: rule.severity,
            at,
            below: Path::default(),
            message: message.into(),
            help: None,
        }
    }

    /// How to mend the fault.
    pub fn fix(&self) -> &'static str {
        self.help.unwrap_or(self.rule.fix)
    }
}

/// A collector of faults.
#[derive(Debug, Default)]
pub struct Faults {
    list: Vec<Fault>,
    misspelt: HashSet<(Origin, &'static str)>,
}

impl Faults {
    /// Raises a fault at a node.
    pub fn add(&mut self, rule: &'static Rule, node: &Node, message: impl Into<String>) {
        self.add_at(rule, node.at, message);
    }

    /// Raises a fault at an origin.
    pub fn add_at(&mut self, rule: &'static Rule, at: Origin, message: impl Into<String>) {
        self.list.push(Fault::new(rule, at, message));
    }

    /// Raises a fault with advice of its own, in place of the rule's.
    pub fn add_with_help(
        &mut self,
        rule: &'static Rule,
        node: &Node,
        message: impl Into<String>,
        help: &'static str,
    ) {
        self.with_help(help, |out| out.add(rule, node, message));
    }

    /// Raises a fault as a warning, since something that rayform cannot see may make it right.
    pub fn warn(&mut self, rule: &'static Rule, node: &Node, message: impl Into<String>) {
        self.list.push(Fault {
            severity: Severity::Warning,
            ..Fault::new(rule, node.at, message)
        });
    }

    /// Runs checks, and gives this advice to each of their faults that has none of its own.
    pub fn with_help(&mut self, help: &'static str, checks: impl FnOnce(&mut Faults)) {
        for fault in self.raised_by(checks) {
            fault.help.get_or_insert(help);
        }
    }

    /// Raises a fault at a field that may be absent, unless a misspelling of it was reported.
    pub fn missing(
        &mut self,
        rule: &'static Rule,
        parent: &Node,
        field: &'static str,
        message: impl Into<String>,
    ) {
        if let Some(node) = parent.entry(field) {
            self.add(rule, node, message);
        } else if parent.is_map() && !self.is_misspelt(parent, field) {
            let below = Path(vec![Step::Key(field.into())]);
            self.list.push(Fault {
                below,
                ..Fault::new(rule, parent.at, message)
            });
        }
    }

    /// Records that an unknown field was reported as a misspelling of this one.
    pub fn note_misspelt(&mut self, parent: &Node, field: &'static str) {
        self.misspelt.insert((parent.at, field));
    }

    /// Whether a misspelling of the field was reported.
    pub fn is_misspelt(&self, parent: &Node, field: &'static str) -> bool {
        self.misspelt.contains(&(parent.at, field))
    }

    /// Runs checks on a document that was parsed from the string `holder`.
    pub fn inside(&mut self, holder: &Node, document: &Node, checks: impl FnOnce(&mut Faults)) {
        let mut inner = Faults::default();
        checks(&mut inner);
        if inner.list.is_empty() {
            return;
        }
        let mut paths = HashMap::new();
        visit(document, &mut |path, node| {
            _ = paths.entry(node.at).or_insert_with(|| path.clone())
        });
        for fault in inner.list {
            let below = Path(
                [
                    paths.get(&fault.at).cloned().unwrap_or_default().0,
                    fault.below.0,
                ]
                .concat(),
            );
            self.list.push(Fault {
                at: holder.at,
                below,
                ..fault
            });
        }
    }

    /// The field must be there and not empty.
    pub fn require(&mut self, rule: &'static Rule, parent: &Node, field: &'static str) {
        if parent[field].is_empty() {
            self.missing(rule, parent, field, format!("`{field}` is required"));
        }
    }

    /// The field, if it is set, is a fault.
    pub fn forbid(&mut self, rule: &'static Rule, node: Option<&Node>, message: &str) {
        if let Some(node) = node {
            self.add(rule, node, message);
        }
    }

    /// A string that is not empty must have a syntax.
    pub fn syntax(&mut self, rule: &'static Rule, node: &Node, syntax: Syntax) {
        if !node.text().is_empty() {
            self.text_syntax(rule, node, node.text(), syntax);
        }
    }

    /// The field must be there, with a syntax.
    pub fn require_syntax(
        &mut self,
        rule: &'static Rule,
        parent: &Node,
        field: &'static str,
        syntax: Syntax,
    ) {
        self.require(rule, parent, field);
        self.syntax(rule, &parent[field], syntax);
    }

    /// A key, or other text that belongs to a node, must have a syntax.
    pub fn text_syntax(&mut self, rule: &'static Rule, node: &Node, text: &str, syntax: Syntax) {
        if !syntax.allows(text) {
            self.add(rule, node, format!("{} must be {syntax}", code(text)));
        }
    }

    /// The keys and values of a map must be valid as labels.
    pub fn labels(&mut self, rule: &'static Rule, labels: &Node) {
        for (key, value) in labels.fields() {
            self.text_syntax(rule, value, key, Syntax::LabelKey);
            self.syntax(rule, value, Syntax::LabelValue);
        }
    }

    /// A string that is not empty must be one of some values.
    pub fn one_of(&mut self, rule: &'static Rule, node: &Node, values: &[&str]) {
        if !node.text().is_empty() {
            self.strictly_one_of(rule, node, values);
        }
    }

    /// A string, even an empty one, must be one of some values.
    pub fn strictly_one_of(&mut self, rule: &'static Rule, node: &Node, values: &[&str]) {
        let Some(text) = node.as_str().filter(|text| !values.contains(text)) else {
            return;
        };
        let advice = match closest(text, values.iter().copied()) {
            Some(guess) => format!("did you mean {}?", code(guess)),
            None => format!("the values are {}", listing(values.iter().copied())),
        };
        self.add(
            rule,
            node,
            format!("unknown value {}; {advice}", code(text)),
        );
    }

    /// An integer must lie in a range.
    pub fn range(&mut self, rule: &'static Rule, node: &Node, range: RangeInclusive<i64>) {
        match node.as_int().filter(|number| !range.contains(number)) {
            Some(number) if *range.end() == i64::MAX => {
                self.add(
                    rule,
                    node,
                    format!("{number} is below the minimum of {}", range.start()),
                );
            }
            Some(number) => self.add(
                rule,
                node,
                format!(
                    "{number} is not between {} and {}",
                    range.start(),
                    range.end()
                ),
            ),
            None => {}
        }
    }

    /// An integer must not be below a minimum.
    pub fn at_least(&mut self, rule: &'static Rule, node: &Node, minimum: i64) {
        self.range(rule, node, minimum..=i64::MAX);
    }

    /// No two nodes may have the same key. `message` is told whether the other is KubeRay's or a convention's.
    pub fn unique<'a, K: Hash + Eq>(
        &mut self,
        rule: &'static Rule,
        keyed: impl IntoIterator<Item = (K, &'a Node)>,
        message: impl Fn(&K, bool) -> String,
    ) {
        const FEW: usize = 12;
        // Most lists are short, and a scan beats hashing them.
        let (mut few, mut many) = (Vec::<(K, &Node)>::new(), HashMap::new());
        for (key, node) in keyed {
            let earlier = few
                .iter()
                .find(|(other, _)| *other == key)
                .map(|(_, node)| *node)
                .or_else(|| many.get(&key).copied());
            match earlier {
                Some(earlier) => {
                    let is_ours = earlier.at.is_built_in() || node.at.is_built_in();
                    self.add(
                        rule,
                        if node.at.is_built_in() { earlier } else { node },
                        message(&key, is_ours),
                    );
                }
                None if few.len() < FEW => few.push((key, node)),
                None => _ = many.insert(key, node),
            }
        }
    }

    /// No two of these strings may be equal. Empty ones do not count.
    pub fn unique_names<'a>(
        &mut self,
        rule: &'static Rule,
        what: &str,
        names: impl IntoIterator<Item = &'a Node>,
    ) {
        let keyed = names
            .into_iter()
            .filter(|name| !name.text().is_empty())
            .map(|name| (name.text(), name));
        self.unique(rule, keyed, |name, is_ours| match is_ours {
            true => format!(
                "the {what} {} is taken by one that is added for you",
                code(name)
            ),
            false => format!("the {what} {} is used twice", code(name)),
        });
    }

    /// Runs checks, and gives the faults that they raised.
    pub fn raised_by(&mut self, checks: impl FnOnce(&mut Faults)) -> &mut [Fault] {
        let before = self.list.len();
        checks(self);
        &mut self.list[before..]
    }

    /// Whether a fault leaves the output incomplete.
    pub fn has_mandatory(&self) -> bool {
        self.list.iter().any(|fault| fault.rule.is_mandatory())
    }

    /// Takes the faults so far, and keeps what is known about misspellings.
    pub fn take(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.list)
    }
}
