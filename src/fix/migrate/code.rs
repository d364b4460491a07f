//! One module's code, with the look-ups that rewriting it needs.

use foldhash::{HashMap, HashSet};

use super::text::squeezed;
use crate::lang::load::{self, Definition, Module, Reference};
use crate::lang::syntax::{Body, Expr, ExprKind, Span};

pub const INDEX: &str = "count.index";
const LONGEST_CHAIN: usize = 32;

pub struct ModuleCode<'a> {
    pub module: &'a Module,
    /// By the span of the whole expression.
    references: HashMap<Span, Reference<'a>>,
    /// For each address, the definitions that refer to it.
    users: HashMap<String, Vec<&'a Definition>>,
    /// Every bare name, which a new `for` must not hide.
    names: HashSet<&'a str>,
}

impl<'a> ModuleCode<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut code = Self {
            module,
            references: HashMap::default(),
            users: HashMap::default(),
            names: HashSet::default(),
        };
        for definition in &module.definitions {
            for reference in load::references(&definition.body) {
                let users = code.users.entry(reference.address.clone()).or_default();
                if !users.last().is_some_and(|last| std::ptr::eq(*last, definition)) {
                    users.push(definition);
                }
                code.references.insert(reference.whole.span, reference);
            }
            each_expression(&definition.body, &mut |expr| {
                expr.walk(&mut |inner| {
                    if let ExprKind::Variable(name) = &inner.kind {
                        code.names.insert(name);
                    }
                });
            });
        }
        code
    }

    pub fn source(&self, span: Span) -> &'a str {
        self.module.file(span).map_or("", |file| &file.text)
    }

    pub fn text(&self, expr: &Expr) -> &'a str {
        self.source(expr.span).get(expr.span.range()).unwrap_or_default()
    }

    pub fn spelling(&self, expr: &Expr) -> String {
        squeezed(self.text(expr.bare()))
    }

    pub fn reference(&self, expr: &Expr) -> Option<&Reference<'a>> {
        self.references.get(&expr.span).filter(|_| matches!(expr.kind, ExprKind::Access(_)))
    }

    /// The definition that the expression names, with no step after it.
    pub fn named(&self, expr: &Expr) -> Option<&'a Definition> {
        self.module.definition(
            &self.reference(expr.bare()).filter(|reference| reference.rest.is_empty())?.address,
        )
    }

    pub fn users(&self, address: &str) -> &[&'a Definition] {
        self.users.get(address).map_or(&[], Vec::as_slice)
    }

    pub fn is_json(&self, span: Span) -> bool {
        self.module.file(span).is_none_or(|file| file.is_json())
    }

    /// Through local values that only pass it on.
    pub fn resolved(&self, mut expr: &'a Expr) -> &'a Expr {
        for _ in 0..LONGEST_CHAIN {
            let local = self.named(expr).filter(|definition| definition.kind == load::Kind::Local);
            match local
                .and_then(|local| local.get("value"))
                .filter(|value| !self.is_json(value.span))
            {
                Some(value) => expr = value,
                None => break,
            }
        }
        expr.bare()
    }

    /// The first of these names that hides nothing.
    pub fn fresh(&self, wishes: &[&str]) -> String {
        const RESERVED: [&str; 14] = [
            "var",
            "local",
            "module",
            "data",
            "each",
            "count",
            "self",
            "path",
            "terraform",
            "for",
            "in",
            "if",
            "null",
            "resource",
        ];
        let numbered = (2..).map(|number| format!("{}{number}", wishes.last().unwrap_or(&"item")));
        let mut candidates = wishes.iter().map(|wish| (*wish).to_owned()).chain(numbered);
        candidates
            .find(|name| !self.names.contains(name.as_str()) && !RESERVED.contains(&name.as_str()))
            .unwrap_or_default()
    }
}

pub fn each_expression<'a>(body: &'a Body, visit: &mut impl FnMut(&'a Expr)) {
    body.attributes.iter().for_each(|attribute| visit(&attribute.value));
    body.blocks.iter().for_each(|block| each_expression(&block.body, visit));
}

/// The arguments of a call to this function.
pub fn call<'a>(expr: &'a Expr, function: &str) -> Option<&'a [Expr]> {
    match &expr.bare().kind {
        ExprKind::Call(call) if call.name.text == function && !call.expands_last => {
            Some(&call.arguments)
        }
        _ => None,
    }
}
