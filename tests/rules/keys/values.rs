//! Which string literals an expression may stand for. It goes by names, since syn knows no types.

use std::collections::{BTreeSet, HashMap};

use syn::{Expr, Member, Pat};

/// Methods whose result holds what their receiver holds.
const PASSING_ON: [&str; 16] = [
    "as_slice",
    "as_str",
    "clone",
    "cloned",
    "collect",
    "copied",
    "filter",
    "find",
    "flatten",
    "into",
    "into_iter",
    "iter",
    "next",
    "rev",
    "skip",
    "to_vec",
];

/// Methods whose result holds what their receiver and their argument hold.
const JOINING: [&str; 4] = ["chain", "or", "then_some", "unwrap_or"];

/// A string literal in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub file: String,
    pub text: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Literal(Literal),
    /// A key of the user's map, from `fields()` or `entries()`.
    KeyOfMap,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Value {
    source: Source,
    /// Its positions in the tuples round it, from the innermost.
    positions: Vec<usize>,
}

/// All that an expression may hold. A list or an `Option` is the same as its items.
#[derive(Clone, Default)]
pub struct Values(BTreeSet<Value>);

impl Values {
    fn of(source: Source) -> Values {
        let positions = Vec::new();
        Values(BTreeSet::from([Value { source, positions }]))
    }

    pub fn literals(&self) -> impl Iterator<Item = Literal> {
        self.0.iter().filter_map(|value| match &value.source {
            Source::Literal(literal) if value.positions.is_empty() => Some(literal.clone()),
            _ => None,
        })
    }

    pub fn has_key_of_map(&self) -> bool {
        let mut values = self.0.iter();
        values.any(|value| value.source == Source::KeyOfMap && value.positions.is_empty())
    }

    fn put_in_tuple(self, position: usize) -> Values {
        let mut tuple = Values::default();
        for mut value in self.0 {
            value.positions.push(position);
            tuple.0.insert(value);
        }
        tuple
    }

    fn take_from_tuple(&self, position: usize) -> Values {
        let mut element = Values::default();
        for mut value in self.0.iter().cloned() {
            if value.positions.pop() == Some(position) {
                element.0.insert(value);
            }
        }
        element
    }
}

impl FromIterator<Values> for Values {
    fn from_iter<I: IntoIterator<Item = Values>>(parts: I) -> Values {
        Values(parts.into_iter().flat_map(|part| part.0).collect())
    }
}

/// A place through which values get from one function to another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    Constant(String),
    Field(String),
    Result(String),
    Argument {
        function: String,
        index: usize,
        count: usize,
    },
}

/// What is known at one point of a walk through the source.
#[derive(Default)]
pub struct Scope {
    pub file: String,
    pub locals: HashMap<String, Values>,
    /// The module of each name that this file imports.
    pub imported_from: HashMap<String, String>,
    /// What each file has put in each slot.
    slots: HashMap<Slot, HashMap<String, Values>>,
}

impl Scope {
    pub fn store(&mut self, slot: Slot, values: Values) {
        let by_file = self.slots.entry(slot).or_default();
        by_file
            .entry(self.file.clone())
            .or_default()
            .0
            .extend(values.0);
    }

    fn load_from_this_file(&self, slot: &Slot) -> Option<Values> {
        self.slots.get(slot)?.get(&self.file).cloned()
    }

    fn load_from_module(&self, slot: &Slot, module: &str) -> Option<Values> {
        let mut by_file = self.slots.get(slot)?.iter();
        let (_, values) = by_file.find(|(file, _)| {
            file.ends_with(&format!("/{module}.rs")) || file.ends_with(&format!("/{module}/mod.rs"))
        })?;
        Some(values.clone())
    }

    pub fn load_from_all_files(&self, slot: &Slot) -> Values {
        let mut all = Values::default();
        for (file, values) in self.slots.get(slot).into_iter().flatten() {
            for value in &values.0 {
                // Any function called `parse` would otherwise be taken to compare keys.
                if *file == self.file || value.source != Source::KeyOfMap {
                    all.0.insert(value.clone());
                }
            }
        }
        all
    }

