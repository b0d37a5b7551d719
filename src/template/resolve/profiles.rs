//! Follows `extends` from a template to all its profiles.

use std::collections::HashSet;

use crate::finding::{Faults, code};
use crate::limits;
use crate::rules::template as rules;
use crate::template::{Library, PROFILE};
use crate::yaml::{Node, Origin};

/// The specs of a template's profiles, lowest first, and then its own. A profile counts once, where
/// it is first reached. `None` means that a fault was raised and some profile may be missing.
pub fn specs_in_order<'a>(
    template: &'a Node,
    library: &'a Library,
    out: &mut Faults,
) -> Option<Vec<&'a Node>> {
    let mut walk = Walk {
        template,
        library,
        ancestors: Vec::new(),
        seen: HashSet::new(),
        specs: Vec::new(),
        is_complete: true,
    };
    walk.visit(template, out);

    if !walk.is_complete {
        return None;
    }
    Some(walk.specs)
}

/// A depth-first walk along `extends`. It goes on after a fault, to report them all.
struct Walk<'a> {
    template: &'a Node,
    library: &'a Library,
    /// The documents from the template down to the one being visited.
    ancestors: Vec<Origin>,
    seen: HashSet<Origin>,
    specs: Vec<&'a Node>,
    is_complete: bool,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, document: &'a Node, out: &mut Faults) {
        let spec = &document["spec"];
        let extends = &spec["extends"];

        // The shape check has reported these.
        let has_wrong_type = !extends.is_null() && !extends.is_list();
        if has_wrong_type || out.is_misspelt(spec, "extends") {
            self.is_complete = false;
        }

        self.ancestors.push(document.at);
        for name in extends.items() {
            if name.as_str().is_none() {
                continue;
            }
            let Some(profile) = self.find_profile(name, document, out) else {
                self.is_complete = false;
                continue;
            };
            if self.seen.insert(profile.at) {
                self.visit(profile, out);
            }
        }
        self.ancestors.pop();

        self.specs.push(spec);
    }

    /// The profile that an entry of a document's `extends` names. `None` means that a fault was raised.
    fn find_profile(&self, name: &Node, document: &Node, out: &mut Faults) -> Option<&'a Node> {
        let is_profile = self.ancestors.len() > 1;
        let asking = if is_profile { Some(document) } else { None };
        let profile = match self
            .library
            .find(PROFILE, name.text(), self.template, asking)
        {
            Ok(profile) => profile,
            Err(cause) => {
                out.add(&rules::PROFILE, name, cause);
                return None;
            }
        };

        if self.ancestors.contains(&profile.at) {
            let message = format!("the profile {} extends itself", code(name.text()));
            let help = "Break the circle: remove this entry of `extends`, or one that leads to it.";
            out.add_with_help(&rules::PROFILE, name, message, help);
            return None;
        }

        if self.ancestors.len() > limits::PROFILE_DEPTH {
            let message = format!(
                "profiles extend each other more than {} deep",
                limits::PROFILE_DEPTH
            );
            let help = "Merge some of the profiles, or list them side by side in one `extends`.";
            out.add_with_help(&rules::PROFILE, name, message, help);
            return None;
        }

        Some(profile)
    }
}
