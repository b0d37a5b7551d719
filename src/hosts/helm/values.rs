//! A release's values as arguments of `helm`. Each file is copied, so that Helm opens no path or
//! URL that the repository names.

use std::path::Path;

use anyhow::{Result, ensure};

use super::listing;
use super::private_copy::write_file;
use super::release::Values;
use super::repository::Repository;
use crate::hosts::signs::Signs;
use crate::yaml::{self, Node, to_json};

/// Writes the files into the directory that Helm runs in, and gives the arguments.
pub fn arguments(all: &[Values], repository: &Repository, directory: &Path) -> Result<Vec<String>> {
    let mut arguments = Vec::new();
    for (index, values) in all.iter().enumerate() {
        if let Some(path) = key_path(values) {
            ensure!(
                is_one_key(path),
                "the name of a parameter is empty, or has a `=` or `,` without a backslash"
            );
            // Helm orders its flags by their kind, and not by their place.
            if all[index + 1..]
                .iter()
                .any(|later| sets(later, path, repository))
            {
                continue;
            }
        }

        let copy = copy_name(index);
        let write_copy = |bytes: &[u8]| write_file(&directory.join(&copy), bytes);
        arguments.push(match values {
            Values::File(file) => {
                write_copy(&read(file, repository)?)?;
                format!("--values={copy}")
            }
            Values::Inline(node) => {
                write_copy(to_json(node).as_bytes())?;
                format!("--values={copy}")
            }
            Values::Set { path, value } => format!("--set={path}={}", escaped(value)),
            Values::SetString { path, value } => format!("--set-string={path}={}", escaped(value)),
            Values::SetFile { path, file } => {
                write_copy(&read(file, repository)?)?;
                format!("--set-file={path}={copy}")
            }
        });
    }
    Ok(arguments)
}

/// What Helm's errors call the values at an index.
pub fn copy_name(index: usize) -> String {
    format!("values-{index}.yaml")
}

/// Whether values may hold a whole Ray object, as under a chart's `extraObjects`.
pub fn may_define_ray(values: &Values, repository: &Repository) -> bool {
    let text = match values {
        Values::File(file) | Values::SetFile { file, .. } => text_of(file, repository),
        Values::Inline(node) => to_json(node),
        Values::Set { value, .. } | Values::SetString { value, .. } => value.clone(),
    };
    Signs::of(&text).may_define_ray()
}

pub fn is_url(file: &Path) -> bool {
    // Joining paths may have merged the two slashes.
    let mut parts = file.iter().map(|part| part.to_string_lossy());
    parts.any(|part| part.len() > "C:".len() && part.ends_with(':'))
}

fn read(file: &Path, repository: &Repository) -> Result<Vec<u8>> {
    // A URL may hold a password, so it is not named.
    ensure!(
        !is_url(file),
        "a values file is a URL, and rayform fetches nothing"
    );
    listing::read(&repository.resolve(file)?)
}

/// Is empty for a file that cannot be read, which [`arguments`] reports.
fn text_of(file: &Path, repository: &Repository) -> String {
    listing::text_of(&read(file, repository).unwrap_or_default())
}

fn key_path(values: &Values) -> Option<&str> {
    match values {
        Values::File(_) | Values::Inline(_) => None,
        Values::Set { path, .. }
        | Values::SetString { path, .. }
        | Values::SetFile { path, .. } => Some(path),
    }
}

/// Whether Helm's `strvals` takes all of a text as one key. With `--set-file`, a second key could
/// name any file.
pub fn is_one_key(path: &str) -> bool {
    let mut characters = path.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' if characters.next().is_none() => return false,
            '=' | ',' => return false,
            _ => {}
        }
    }
    !path.is_empty()
}

/// Whether values give a key a value of their own.
fn sets(values: &Values, path: &str, repository: &Repository) -> bool {
    match values {
        Values::Inline(node) => has_key(node, path),
        Values::File(file) => {
            let text = text_of(file, repository);
            yaml::parse(&text, 0).is_ok_and(|parsed| has_key(&parsed.root, path))
        }
        _ => key_path(values) == Some(path),
    }
}

fn has_key(root: &Node, path: &str) -> bool {
    // A list is replaced as a whole.
    let to_list = path.split('[').next().unwrap_or(path);
    let mut keys = to_list.split('.');
    keys.try_fold(root, Node::entry).is_some()
}

/// Argo CD's `cleanSetParameters`.
pub fn escaped(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    value.replace("\\,", ",").replace(',', "\\,")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(path: &str, value: &str) -> Values {
        Values::Set {
            path: path.to_owned(),
            value: value.to_owned(),
        }
    }

    fn arguments_of(all: &[Values]) -> Result<Vec<String>> {
        let directory = tempfile::tempdir()?;
        arguments(all, &Repository::around(directory.path()), directory.path())
    }

    #[test]
    fn a_later_value_wins_and_a_comma_is_text() {
        let inline = Values::Inline(yaml::parse("a: {b: 2}", 0).ok().unwrap().root);
        let all = [
            set("a.b", "1"),
            set("a.c", "x,y=z"),
            inline,
            set("d", "{x,y}"),
        ];

        assert_eq!(
            arguments_of(&all).unwrap(),
            [
                r"--set=a.c=x\,y=z",
                "--values=values-2.yaml",
                "--set=d={x,y}"
            ]
        );
    }

    #[test]
    fn a_url_or_a_second_key_is_refused() {
        let url = Values::File("https://user:secret@example.com/values.yaml".into());
        let error = arguments_of(&[url]).unwrap_err().to_string();
        assert!(error.contains("is a URL") && !error.contains("secret"));

        assert!(arguments_of(&[set("a=other.txt,b", "1")]).is_err());
        assert!(arguments_of(&[set(r"a\=b\.c", "1")]).is_ok());
    }
}