    /// Gives the variables of a pattern their share of the values.
    pub fn bind(&mut self, pattern: &Pat, values: &Values) {
        match pattern {
            Pat::Ident(variable) => {
                self.locals
                    .insert(variable.ident.to_string(), values.clone());
            }
            Pat::Guard(guarded) => self.bind(&guarded.pat, values),
            Pat::Reference(reference) => self.bind(&reference.pat, values),
            Pat::Type(typed) => self.bind(&typed.pat, values),
            Pat::Slice(syn::PatSlice { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                for element in elems {
                    self.bind(element, values);
                }
            }
            Pat::Tuple(tuple) => {
                for (position, element) in tuple.elems.iter().enumerate() {
                    self.bind(element, &values.take_from_tuple(position));
                }
            }
            Pat::Struct(fields) => {
                for field in &fields.fields {
                    self.bind(&field.pat, &self.member(values, &field.member));
                }
            }
            _ => {}
        }
    }

    pub fn values_of(&self, expression: &Expr) -> Values {
        match expression {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Path(path) => self.variable_or_constant(&path.path),
            Expr::Array(array) => self.values_of_all(&array.elems),
            Expr::Tuple(tuple) => {
                let elements = tuple.elems.iter().enumerate();
                elements
                    .map(|(position, element)| self.values_of(element).put_in_tuple(position))
                    .collect()
            }
            Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.values_of(expr),
            // Inside a macro, the pattern `"a" | "b"` is read as an expression.
            Expr::Binary(either) if matches!(either.op, syn::BinOp::BitOr(_)) => {
                self.values_of_all([&*either.left, &*either.right])
            }
            Expr::Field(field) => self.member(&self.values_of(&field.base), &field.member),
            Expr::Block(block) => self.result_of(&block.block),
            Expr::If(choice) => {
                let otherwise = choice.else_branch.iter().map(|(_, branch)| &**branch);
                Values::from_iter([
                    self.result_of(&choice.then_branch),
                    self.values_of_all(otherwise),
                ])
            }
            Expr::Match(choice) => self.values_of_all(choice.arms.iter().map(|arm| &*arm.body)),
            Expr::Call(call) => match function_name(call) {
                Some(name) if name == "Some" => self.values_of_all(&call.args),
                Some(name) => self
                    .load_from_this_file(&Slot::Result(name))
                    .unwrap_or_default(),
                None => Values::default(),
            },
            Expr::MethodCall(call) => self.result_of_method(call),
            _ => Values::default(),
        }
    }

    pub fn literal(&self, literal: &syn::Lit) -> Values {
        let syn::Lit::Str(text) = literal else {
            return Values::default();
        };
        Values::of(Source::Literal(Literal {
            file: self.file.clone(),
            text: text.value(),
        }))
    }

    pub fn result_of(&self, block: &syn::Block) -> Values {
        match block.stmts.last() {
            Some(syn::Stmt::Expr(last, None)) => self.values_of(last),
            _ => Values::default(),
        }
    }

    fn values_of_all<'a>(&self, expressions: impl IntoIterator<Item = &'a Expr>) -> Values {
        expressions
            .into_iter()
            .map(|expression| self.values_of(expression))
            .collect()
    }

    fn variable_or_constant(&self, path: &syn::Path) -> Values {
        let name = last_name(path);
        if let Some(values) = self.locals.get(&name) {
            return values.clone();
        }

        // Several files may have a constant of this name.
        let module = match path.segments.iter().nth_back(1) {
            Some(module) => Some(module.ident.to_string()),
            None => self.imported_from.get(&name).cloned(),
        };
        let constant = Slot::Constant(name);
        let nearest = match module {
            Some(module) => self.load_from_module(&constant, &module),
            None => self.load_from_this_file(&constant),
        };
        nearest.unwrap_or_else(|| self.load_from_all_files(&constant))
    }

    fn member(&self, owner: &Values, member: &Member) -> Values {
        match member {
            Member::Unnamed(position) => owner.take_from_tuple(position.index as usize),
            Member::Named(name) => {
                let field = Slot::Field(name.to_string());
                self.load_from_this_file(&field).unwrap_or_default()
            }
        }
    }

    fn result_of_method(&self, call: &syn::ExprMethodCall) -> Values {
        let method = call.method.to_string();
        let receiver = &*call.receiver;

        if method == "fields" || method == "entries" {
            Values::of(Source::KeyOfMap).put_in_tuple(0)
        } else if PASSING_ON.contains(&method.as_str()) {
            self.values_of(receiver)
        } else if JOINING.contains(&method.as_str()) {
            self.values_of_all(call.args.iter().chain([receiver]))
        } else {
            self.load_from_this_file(&Slot::Result(method))
                .unwrap_or_default()
        }
    }
}

pub fn function_name(call: &syn::ExprCall) -> Option<String> {
    match &*call.func {
        Expr::Path(function) => Some(last_name(&function.path)),
        _ => None,
    }
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().unwrap().ident.to_string()
}
