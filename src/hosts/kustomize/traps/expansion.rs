//! A template at the moment of its expansion: the one argument that every trap gets.

use super::split_route::SplitRoute;
use crate::yaml::{Node, Origin, Path, visit};

pub struct Expansion<'a> {
    pub template: &'a Node,
    pub outputs: &'a [Node],
    /// The profiles that it extends.
    pub profiles: Vec<&'a Node>,
    /// One for each overlay that the outputs go on to. All are alike up to this run.
    pub template_routes: Vec<SplitRoute<'a>>,
    pub profile_routes: Vec<SplitRoute<'a>>,
}

/// A field of a template or profile.
pub struct Field<'a> {
    pub document: &'a Node,
    pub path: Path,
}

impl<'a> Expansion<'a> {
    pub fn all_routes(&self) -> impl Iterator<Item = &SplitRoute<'a>> {
        self.template_routes.iter().chain(&self.profile_routes)
    }

    /// The field that a value in an output comes from.
    pub fn field_at(&self, at: Origin) -> Option<Field<'a>> {
        for &document in self.profiles.iter().rev() {
            if let Some(path) = path_to(document, at) {
                return Some(Field { document, path });
            }
        }

        Some(Field {
            document: self.template,
            path: path_to(self.template, at)?,
        })
    }
}

/// The path to the last node of a document that has this origin.
pub fn path_to(document: &Node, at: Origin) -> Option<Path> {
    let mut found = None;
    visit(document, &mut |path, node| {
        if node.at == at {
            found = Some(path.clone());
        }
    });
    found
}
