//! The names that tie an output to its template: its mark, its file's name and its own.

use crate::finding::Resource;
use crate::pipeline::input::{Input, Item, Provenance};
use crate::template::HASH_DIGITS;

/// The value of `rayform.dev/template` on a template's outputs.
pub fn mark_of(template: &Item) -> String {
    template.resource.qualified_name()
}

/// The name of an output's own file, without its extension.
pub fn file_stem(output: &Resource) -> String {
    stem_of(&output.kind, &output.name)
}

pub fn stem_of(kind: &str, name: &str) -> String {
    format!("{}_{name}", kind.to_lowercase())
}

/// The stems under which an earlier output is replaced where it lies: its file's and its own.
pub fn stems_of(earlier: &Item) -> impl Iterator<Item = String> {
    let Resource { kind, name, .. } = &earlier.resource;
    let names = [
        name_in_file(earlier.marks().file_name(), earlier),
        Some(name.as_str()),
    ];
    names.into_iter().flatten().map(|name| stem_of(kind, name))
}

/// The name of a rerun job or of a job's files, without the part that changes with each edit.
pub fn without_hash(name: &str) -> &str {
    match name.rsplit_once('-') {
        Some((start, end)) if is_hash(end) => start,
        _ => name,
    }
}

fn is_hash(text: &str) -> bool {
    text.len() == HASH_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The object's name in the name of a generated file: `<kind>_<name>[_<namespace>][_<number>].yaml`.
pub fn name_in_file<'a>(file: &'a str, output: &Item) -> Option<&'a str> {
    let mut parts = file.strip_suffix(".yaml")?.split('_');
    let kind = parts.next()?;
    let name = parts.next()?;
    if kind != output.resource.kind.to_lowercase() {
        return None;
    }

    let mark = &output.marks().template;
    let marked_namespace = mark.split_once('/').map(|(namespace, _)| namespace);
    for part in parts {
        let is_number = part.parse::<usize>().is_ok();
        if !is_number && Some(part) != marked_namespace {
            return None;
        }
    }
    Some(name)
}

/// The name of an item's file, if that is known.
pub fn file_name<'a>(item: &'a Item, input: &'a Input) -> Option<&'a str> {
    path(item, input)?.rsplit('/').next()
}

/// The directory of an item's file, if that is known and not the top one.
pub fn directory<'a>(item: &'a Item, input: &'a Input) -> Option<&'a str> {
    let (directory, _) = path(item, input)?.rsplit_once('/')?;
    Some(directory)
}

fn path<'a>(item: &'a Item, input: &'a Input) -> Option<&'a str> {
    // kustomize invents paths.
    if item.marks().is_from_kustomize {
        return None;
    }

    let source = input.source_of(item);
    let path = match source.provenance {
        Provenance::Built | Provenance::Rendered => return None,
        Provenance::Host => item.marks().path.as_str(),
        Provenance::File | Provenance::Stray | Provenance::Context => source.name.as_str(),
    };

    // Standard input and pipes have names too, but without an extension.
    let has_extension = path.rsplit('/').next()?.contains('.');
    if has_extension { Some(path) } else { None }
}
