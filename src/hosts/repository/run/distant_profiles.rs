//! Tells a template whose profile is missing where in the repository that profile is.

use crate::finding::Findings;
use crate::hosts::files::Disk;
use crate::hosts::repository::survey::Survey;
use crate::pipeline::input::Input;
use crate::rules;
use crate::template::{Library, PROFILE};

const HELP: &str = "Bring the profile's file into the build: list it in the kustomization, in the parameter `paths` of the Argo CD Application, or in the target's `context`.";

pub fn point_to(survey: &Survey<'_>, findings: &mut Findings) {
    let mut missing = findings
        .shown
        .iter_mut()
        .filter(|finding| finding.rule == rules::template::PROFILE.id)
        .peekable();
    if missing.peek().is_none() {
        return;
    }

    let disk = Disk::default();
    let mut sources = Vec::new();
    for file in survey.profile_files() {
        if let Some(mut source) = disk.neighbour(file) {
            source.name = survey.name_of(file);
            sources.push(source);
        }
    }
    let input = Input::of_manifests(sources);

    for finding in missing {
        for profile in input.items.iter().filter(|item| item.is_profile()) {
            let absence = Library::absence_of(PROFILE, &profile.resource.name);
            if finding.message.starts_with(&absence) {
                let file = &input.source_of(profile).name;
                finding.message = format!(
                    "{absence}; there is one in {file}, but nothing brings it into this build"
                );
                finding.fix = HELP.into();
                break;
            }
        }
    }
}
