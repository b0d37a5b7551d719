//! Ray and Python versions, as `rayVersion` and image tags show them.

use std::fmt;

/// A Ray version without its suffix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RayVersion(pub u64, pub u64, pub u64);

impl RayVersion {
    /// Reads a version as the operator does: `2.52`, `v2.52.0` and any suffix pass; `3` and `02.52` do not.
    pub fn parse(text: &str) -> Option<RayVersion> {
        let text = text.trim_start();
        let text = text.strip_prefix('v').unwrap_or(text);
        match leading_numbers(text).0[..] {
            _ if text.starts_with('0') && !text.starts_with("0.") => None,
            [major, minor] => Some(RayVersion(major, minor, 0)),
            [major, minor, patch, ..] => Some(RayVersion(major, minor, patch)),
            _ => None,
        }
    }
}

impl fmt::Display for RayVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// The dotted numbers at the start of a text, and the rest.
fn leading_numbers(text: &str) -> (Vec<u64>, &str) {
    let (mut numbers, mut rest) = (Vec::new(), text);
    let mut next = Some(text);
    while let Some(part) = next {
        let after = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let Ok(number) = part[..part.len() - after.len()].parse() else {
            break;
        };
        numbers.push(number);
        (rest, next) = (after, after.strip_prefix('.'));
    }
    (numbers, rest)
}

/// What the tag of a Ray image says about its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageTag<'a> {
    /// The Ray version.
    pub ray: RayVersion,
    /// The digits of a `-py312` part.
    pub python: Option<&'a str>,
}

impl ImageTag<'_> {
    /// Reads an image whose last path part contains `ray` and whose tag starts `2.<n>.<n>`.
    pub fn of(image: &str) -> Option<ImageTag<'_>> {
        let (name, tag) = image
            .split('@')
            .next()?
            .rsplit('/')
            .next()?
            .split_once(':')?;
        let (numbers, rest) = leading_numbers(tag);
        let [2, minor, patch, ..] = numbers[..] else {
            return None;
        };
        let mut parts = rest.split('-').filter_map(|part| part.strip_prefix("py"));
        let python = parts.find(|digits| digits.parse::<u32>().is_ok());
        name.contains("ray").then_some(ImageTag {
            ray: RayVersion(2, minor, patch),
            python,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn image_tags_show_versions_only_for_ray_images() {
        let tag =
            ImageTag::of("registry.example:5000/modh/ray:2.58.0-py312-cu128@sha256:ab").unwrap();
        assert_eq!((tag.ray, tag.python), (RayVersion(2, 58, 0), Some("312")));
        for image in [
            "rayproject/app:2.1.0",
            "rayproject/ray:latest",
            "ray:2.58",
            "ray:1.13.0",
            "ray.example:5000/ray",
        ] {
            assert_eq!(ImageTag::of(image), None, "{image}");
        }
    }
}
