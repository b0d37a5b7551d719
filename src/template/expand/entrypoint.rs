//! Entrypoints that reach the cluster as written.
//!
//! KubeRay pastes an entrypoint into the submitter's bash script, Kubernetes fills in `$(NAME)` in
//! that script, and `ray job submit` joins its arguments again, in Ray 2.52 and 2.55 with double
//! quotes and only round arguments with spaces.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::model::shell;

const ENCODED: (&str, &str) = ("bash -c 'source <(echo ", " | base64 -d)'");

/// How an entrypoint is emitted.
#[derive(Debug, PartialEq, Eq)]
pub struct Wrapped {
    /// The text for `spec.entrypoint`.
    pub command: String,
    /// Whether people cannot read that text.
    pub is_encoded: bool,
}

/// The plainest form that survives the way to the cluster.
pub fn wrap(text: &str) -> Wrapped {
    let text = text.trim();
    let is_encoded = text
        .contains(|c: char| matches!(c, '$' | '`' | '\\') || (c.is_control() && c != '\n'))
        || !text.contains(' ');
    if text.chars().all(|c| c == ' ' || shell::is_plain(c)) {
        Wrapped {
            command: text.to_owned(),
            is_encoded: false,
        }
    } else if is_encoded {
        Wrapped {
            command: [ENCODED.0, &BASE64_STANDARD.encode(text), ENCODED.1].concat(),
            is_encoded,
        }
    } else {
        Wrapped {
            command: format!("bash -c {}", shell::quote(text)),
            is_encoded,
        }
    }
}

/// The text that [`wrap`] turns into exactly this command, if there is one.
pub fn unwrap(command: &str) -> Option<String> {
    let encoded = command
        .strip_prefix(ENCODED.0)
        .and_then(|rest| rest.strip_suffix(ENCODED.1));
    let decoded =
        encoded.and_then(|encoded| String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok());
    let candidates = decoded
        .into_iter()
        .chain(shell::read(command).words.pop())
        .chain([command.to_owned()]);
    candidates
        .into_iter()
        .find(|text| wrap(text).command == command)
}
