//! Arguments, nested blocks and `dynamic`.

use super::evaluate::Tracer;
use super::evaluate::key_and_value;
use super::{
    ArgumentContext, Churning, CountIndex, Facts, Shape, Spelling, Taint, UsedPosition,
    shapes_the_object,
};
use crate::knowledge::naming::Role;
use crate::lang::syntax::{Block, Body, Expr, ExprKind, Span};

impl<'a> Tracer<'_, 'a> {
    pub fn argument(&mut self, name: &'a str, value: &'a Expr) -> Facts<'a> {
        self.context = ArgumentContext { argument: name, key: name, ..ArgumentContext::default() };
        self.evaluate(value)
    }

    /// One of a definition's own nested blocks.
    pub fn outermost_block(&mut self, block: &'a Block) -> Taint {
        let name = name_of(block);
        self.context = ArgumentContext { argument: name, key: name, ..ArgumentContext::default() };
        self.block(block)
    }

    /// Notes how a whole argument or nested block depends on positions.
    pub fn note_use(&mut self, value: &Facts<'a>, span: Span) {
        let argument = self.context.argument;
        let Taint { unstable, churn, has_digest, .. } = &value.taint;
        let is_fixed = unstable.is_none() && churn.is_none() && !has_digest;
        if is_fixed && value.shape != Shape::Empty && self.context.role(self.ty) == Role::Name {
            self.seen.fixed_name = Some(argument);
        }
        if let Some(lists) = value.taint.position.clone() {
            self.seen.positions.push(UsedPosition { argument, span, lists });
        }
        if value.taint.count_index == Some(CountIndex::Itself) && shapes_the_object(argument) {
            // A number in a description does not tell objects apart.
            let is_remark =
                value.shape == Shape::Scalar && self.context.role(self.ty) == Role::Remark;
            self.seen.numbers_itself |= !is_remark;
            self.seen.numbers_its_text |= !is_remark && value.spelling != Spelling::Number;
            self.note_name(&value.taint);
        }
    }

    pub fn note_name(&mut self, taint: &Taint) {
        if taint.count_index == Some(CountIndex::Itself) {
            let role = Some(self.context.role(self.ty)).filter(|role| *role >= Role::Label);
            self.seen.numbered_name = self.seen.numbered_name.max(role);
        }
    }

    pub fn note_churn(&mut self, value: &Facts<'a>, name: &str, code: &Expr) {
        let path = || [&self.nesting[..], &[name]].concat().join(".");
        let churning = value.taint.churn.clone().map(|source| Churning {
            path: path(),
            span: code.bare().span,
            source,
        });
        self.seen.churning.extend(churning);
    }

    fn block(&mut self, block: &'a Block) -> Taint {
        self.nesting.push(name_of(block));
        let taint = self.content(block);
        self.nesting.pop();
        taint
    }

    fn content(&mut self, block: &'a Block) -> Taint {
        let Some(for_each) = block.body.get("for_each").filter(|_| block.keyword.text == "dynamic")
        else {
            return self.body(&block.body);
        };
        let iterator = match block.body.get("iterator").map(|name| &name.bare().kind) {
            Some(ExprKind::Variable(name) | ExprKind::String(name)) => name,
            _ => name_of(block),
        };
        let collection = self.evaluate(for_each);
        self.bound.push((iterator, key_and_value(&collection)));
        let content = block.body.blocks_named("content").next();
        let taint = self.under(Some(for_each), |inner| Some(inner.body(&content?.body)));
        self.bound.pop();
        taint.unwrap_or_default()
    }

    fn body(&mut self, body: &'a Body) -> Taint {
        let (outer_key, mut taint) = (self.context.key, Taint::default());
        for attribute in &body.attributes {
            self.context.key = &attribute.name.text;
            let value = self.evaluate(&attribute.value);
            self.note_name(&value.taint);
            self.note_churn(&value, &attribute.name.text, &attribute.value);
            taint = taint.and(&value.taint);
        }
        for block in &body.blocks {
            self.context.key = name_of(block);
            taint = taint.and(&self.block(block));
        }
        self.context.key = outer_key;
        taint
    }
}

fn name_of(block: &Block) -> &str {
    &block.labels.first().filter(|_| block.keyword.text == "dynamic").unwrap_or(&block.keyword).text
}
