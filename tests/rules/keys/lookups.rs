//! Finds the string literals that end up as the key of a lookup.

use std::collections::BTreeSet;

use syn::parse::ParseStream;
use syn::visit::{self, Visit};
use syn::{Expr, Pat};

use super::values::{Literal, Scope, Slot, Values, function_name};

/// The methods of `Node` and `Type` whose first argument is a key. Other functions that take a key
/// need no entry, since their bodies lead to one of these or to an index.
const TAKING_A_KEY: [&str; 9] = [
    "child",
    "child_mut",
    "default_of",
    "entry",
    "find",
    "get",
    "has",
    "remove",
    "set",
];

/// A walk through the source follows a key through at least one constant or call.
const WALKS: usize = 6;

pub struct SourceFile {
    name: String,
    pub syntax: syn::File,
}

impl SourceFile {
    pub fn parse(name: &str, text: &str) -> SourceFile {
        SourceFile {
            name: name.to_owned(),
            syntax: syn::parse_file(text).unwrap_or_else(|error| panic!("{name}: {error}")),
        }
    }
}

pub fn find_keys(files: &[SourceFile]) -> BTreeSet<Literal> {
    let mut finder = Finder::default();
    for _ in 0..WALKS {
        // An earlier walk may have taken a constant for another file's of the same name.
        finder.keys.clear();
        for file in files {
            finder.scope.file = file.name.clone();
            finder.scope.imported_from.clear();
            finder.visit_file(&file.syntax);
        }
    }

    // Empty text stands for no key at all.
    finder.keys.retain(|key| !key.text.is_empty());
    finder.keys
}

#[derive(Default)]
struct Finder {
    scope: Scope,
    keys: BTreeSet<Literal>,
}

impl Finder {
    fn note_lookup(&mut self, key: &Expr) {
        self.keys.extend(self.scope.values_of(key).literals());
    }

    /// To compare a map's keys with a literal is to look that up.
    fn note_comparison(&mut self, left: &Expr, right: &Expr) {
        if self.scope.values_of(left).has_key_of_map() {
            self.note_lookup(right);
        }
        if self.scope.values_of(right).has_key_of_map() {
            self.note_lookup(left);
        }
    }

    fn note_keys_in_pattern(&mut self, pattern: &Pat) {
        match pattern {
            Pat::Lit(literal) => self
                .keys
                .extend(self.scope.literal(&literal.lit).literals()),
            Pat::Guard(guarded) => self.note_keys_in_pattern(&guarded.pat),
            Pat::Or(choice) => {
                for case in &choice.cases {
                    self.note_keys_in_pattern(case);
                }
            }
            _ => {}
        }
    }

    fn pass_arguments(&mut self, function: &str, arguments: Vec<&Expr>) {
        for (index, argument) in arguments.iter().enumerate() {
            let slot = argument_slot(function, index, arguments.len());
            self.scope.store(slot, self.scope.values_of(argument));
        }
    }

    fn bind_parameters(&mut self, function: &str, parameters: Vec<&Pat>) {
        for (index, parameter) in parameters.iter().enumerate() {
            let slot = argument_slot(function, index, parameters.len());
            self.scope
                .bind(parameter, &self.scope.load_from_all_files(&slot));
        }
    }

    /// Forgets the variables that `walk` binds.
    fn nested(&mut self, walk: impl FnOnce(&mut Finder)) {
        let outer = self.scope.locals.clone();
        walk(self);
        self.scope.locals = outer;
    }

    fn walk_function(&mut self, signature: &syn::Signature, body: &syn::Block) {
        let name = signature.ident.to_string();
        let parameters = signature.inputs.iter().filter_map(|input| match input {
            syn::FnArg::Typed(parameter) => Some(&*parameter.pat),
            syn::FnArg::Receiver(_) => None,
        });

        self.nested(|finder| {
            finder.bind_parameters(&name, parameters.collect());
            visit::visit_block(finder, body);
            finder
                .scope
                .store(Slot::Result(name), finder.scope.result_of(body));
        });
    }

    fn walk_constant(&mut self, name: &syn::Ident, value: &Expr) {
        self.scope.store(
            Slot::Constant(name.to_string()),
            self.scope.values_of(value),
        );
        self.visit_expr(value);
    }

    /// Walks a closure that is called with each of some values, as by `map` or `any`.
    fn walk_closure(&mut self, closure: &syn::ExprClosure, items: &Values) {
        self.nested(|finder| {
            for parameter in &closure.inputs {
                finder.scope.bind(parameter, items);
            }
            finder.visit_expr(&closure.body);
        });
    }
}

