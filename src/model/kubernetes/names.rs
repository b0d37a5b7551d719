//! The syntax of names, labels and paths. The upstream functions are apimachinery's.

use std::fmt;

pub use super::network::{Network, address};

const LONGEST_LABEL: usize = 63;
const LONGEST_SUBDOMAIN: usize = 253;
const LONGEST_PORT_NAME: usize = 15;

/// A syntax that the API server demands of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// Mirrors `IsDNS1123Label`.
    DnsLabel,
    /// A DNS label that starts with a letter. Mirrors `IsDNS1035Label`.
    ServiceName,
    /// Mirrors `IsDNS1123Subdomain`.
    DnsSubdomain,
    /// Mirrors `IsLabelKey`.
    LabelKey,
    /// Mirrors `IsLabelValue`.
    LabelValue,
    /// A label key in which case does not matter. Mirrors `ValidateAnnotations`.
    AnnotationKey,
    /// An IANA service name. Mirrors `IsValidPortName`.
    PortName,
    /// A key of a ConfigMap or Secret. Mirrors `IsConfigMapKey`.
    DataKey,
    /// Mirrors `IsRelaxedEnvVarName`.
    EnvName,
    /// A path that stays inside its directory.
    InnerPath,
    /// Mirrors `IsValidIPForLegacyField` without strict validation.
    Ip,
    /// A block of IP addresses. Mirrors `IsValidCIDRForLegacyField` without strict validation.
    Cidr,
    /// A subdomain, or one after `*.`.
    Host,
    /// Mirrors `IsHTTPHeaderName`.
    HeaderName,
}

impl Syntax {
    pub fn allows(self, text: &str) -> bool {
        match self {
            Syntax::DnsLabel => is_dns_label(text),
            Syntax::ServiceName => is_dns_label(text) && text.starts_with(is_lower_case_letter),
            Syntax::DnsSubdomain => is_dns_subdomain(text),
            Syntax::LabelKey => is_label_key(text),
            Syntax::LabelValue => text.is_empty() || is_label_word(text),
            Syntax::AnnotationKey => is_label_key(&text.to_ascii_lowercase()),
            Syntax::PortName => is_port_name(text),
            Syntax::DataKey => is_data_key(text),
            Syntax::EnvName => is_env_name(text),
            Syntax::InnerPath => !text.starts_with('/') && text.split('/').all(|part| part != ".."),
            Syntax::Ip => address(text).is_some(),
            Syntax::Cidr => Network::parse(text).is_some(),
            Syntax::Host => is_dns_subdomain(text.strip_prefix("*.").unwrap_or(text)),
            Syntax::HeaderName => !text.is_empty() && is_alphanumeric_or(text, b"-"),
        }
    }
}

/// What follows "must be" in a message.
impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Syntax::DnsLabel => "at most 63 lower-case letters, digits and inner dashes",
            Syntax::ServiceName => "at most 63 lower-case letters, digits and inner dashes, starting with a letter",
            Syntax::DnsSubdomain => "at most 253 lower-case letters, digits, inner dashes and dots",
            Syntax::LabelKey | Syntax::AnnotationKey => {
                "an optional `domain/`, then at most 63 letters, digits and inner `-`, `_` or `.`"
            }
            Syntax::LabelValue => "at most 63 letters, digits and inner `-`, `_` or `.`",
            Syntax::PortName => {
                "at most 15 lower-case letters, digits and single inner dashes, with at least one letter"
            }
            Syntax::DataKey => "letters, digits, `-`, `_` and `.`, not starting with `..`",
            Syntax::EnvName => "printable ASCII without `=`",
            Syntax::InnerPath => "a relative path without `..`",
            Syntax::Ip => "an IPv4 or IPv6 address",
            Syntax::Cidr => "a block of addresses such as `10.0.0.0/8`",
            Syntax::Host => "lower-case letters, digits, inner dashes and dots, with an optional `*.` in front",
            Syntax::HeaderName => "letters, digits and dashes",
        })
    }
}

// Upstream uses regular expressions. These tests run on every name and label, and need no compiling.

fn is_dns_label(text: &str) -> bool {
    text.len() <= LONGEST_LABEL && is_dns_word(text)
}

fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= LONGEST_SUBDOMAIN && text.split('.').all(is_dns_word)
}

fn is_label_key(text: &str) -> bool {
    match text.split_once('/') {
        Some((domain, name)) => is_dns_subdomain(domain) && is_label_word(name),
        None => is_label_word(text),
    }
}

fn is_port_name(text: &str) -> bool {
    text.len() <= LONGEST_PORT_NAME
        && is_dns_word(text)
        && !text.contains("--")
        && text.contains(is_lower_case_letter)
}

fn is_data_key(text: &str) -> bool {
    // A key becomes the name of a file when it is mounted.
    let is_reserved = text == "." || text.starts_with("..");

    (1..=LONGEST_SUBDOMAIN).contains(&text.len())
        && !is_reserved
        && is_alphanumeric_or(text, b"-_.")
}

fn is_env_name(text: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b' '..=b'~') && byte != b'=';
    !text.is_empty() && text.bytes().all(is_allowed)
}

/// Lower-case letters, digits and inner dashes, of any length.
fn is_dns_word(text: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    has_alphanumeric_ends(text) && text.bytes().all(is_allowed)
}

/// A label's value, or the part of its key after the domain.
fn is_label_word(text: &str) -> bool {
    text.len() <= LONGEST_LABEL && has_alphanumeric_ends(text) && is_alphanumeric_or(text, b"-_.")
}

fn is_alphanumeric_or(text: &str, others: &[u8]) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

fn has_alphanumeric_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn is_lower_case_letter(character: char) -> bool {
    character.is_ascii_lowercase()
}
