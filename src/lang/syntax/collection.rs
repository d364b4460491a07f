//! Tuples, objects and the `for` expressions that build them.

use super::cursor::{Cursor, Newlines};
use super::{Expr, ExprKind, ForExpr, Name, Result};

impl Cursor<'_> {
    pub fn tuple(&mut self) -> Result<ExprKind> {
        self.advance(1);
        if self.eat_keyword("for") {
            return self.for_expression(false);
        }
        let mut elements = Vec::new();
        while !self.peek().starts_with(b"]") {
            elements.push(self.expression()?);
            if !self.eat(",") {
                break;
            }
        }
        self.require("]", "`,` or `]`")?;
        Ok(ExprKind::Tuple(elements.into()))
    }

    pub fn object(&mut self) -> Result<ExprKind> {
        self.advance(1);
        if self.eat_keyword("for") {
            return self.for_expression(true);
        }
        self.newlines = Newlines::Significant;
        let mut items = Vec::new();
        while !self.peek().starts_with(b"}") {
            let key = word_as_string(self.expression()?);
            if !self.eat_equals() {
                self.require(":", "`=` after the key")?;
            }
            items.push((key, self.expression()?));
            if !self.eat(",") && !self.eat("\n") {
                break;
            }
            self.skip_newlines();
        }
        self.require("}", "`,`, a new line or `}`")?;
        Ok(ExprKind::Object(items.into()))
    }

    /// `key, value in collection`, where the key is optional.
    pub fn for_clause(&mut self) -> Result<(Option<Name>, Name, Expr)> {
        let first = self.name("a variable's name after `for`")?;
        let (key_name, value_name) = if self.eat(",") {
            (Some(first), self.name("a second variable's name")?)
        } else {
            (None, first)
        };
        if !self.eat_keyword("in") {
            return Err(self.expected("`in`"));
        }
        self.usage.add_items(2, self.offset)?;
        Ok((key_name, value_name, self.expression()?))
    }

    fn for_expression(&mut self, builds_object: bool) -> Result<ExprKind> {
        let (key_name, value_name, collection) = self.for_clause()?;
        self.require(":", "`:` after the collection")?;
        let mut key = None;
        if builds_object {
            key = Some(self.expression()?);
            self.require("=>", "`=>` after the key")?;
        }
        let value = self.expression()?;
        let groups = builds_object && self.eat("...");
        let condition = if self.eat_keyword("if") { Some(self.expression()?) } else { None };
        let (closer, wanted) = if builds_object { ("}", "`}`") } else { ("]", "`]`") };
        self.require(closer, wanted)?;
        let expr = ForExpr { key_name, value_name, collection, key, value, groups, condition };
        Ok(ExprKind::For(Box::new(expr)))
    }
}

fn word_as_string(key: Expr) -> Expr {
    let kind = match key.kind {
        ExprKind::Variable(word) => ExprKind::String(word),
        ExprKind::Null => ExprKind::String("null".into()),
        ExprKind::Bool(word) => ExprKind::String(if word { "true" } else { "false" }.into()),
        other => other,
    };
    Expr { span: key.span, kind }
}
