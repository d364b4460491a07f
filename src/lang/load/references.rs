//! Finds what an expression or a block refers to.

use crate::lang::syntax::{
    self, Attribute, Block, Body, Expr, ExprKind, Name, Span, Step, StepKind, TemplatePart,
};

#[derive(Clone, Debug)]
pub struct Reference<'a> {
    /// Such as `var.x`, `t.n`, `data.t.n`, `module.m`, `count.index`, `path.module` or `self`.
    pub address: String,
    /// Of the address alone.
    pub span: Span,
    /// The steps after the address.
    pub rest: &'a [Step],
    pub whole: &'a Expr,
}

/// In the order of the code. A variable of `for` or `dynamic` is no reference, and neither is a
/// provider's alias or an entry of `ignore_changes`.
pub fn references(body: &Body) -> Vec<Reference<'_>> {
    let mut finder = Finder::default();
    finder.body(body, &["provider", "providers"]);
    finder.found.sort_by_key(|reference| reference.span);
    finder.found
}

pub fn references_in(expr: &Expr) -> Vec<Reference<'_>> {
    let mut finder = Finder::default();
    finder.expr(expr);
    finder.found
}

#[derive(Default)]
struct Finder<'a> {
    bound: Vec<&'a str>,
    found: Vec<Reference<'a>>,
}

impl<'a> Finder<'a> {
    fn body(&mut self, body: &'a Body, skipped: &[&str]) {
        for attribute in &body.attributes {
            if !skipped.contains(&attribute.name.text.as_str()) {
                self.quoted_addresses(attribute);
                self.expr(&attribute.value);
            }
        }
        for block in &body.blocks {
            match block.keyword.text.as_str() {
                "dynamic" => self.dynamic(block),
                "lifecycle" => self.body(&block.body, &["ignore_changes"]),
                _ => self.body(&block.body, &[]),
            }
        }
    }

    /// JSON and old code write these lists' addresses as strings.
    fn quoted_addresses(&mut self, attribute: &'a Attribute) {
        let ("depends_on" | "replace_triggered_by", ExprKind::Tuple(entries)) =
            (attribute.name.text.as_str(), &attribute.value.kind)
        else {
            return;
        };
        for whole in entries {
            let Some(Ok(parsed)) = whole.as_str().map(syntax::parse_expression) else { continue };
            self.found.extend(references_in(&parsed).into_iter().map(|inner| Reference {
                address: inner.address,
                span: whole.span,
                rest: &[],
                whole,
            }));
        }
    }

    fn dynamic(&mut self, block: &'a Block) {
        if let Some(collection) = block.body.get("for_each") {
            self.expr(collection);
        }
        let iterator = match block.body.get("iterator").map(|iterator| &iterator.bare().kind) {
            Some(ExprKind::Variable(name) | ExprKind::String(name)) => name.as_str(),
            _ => block.labels.first().map_or("", |label| &label.text),
        };
        self.bound.push(iterator);
        self.body(&block.body, &["for_each", "iterator"]);
        self.bound.pop();
    }

    fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::For(each) => {
                self.expr(&each.collection);
                self.binding(each.key_name.as_ref(), &each.value_name, |finder| {
                    let inner = each.key.iter().chain([&each.value]).chain(&each.condition);
                    inner.for_each(|inner| finder.expr(inner));
                });
            }
            _ => {
                self.found.extend(self.reference(expr));
                expr.children().for_each(|child| self.expr(child));
            }
        }
    }

    fn template(&mut self, parts: &'a [TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text(_) => {}
                TemplatePart::Interpolation(expr) => self.expr(expr),
                TemplatePart::If(choice) => {
                    self.expr(&choice.condition);
                    self.template(&choice.then);
                    self.template(&choice.otherwise);
                }
                TemplatePart::For(each) => {
                    self.expr(&each.collection);
                    self.binding(each.key_name.as_ref(), &each.value_name, |finder| {
                        finder.template(&each.body);
                    });
                }
            }
        }
    }

    fn binding(&mut self, key: Option<&'a Name>, value: &'a Name, visit: impl FnOnce(&mut Self)) {
        let outer = self.bound.len();
        self.bound.extend(key.into_iter().chain([value]).map(|name| name.text.as_str()));
        visit(self);
        self.bound.truncate(outer);
    }

    fn reference(&self, whole: &'a Expr) -> Option<Reference<'a>> {
        let ExprKind::Access(access) = &whole.kind else { return None };
        let ExprKind::Variable(first) = &access.base.kind else { return None };
        if self.bound.contains(&first.as_str()) {
            return None;
        }
        let (steps, rest) = access.steps.split_at_checked(match first.as_str() {
            "self" => 0,
            "data" | "ephemeral" | "action" | "resource" => 2,
            _ => 1,
        })?;
        let mut names = if first == "resource" { Vec::new() } else { vec![first.as_str()] };
        for step in steps {
            let StepKind::Attribute(name) = &step.kind else { return None };
            names.push(name);
        }
        let span = steps.last().map_or(access.base.span, |last| access.base.span.to(last.span));
        Some(Reference { address: names.join("."), span, rest, whole })
    }
}
