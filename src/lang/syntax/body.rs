//! Arguments and blocks in native syntax.

use foldhash::HashSet;

use super::cursor::{Cursor, Newlines, quote_word};
use super::{Attribute, Block, Body, ExprKind, Name, Result, SyntaxError};

impl Cursor<'_> {
    pub fn file_body(&mut self) -> Result<Body> {
        let body = self.items()?;
        if self.peek().is_empty() { Ok(body) } else { Err(self.expected("an argument or a block")) }
    }

    /// Stops before a closing brace or at the end of the text.
    fn items(&mut self) -> Result<Body> {
        let mut body = Body::default();
        loop {
            self.skip_newlines();
            if matches!(self.peek(), [] | [b'}', ..]) {
                return seal(body);
            }
            let name = self.name("an argument or a block")?;
            self.count_item()?;
            if self.eat_equals() {
                body.attributes.push(Attribute { name, value: self.expression()? });
            } else {
                body.blocks.push(self.block(name)?);
            }
            if !matches!(self.peek(), [] | [b'\n', ..]) {
                return Err(self.expected("the end of the line"));
            }
        }
    }

    fn block(&mut self, keyword: Name) -> Result<Block> {
        let mut labels = Vec::new();
        while !self.eat("{") {
            let wanted = if labels.is_empty() { "`=`, a label or `{`" } else { "a label or `{`" };
            labels.push(self.label(wanted)?);
        }
        labels.shrink_to_fit();
        let body = self.nested(Newlines::Significant, Self::block_body)?;
        let span = self.span_from(keyword.span.start as usize);
        Ok(Block { keyword, labels, body, span })
    }

    fn label(&mut self, wanted: &str) -> Result<Name> {
        if !self.peek().starts_with(b"\"") {
            self.count_item()?;
            return self.name(wanted);
        }
        let start = self.offset;
        let label = self.quoted_template()?;
        match label.kind {
            ExprKind::String(text) => Ok(Name { text, span: label.span }),
            _ => {
                Err(SyntaxError::new(start, "syntax error: expected a label with no `${` or `%{`"))
            }
        }
    }

    fn block_body(&mut self) -> Result<Body> {
        if matches!(self.peek(), [] | [b'\n' | b'}', ..]) {
            let body = self.items()?;
            self.require("}", "`}` to close the block")?;
            return Ok(body);
        }
        let name = self.name("an argument, `}` or a new line")?;
        if !self.eat_equals() {
            return Err(self.expected("`=`, as a block on one line holds only an argument"));
        }
        let attribute = Attribute { name, value: self.expression()? };
        self.require("}", "`}`, as a block on one line holds only one argument")?;
        Ok(Body { attributes: vec![attribute], blocks: Vec::new() })
    }
}

/// Refuses an argument that is set twice, and gives back spare memory.
pub fn seal(mut body: Body) -> Result<Body> {
    if let Some(name) = first_repeat(&body.attributes) {
        let cause = format!("the argument {} is set twice", quote_word(&name.text));
        return Err(SyntaxError::new(name.span.start as usize, cause));
    }
    body.attributes.shrink_to_fit();
    body.blocks.shrink_to_fit();
    Ok(body)
}

fn first_repeat(attributes: &[Attribute]) -> Option<&Name> {
    let mut seen = HashSet::with_capacity_and_hasher(attributes.len(), Default::default());
    attributes.iter().map(|attribute| &attribute.name).find(|name| !seen.insert(name.text.as_str()))
}
