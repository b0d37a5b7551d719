//! Imports go one way: down the table in docs/architecture.md, and never in a circle within a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::Visit;

use crate::support::ROOT;

/// The names from the crate's root to a module or item.
type Names = Vec<String>;

/// What one file takes from the rest of the crate.
#[derive(Default)]
struct Module {
    names: Names,
    children: BTreeSet<String>,
    /// Each name that a `use` brings in, and what it stands for.
    imports: BTreeMap<String, Names>,
    /// The paths that the code spells out.
    paths: Vec<Names>,
}

impl Module {
    /// A path from the crate's root, unless it leads to another crate or starts with an imported name.
    fn absolute(&self, path: &[String]) -> Option<Names> {
        let (first, rest) = path.split_first()?;
        let supers = path.iter().take_while(|name| *name == "super").count();

        if first == "crate" {
            Some(rest.to_vec())
        } else if supers > 0 || self.children.contains(first) {
            Some([&self.names[..self.names.len() - supers], &path[supers..]].concat())
        } else {
            None
        }
    }

    fn add_imports(&mut self, tree: &syn::UseTree, prefix: &[String]) {
        let extended = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (path, alias) = match tree {
            syn::UseTree::Path(step) => {
                return self.add_imports(&step.tree, &extended(&step.ident));
            }
            syn::UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|tree| self.add_imports(tree, prefix));
            }
            syn::UseTree::Glob(_) => (prefix.to_vec(), format!("{prefix:?}::*")),
            syn::UseTree::Name(name) if name.ident == "self" => {
                (prefix.to_vec(), prefix.last().unwrap().clone())
            }
            syn::UseTree::Name(name) => (extended(&name.ident), name.ident.to_string()),
            syn::UseTree::Rename(name) => (extended(&name.ident), name.rename.to_string()),
        };
        if let Some(path) = self.absolute(&path) {
            self.imports.insert(alias, path);
        }
    }
}

impl Visit<'_> for Module {
    /// Inline modules hold only tests and the exports for tests.
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.children.insert(item.ident.to_string());
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_imports(&item.tree, &[]);
    }

    /// `pub(super)` is no import.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(
                path.segments
                    .iter()
                    .map(|segment| segment.ident.to_string())
                    .collect(),
            );
        }
        syn::visit::visit_path(self, path);
    }
}

fn modules() -> BTreeMap<Names, Module> {
    let source = Path::new(ROOT).join("src");
    let mut modules = BTreeMap::new();
    for entry in walkdir::WalkDir::new(&source) {
        let file = entry.unwrap().into_path();
        if file.extension().is_none_or(|extension| extension != "rs")
            || file.ends_with("src/main.rs")
        {
            continue;
        }

        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let mut names: Names = relative
            .iter()
            .map(|name| name.to_str().unwrap().to_owned())
            .collect();
        names.retain(|name| name != "mod" && name != "lib");

        let mut module = Module {
            names: names.clone(),
            ..Module::default()
        };
        module.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
        modules.insert(names, module);
    }
    modules
}

/// The module that defines what a path names, found through any re-exports.
fn home(path: &[String], modules: &BTreeMap<Names, Module>) -> Names {
    let depth = (0..=path.len())
        .rfind(|depth| modules.contains_key(&path[..*depth]))
        .unwrap();
    let re_export = path
        .get(depth)
        .and_then(|name| modules[&path[..depth]].imports.get(name));

    match re_export {
        Some(original) => home(&[original, &path[depth + 1..]].concat(), modules),
        None => path[..depth].to_vec(),
    }
}

/// Each pair of siblings of which the first uses the second, with one file that does so.
/// A `mod.rs` is no sibling of its folder's files: it may call them, and hold what they share.
fn uses_between_siblings() -> BTreeMap<(Names, Names), String> {
    let modules = modules();
    let mut uses = BTreeMap::new();
    for (user, module) in &modules {
        let spelled_out =
            module
                .paths
                .iter()
                .filter_map(|path| match module.imports.get(&path[0]) {
                    Some(imported) => Some([imported, &path[1..]].concat()),
                    None => module.absolute(path),
                });
        for path in module.imports.values().cloned().chain(spelled_out) {
            let used = home(&path, &modules);
            if let Some(depth) = user.iter().zip(&used).position(|(one, other)| one != other) {
                let example = format!("{} uses {}", user.join("::"), path.join("::"));
                uses.insert((user[..=depth].to_vec(), used[..=depth].to_vec()), example);
            }
        }
    }
    uses
}

#[test]
fn a_folder_imports_only_from_those_below_it_in_the_architectures_table() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let section = page
        .split("\n## ")
        .find(|section| section.starts_with("The folders"))
        .unwrap();
    let rows: Vec<&str> = section
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('`').next())
        .collect();
    let row_of = |name: &str| {
        let row = rows
            .iter()
            .position(|row| row.trim_end_matches(".rs") == name);
        row.unwrap_or_else(|| panic!("`{name}` has no row"))
    };

    let mut uses = uses_between_siblings();
    uses.retain(|(user, _), _| user.len() == 1);
    assert!(uses.len() > rows.len());

    uses.retain(|(user, used), _| row_of(&used[0]) < row_of(&user[0]));
    assert!(uses.is_empty(), "imports from above: {:#?}", uses.values());
}

#[test]
fn no_files_or_folders_import_each_other_in_a_circle() {
    let mut uses = uses_between_siblings();

    // A use stays only while others lead to it and on from it, so only circles are left.
    loop {
        let before = uses.len();
        let (users, used): (BTreeSet<Names>, BTreeSet<Names>) = uses.keys().cloned().unzip();
        uses.retain(|(from, to), _| used.contains(from) && users.contains(to));
        if uses.len() == before {
            break;
        }
    }

    assert!(uses.is_empty(), "circles: {:#?}", uses.values());
}
