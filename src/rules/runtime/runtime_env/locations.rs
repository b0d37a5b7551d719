//! The paths and URIs from which a runtime environment gets its code.
//! Mirrors `parse_uri` and `validate_uri`.

use super::Route;
use crate::model::ray::uri::{self, SCHEMES, Source, Uri};
use crate::rules::runtime::review::{Review, Verdict};
use crate::yaml::Node;

/// A path or URI in an environment.
#[derive(Clone, Copy)]
struct Location<'a> {
    node: &'a Node,
    purpose: Purpose,
    route: Route,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    WorkingDir,
    Module,
}

pub(super) fn check<'a>(environment: &'a Node, route: Route, review: &mut Review<'a>) {
    let location = |node, purpose| Location {
        node,
        purpose,
        route,
    };

    check_location(
        location(&environment["working_dir"], Purpose::WorkingDir),
        review,
    );
    for module in environment["py_modules"].items() {
        check_location(location(module, Purpose::Module), review);
    }
}

fn check_location<'a>(location: Location<'a>, review: &mut Review<'a>) {
    let Some(text) = location.node.as_str() else {
        return;
    };
    let Some(uri) = Uri::parse(text) else {
        check_local_path(location, review);
        return;
    };
    let Some(scheme) = uri.scheme() else {
        check_unknown_scheme(location, uri, review);
        return;
    };

    if !scheme.versions.has(review.version) {
        let absence = scheme.versions.explain_absence(review.version);
        let predicate = format!("has no scheme `{}`; {absence}", scheme.name);
        review.note(Verdict::Unsupported, location.node, predicate);
        return;
    }

    match scheme.source {
        Source::Remote => check_package(location, uri, review),
        Source::Uploaded if review.version >= uri::STRICT_ENDINGS => {
            check_package(location, uri, review)
        }
        Source::Local => check_directory_on_nodes(location, uri, review),
        Source::Uploaded | Source::Cache => {}
    }
}

fn check_local_path<'a>(location: Location<'a>, review: &mut Review<'a>) {
    let is_uploaded = location.route == Route::Submitter;
    // The job API takes an empty working directory for none.
    let is_unset = location.route == Route::JobApi
        && location.purpose == Purpose::WorkingDir
        && location.node.text().is_empty();

    if !is_uploaded && !is_unset {
        review
            .refuse(location.node, "needs a URI here, since nothing uploads a local path")
            .help("Give the URI of an archive, such as `s3://bucket/code.zip`, or put the code in the image and remove this.");
    }
}

fn check_unknown_scheme<'a>(location: Location<'a>, uri: Uri<'_>, review: &mut Review<'a>) {
    // The submitter takes it for a path with a colon.
    if location.route == Route::Submitter && !uri.rest.starts_with("//") {
        return;
    }

    let remote_schemes: Vec<&str> = SCHEMES
        .iter()
        .filter(|scheme| scheme.source == Source::Remote && scheme.versions.has(review.version))
        .map(|scheme| scheme.name)
        .collect();
    let predicate = format!("downloads only from `{}`", remote_schemes.join("`, `"));
    review.note(Verdict::Unsupported, location.node, predicate);
}

fn check_directory_on_nodes<'a>(location: Location<'a>, uri: Uri<'_>, review: &mut Review<'a>) {
    let is_absolute = uri.rest.starts_with("///");
    let is_package =
        uri::endings(review.version).any(|ending| location.node.text().ends_with(ending));

    if !is_absolute || is_package {
        review.refuse(
            location.node,
            "needs the absolute path of a directory after `local://`",
        );
    }
}

/// Checks that a URI names a file which Ray can unpack.
fn check_package<'a>(location: Location<'a>, uri: Uri<'_>, review: &mut Review<'a>) {
    let name = uri.file_name();
    let endings: Vec<&str> = uri::endings(review.version)
        .filter(|ending| location.purpose == Purpose::Module || *ending != uri::WHEEL)
        .collect();
    if endings.iter().any(|ending| name.ends_with(ending)) {
        return;
    }

    // Before the check was the same everywhere, only the submitter told a working directory from a module.
    let takes_any_wheel =
        location.route != Route::Submitter && review.version < uri::STRICT_ENDINGS;
    if takes_any_wheel && name.ends_with(uri::WHEEL) {
        return;
    }

    // Ray may learn another format, but a URI without an ending has none.
    let verdict = if name.contains('.') {
        Verdict::Unsupported
    } else {
        Verdict::Refused
    };
    let predicate = format!(
        "needs the URI of a file that ends in `{}`",
        endings.join("`, `")
    );
    review.note(verdict, location.node, predicate);
}
