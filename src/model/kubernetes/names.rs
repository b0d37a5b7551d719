//! The syntax of names, labels and paths.

use std::fmt;
use std::net::IpAddr;

/// A syntax that the API server demands of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// An RFC 1123 label.
    DnsLabel,
    /// An RFC 1035 label, which starts with a letter.
    ServiceName,
    /// An RFC 1123 subdomain.
    DnsSubdomain,
    /// A label's key.
    LabelKey,
    /// A label's value.
    LabelValue,
    /// An annotation's key.
    AnnotationKey,
    /// An IANA service name.
    PortName,
    /// A key of a ConfigMap or Secret.
    DataKey,
    /// An environment variable's name.
    EnvName,
    /// A path that stays inside its directory.
    InnerPath,
    /// An IP address.
    Ip,
    /// A block of IP addresses.
    Cidr,
    /// A host's name, which may start with `*.`.
    Host,
    /// An HTTP header's name.
    HeaderName,
}

impl Syntax {
    /// Whether the text has this syntax.
    pub fn allows(self, text: &str) -> bool {
        match self {
            Syntax::DnsLabel => text.len() <= 63 && is_dns_word(text),
            Syntax::ServiceName => {
                Syntax::DnsLabel.allows(text) && text.starts_with(|c: char| c.is_ascii_lowercase())
            }
            Syntax::DnsSubdomain => text.len() <= 253 && text.split('.').all(is_dns_word),
            Syntax::LabelKey => match text.split_once('/') {
                Some((prefix, name)) => Syntax::DnsSubdomain.allows(prefix) && is_label_word(name),
                None => is_label_word(text),
            },
            Syntax::LabelValue => text.is_empty() || is_label_word(text),
            Syntax::AnnotationKey => Syntax::LabelKey.allows(&text.to_ascii_lowercase()),
            Syntax::PortName => {
                text.len() <= 15
                    && is_dns_word(text)
                    && !text.contains("--")
                    && text.contains(|c: char| c.is_ascii_lowercase())
            }
            Syntax::DataKey => {
                (1..=253).contains(&text.len())
                    && text != "."
                    && !text.starts_with("..")
                    && consists_of(text, b"-_.")
            }
            Syntax::EnvName => {
                !text.is_empty()
                    && text
                        .bytes()
                        .all(|byte| matches!(byte, b' '..=b'~') && byte != b'=')
            }
            Syntax::InnerPath => !text.starts_with('/') && text.split('/').all(|part| part != ".."),
            Syntax::Ip => address(text).is_some(),
            Syntax::Cidr => Network::parse(text).is_some(),
            Syntax::Host => Syntax::DnsSubdomain.allows(text.strip_prefix("*.").unwrap_or(text)),
            Syntax::HeaderName => !text.is_empty() && consists_of(text, b"-"),
        }
    }
}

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

/// A block of IP addresses.
#[derive(Clone, Copy, Debug)]
pub struct Network {
    is_v4: bool,
    /// The address, from the highest bit down.
    bits: u128,
    prefix: u32,
}

impl Network {
    /// Reads `10.0.0.0/8` or `fd00::/64`.
    pub fn parse(text: &str) -> Option<Network> {
        let (start, prefix) = text
            .split_once('/')
            .filter(|(_, prefix)| !prefix.starts_with('+'))?;
        let (bits, width) = match address(start)? {
            IpAddr::V4(start) => (u128::from(start.to_bits()) << 96, 32),
            IpAddr::V6(start) => (start.to_bits(), 128),
        };
        Some(Network {
            is_v4: width == 32,
            bits,
            prefix: prefix.parse().ok().filter(|prefix| *prefix <= width)?,
        })
    }

    /// Whether the block lies inside a larger one.
    pub fn is_part_of(self, whole: Network) -> bool {
        self.is_v4 == whole.is_v4
            && self.prefix > whole.prefix
            && (self.bits ^ whole.bits).leading_zeros() >= whole.prefix
    }
}

/// Reads an IP address. Unlike Rust, Kubernetes takes leading zeros in IPv4.
pub fn address(text: &str) -> Option<IpAddr> {
    let number = |part: &str| part.parse::<u8>().ok().filter(|_| !part.starts_with('+'));
    let numbers: Option<Vec<u8>> = text.split('.').map(number).collect();
    numbers
        .and_then(|numbers| <[u8; 4]>::try_from(numbers).ok())
        .map(IpAddr::from)
        .or(text.parse().ok())
}

fn consists_of(text: &str, others: &[u8]) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || others.contains(&byte))
}

fn has_alphanumeric_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(u8::is_ascii_alphanumeric)
        && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn is_dns_word(text: &str) -> bool {
    has_alphanumeric_ends(text)
        && text
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && has_alphanumeric_ends(text) && consists_of(text, b"-_.")
}
