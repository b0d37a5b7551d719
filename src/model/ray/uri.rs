//! Where a runtime environment's code may come from. Mirrors Ray's `parse_uri` and `validate_uri`.

use super::{Minor, Span};

/// What Ray does with a URI of some scheme.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// It downloads an archive.
    Remote,
    /// It uses a directory that is on every node.
    Local,
    /// It takes a package that was uploaded to the cluster.
    Uploaded,
    /// It names one of its own caches.
    Cache,
}

/// A scheme that Ray knows.
#[derive(Debug)]
pub struct Scheme {
    /// The part before the colon.
    pub name: &'static str,
    pub source: Source,
    /// The versions that have it.
    pub versions: Span,
}

const fn scheme(name: &'static str, source: Source, versions: Span) -> Scheme {
    Scheme {
        name,
        source,
        versions,
    }
}

/// Mirrors `Protocol`.
pub static SCHEMES: &[Scheme] = &[
    scheme("https", Source::Remote, Span::ALL),
    scheme("http", Source::Remote, Span::ALL.since(56)),
    scheme("s3", Source::Remote, Span::ALL),
    scheme("gs", Source::Remote, Span::ALL),
    scheme("azure", Source::Remote, Span::ALL.since(48)),
    scheme("abfss", Source::Remote, Span::ALL.since(50)),
    scheme("file", Source::Remote, Span::ALL),
    scheme("local", Source::Local, Span::ALL.since(60)),
    scheme("gcs", Source::Uploaded, Span::ALL),
    scheme("conda", Source::Cache, Span::ALL),
    scheme("pip", Source::Cache, Span::ALL),
    scheme("uv", Source::Cache, Span::ALL.since(40)),
];

/// The ending of a wheel, which can be a module but no working directory.
pub const WHEEL: &str = ".whl";

/// From this version on, one function checks the ending of every package, on the client and on the cluster.
pub const STRICT_ENDINGS: Minor = Minor(60);

/// A kind of package that Ray can unpack.
struct Format {
    ending: &'static str,
    versions: Span,
}

const fn format(ending: &'static str, versions: Span) -> Format {
    Format { ending, versions }
}

static FORMATS: &[Format] = &[
    format(".zip", Span::ALL),
    format(WHEEL, Span::ALL),
    format(".tar.gz", Span::ALL.since(56)),
    format(".tgz", Span::ALL.since(56)),
    format(".tar.xz", Span::ALL.since(60)),
];

/// The endings of the packages that a version can unpack.
pub fn endings(version: Minor) -> impl Iterator<Item = &'static str> {
    FORMATS
        .iter()
        .filter(move |format| format.versions.has(version))
        .map(|format| format.ending)
}

/// A URI, as Python's `urlparse` splits it.
#[derive(Clone, Copy, Debug)]
pub struct Uri<'a> {
    scheme: &'a str,
    /// What follows the scheme's colon.
    pub rest: &'a str,
}

impl<'a> Uri<'a> {
    /// Splits a URI. A path has no scheme, and gives `None`.
    pub fn parse(text: &'a str) -> Option<Uri<'a>> {
        let (scheme, rest) = text.trim_start().split_once(':')?;
        if !has_scheme_syntax(scheme) {
            return None;
        }
        Some(Uri { scheme, rest })
    }

    /// Its scheme, if any version of Ray has it.
    pub fn scheme(self) -> Option<&'static Scheme> {
        SCHEMES
            .iter()
            .find(|scheme| scheme.name.eq_ignore_ascii_case(self.scheme))
    }

    /// The last part of its host and path, by whose ending Ray tells the format.
    pub fn file_name(self) -> &'a str {
        let host_and_path = before_any(self.rest, &['?', '#']);
        // `urlparse` drops line breaks, such as the one that ends a YAML block.
        let host_and_path = host_and_path.trim_end_matches(['\n', '/']);
        let last_part = host_and_path.rsplit('/').next().unwrap_or_default();

        // What follows a `;` are parameters.
        before_any(last_part, &[';'])
    }
}

fn has_scheme_syntax(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'))
}

/// The text up to the first of the separators, or all of it.
fn before_any<'a>(text: &'a str, separators: &[char]) -> &'a str {
    text.split(separators).next().unwrap_or_default()
}