impl Visit<'_> for Finder {
    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_use_path(&mut self, path: &syn::UsePath) {
        let imports = match &*path.tree {
            syn::UseTree::Group(group) => group.items.iter().collect(),
            single => vec![single],
        };
        for import in imports {
            if let syn::UseTree::Name(name) = import {
                self.scope
                    .imported_from
                    .insert(name.ident.to_string(), path.ident.to_string());
            }
        }
        visit::visit_use_path(self, path);
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.walk_function(&function.sig, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.walk_function(&function.sig, &function.block);
    }

    fn visit_item_const(&mut self, constant: &syn::ItemConst) {
        self.walk_constant(&constant.ident, &constant.expr);
    }

    fn visit_impl_item_const(&mut self, constant: &syn::ImplItemConst) {
        self.walk_constant(&constant.ident, &constant.expr);
    }

    fn visit_item_static(&mut self, constant: &syn::ItemStatic) {
        self.walk_constant(&constant.ident, &constant.expr);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.nested(|finder| visit::visit_block(finder, block));
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(init) = &local.init else { return };

        if let Pat::Ident(variable) = &local.pat
            && let Expr::Closure(closure) = &*init.expr
        {
            self.nested(|finder| {
                finder
                    .bind_parameters(&variable.ident.to_string(), closure.inputs.iter().collect());
                finder.visit_expr(&closure.body);
            });
            return;
        }

        self.visit_local_init(init);
        self.scope
            .bind(&local.pat, &self.scope.values_of(&init.expr));
    }

    fn visit_expr_let(&mut self, test: &syn::ExprLet) {
        self.visit_expr(&test.expr);
        self.scope
            .bind(&test.pat, &self.scope.values_of(&test.expr));
    }

    fn visit_expr_for_loop(&mut self, each: &syn::ExprForLoop) {
        self.visit_expr(&each.expr);
        self.nested(|finder| {
            finder
                .scope
                .bind(&each.pat, &finder.scope.values_of(&each.expr));
            finder.visit_block(&each.body);
        });
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        self.visit_expr(&choice.expr);

        let matched = self.scope.values_of(&choice.expr);
        for arm in &choice.arms {
            if matched.has_key_of_map() {
                self.note_keys_in_pattern(&arm.pat);
            }
            self.nested(|finder| {
                finder.scope.bind(&arm.pat, &matched);
                finder.visit_arm(arm);
            });
        }
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.walk_closure(closure, &Values::default());
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if let syn::Member::Named(name) = &field.member {
            self.scope.store(
                Slot::Field(name.to_string()),
                self.scope.values_of(&field.expr),
            );
        }
        self.visit_expr(&field.expr);
    }

    fn visit_expr_index(&mut self, lookup: &syn::ExprIndex) {
        self.note_lookup(&lookup.index);
        visit::visit_expr_index(self, lookup);
    }

    fn visit_expr_binary(&mut self, binary: &syn::ExprBinary) {
        if matches!(binary.op, syn::BinOp::Eq(_) | syn::BinOp::Ne(_)) {
            self.note_comparison(&binary.left, &binary.right);
        }
        visit::visit_expr_binary(self, binary);
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if let Some(function) = function_name(call) {
            self.pass_arguments(&function, call.args.iter().collect());
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        let method = call.method.to_string();
        self.pass_arguments(&method, call.args.iter().collect());

        match call.args.first() {
            // Only `Node::find` has two arguments.
            Some(_) if method == "find" && call.args.len() != 2 => {}
            Some(key) if TAKING_A_KEY.contains(&method.as_str()) => self.note_lookup(key),
            // With a reference it is a list's `contains`, and not a string's.
            Some(key @ Expr::Reference(_)) if method == "contains" => {
                self.note_comparison(&call.receiver, key);
            }
            _ => {}
        }

        self.visit_expr(&call.receiver);
        for argument in &call.args {
            match argument {
                Expr::Closure(closure) => {
                    self.walk_closure(closure, &self.scope.values_of(&call.receiver));
                }
                _ => self.visit_expr(argument),
            }
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(expressions_among_tokens).unwrap();
        if call.path.is_ident("matches")
            && let [matched, pattern, ..] = &arguments[..]
        {
            self.note_comparison(matched, pattern);
        }

        for argument in &arguments {
            self.visit_expr(argument);
        }
    }

    /// Hardly anything but a key is written in camel case, so such a word needs no lookup in sight.
    fn visit_lit(&mut self, literal: &syn::Lit) {
        let values = self.scope.literal(literal);
        self.keys
            .extend(values.literals().filter(|word| is_camel_case(&word.text)));
    }
}

fn argument_slot(function: &str, index: usize, count: usize) -> Slot {
    Slot::Argument {
        function: function.to_owned(),
        index,
        count,
    }
}

/// A macro has a syntax of its own, so this passes over the tokens that start no expression.
fn expressions_among_tokens(input: ParseStream<'_>) -> syn::Result<Vec<Expr>> {
    let mut expressions = Vec::new();
    while !input.is_empty() {
        if input.fork().parse::<Expr>().is_ok() {
            expressions.push(input.parse()?);
        } else {
            input.step(|cursor| cursor.token_tree().ok_or_else(|| cursor.error("no token")))?;
        }
    }
    Ok(expressions)
}

fn is_camel_case(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.contains(|letter: char| letter.is_ascii_uppercase())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric())
}
