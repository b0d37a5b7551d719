//! Rendering in place, as kpt does: the template stays, and each output has a file beside it.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::splice::Style;
use crate::finding::Resource;
use crate::model::kubernetes::annotations::{
    self, LEGACY_PATH, LOCAL_CONFIG, PACKAGE_PATH, PATH, TEMPLATE,
};
use crate::pipeline::input::{Item, Source};
use crate::pipeline::{GENERATED, file_stem, mark_of, stems_of};
use crate::yaml::{self, Aliases, Node, Text};

/// The item with the local-config annotation, or `None` if it has it. Where a line can be
/// inserted, every other byte stays.
pub fn as_local_config(
    item: &Item,
    root: &Node,
    sources: &[Source],
    style: Style,
) -> Option<String> {
    if item.marks().is_local_config {
        return None;
    }
    let mut expected = root.clone();
    annotations::set(&mut expected, LOCAL_CONFIG, Node::built_in("true"));
    let text = item.text(sources);
    let first_key = root["metadata"]["annotations"]
        .entries()
        .iter()
        .map(|(_, value)| value.at.offset())
        .min();
    let inserted = first_key
        .filter(|offset| item.range.contains(offset))
        .and_then(|offset| {
            let (before, after) = text.split_at(offset - item.range.start);
            let indent = &before[before.rfind('\n').map_or(0, |newline| newline + 1)..];
            let as_line = style.with_line_ends(format!("{LOCAL_CONFIG}: \"true\"\n{indent}"));
            let candidates = [as_line, format!("\"{LOCAL_CONFIG}\": \"true\", ")]
                .map(|entry| [before, &entry, after].concat());
            let reads_right = |edited: &String| {
                yaml::reparse(edited, 0, 0..edited.len(), item.layout, &Aliases::new())
                    .is_ok_and(|parsed| parsed.root == expected && parsed.problems.is_empty())
            };
            candidates
                .into_iter()
                .skip(usize::from(!indent.trim().is_empty()))
                .find(reads_right)
        });
    Some(inserted.unwrap_or_else(|| {
        let mut entry = String::new();
        style.append(&mut entry, &expected, None);
        entry
    }))
}

/// The comment at the top of a template's generated files.
pub fn comment(template: &Item) -> Option<String> {
    let file = template
        .marks()
        .path
        .rsplit('/')
        .next()
        .filter(|file| !file.is_empty())?;
    // Without the namespace, which a later mutator may change.
    let Resource { kind, name, .. } = &template.resource;
    Some(format!(
        "{GENERATED} from {kind} {name} in {file}. Edit that and render again."
    ))
}

/// The files of the package.
pub struct Files<'a> {
    items: &'a [Item],
    index: OnceLock<Index<'a>>,
}

struct Index<'a> {
    /// By package and path.
    taken: HashSet<(&'a str, &'a str)>,
    /// The templates that share a directory and a name, and so would share file names.
    namesakes: HashMap<(&'a str, &'a str, &'a str), usize>,
}

impl<'a> Files<'a> {
    pub fn new(items: &'a [Item]) -> Files<'a> {
        Files {
            items,
            index: OnceLock::new(),
        }
    }

    pub fn placement<'p>(
        &'p self,
        template: &'p Item,
        earlier: &[&'p Item],
        sources: &'p [Source],
    ) -> Placement<'p, 'a> {
        let earlier = earlier
            .iter()
            .flat_map(|item| stems_of(item).map(|stem| (stem, *item)))
            .collect();
        Placement {
            files: self,
            template,
            sources,
            earlier,
        }
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let mut index = Index {
                taken: HashSet::new(),
                namesakes: HashMap::new(),
            };
            for item in self.items {
                index
                    .taken
                    .insert((&item.marks().package, &item.marks().path));
                if item.resource.kind == crate::template::TEMPLATE {
                    *index.namesakes.entry(name_in_directory(item)).or_default() += 1;
                }
            }
            index
        })
    }
}

fn name_in_directory(template: &Item) -> (&str, &str, &str) {
    let path = &template.marks().path;
    (
        &template.marks().package,
        &path[..path.rfind('/').map_or(0, |slash| slash + 1)],
        &template.resource.name,
    )
}

/// Where one template's outputs go.
pub struct Placement<'p, 'a> {
    files: &'p Files<'a>,
    template: &'p Item,
    sources: &'p [Source],
    earlier: HashMap<String, &'p Item>,
}

impl Placement<'_, '_> {
    /// Marks an output, and gives it the place of the object that it replaces, or a new file.
    pub fn place(&self, mut output: Node) -> Node {
        let stem = file_stem(&Resource::of(&output));
        let marks = self.template.marks();
        let mut entries: Vec<(Text, Node)> =
            vec![(TEMPLATE.into(), Node::built_in(mark_of(self.template)))];
        if let Some(replaced) = self.earlier.get(&stem) {
            // The mark stays too, since a later mutator may have changed the template's namespace.
            let books = replaced.root(self.sources)["metadata"]["annotations"].filter(|key, _| {
                key == TEMPLATE || (annotations::is_bookkeeping(key) && key != LOCAL_CONFIG)
            });
            entries.extend_from_slice(books.entries());
        } else if !marks.path.is_empty() {
            let path = Node::built_in(self.new_path(&stem));
            entries.extend([
                (PATH.into(), path.clone()),
                (LEGACY_PATH.into(), path),
                (
                    PACKAGE_PATH.into(),
                    Node::built_in(marks.package.as_str()).unless_empty(),
                ),
            ]);
        }
        entries
            .into_iter()
            .for_each(|(key, value)| annotations::set(&mut output, &key, value));
        output
    }

    fn new_path(&self, stem: &str) -> String {
        let (index, key @ (package, directory, _)) =
            (self.files.index(), name_in_directory(self.template));
        let namespace = &self.template.resource.namespace;
        let stem = if index.namesakes.get(&key) > Some(&1) && !namespace.is_empty() {
            format!("{stem}_{namespace}")
        } else {
            stem.to_owned()
        };
        let mut candidates = (1..).map(|count| {
            if count == 1 {
                format!("{directory}{stem}.yaml")
            } else {
                format!("{directory}{stem}_{count}.yaml")
            }
        });
        candidates
            .find(|path| !index.taken.contains(&(package, path)))
            .unwrap_or_default()
    }
}
