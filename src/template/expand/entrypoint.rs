//! Entrypoints that reach the cluster as written.
//!
//! KubeRay's `BuildJobSubmitCommand` pastes an entrypoint into the submitter's bash script,
//! Kubernetes fills in `$(NAME)` in that script, and `ray job submit` joins its arguments again,
//! in Ray 2.52 and 2.55 with double quotes and only round arguments with spaces.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::model::shell;

const BEFORE_BASE64: &str = "bash -c 'source <(echo ";
const AFTER_BASE64: &str = " | base64 -d)'";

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

    if text.chars().all(|c| c == ' ' || shell::is_plain(c)) {
        Wrapped {
            command: text.to_owned(),
            is_encoded: false,
        }
    } else if survives_in_quotes(text) {
        Wrapped {
            command: format!("bash -c {}", shell::quote(text)),
            is_encoded: false,
        }
    } else {
        let encoded = BASE64_STANDARD.encode(text);
        Wrapped {
            command: format!("{BEFORE_BASE64}{encoded}{AFTER_BASE64}"),
            is_encoded: true,
        }
    }
}

/// Whether the text is still the same once Ray has put it in double quotes, which it does only if it has a space.
fn survives_in_quotes(text: &str) -> bool {
    let is_unsafe = |c: char| matches!(c, '$' | '`' | '\\') || (c.is_control() && c != '\n');
    text.contains(' ') && !text.contains(is_unsafe)
}

/// The text that [`wrap`] turns into exactly this command, if there is one.
pub fn unwrap(command: &str) -> Option<String> {
    let if_encoded = decode(command);
    let if_quoted = shell::read(command).words.pop();
    let if_plain = Some(command.to_owned());

    [if_encoded, if_quoted, if_plain]
        .into_iter()
        .flatten()
        .find(|text| wrap(text).command == command)
}

fn decode(command: &str) -> Option<String> {
    let encoded = command
        .strip_prefix(BEFORE_BASE64)?
        .strip_suffix(AFTER_BASE64)?;
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    String::from_utf8(bytes).ok()
}
