//! `.tf`, `.tf.json` and tfvars files as one tree, with a span on every name.

mod body;
mod collection;
mod cursor;
mod expression;
mod json;
mod json_schema;
mod limits;
mod template;
mod template_text;
#[cfg(test)]
mod tests;
mod tree;
mod walk;

use cursor::Cursor;
pub use json::{parse_json, parse_json_values};
pub use tree::*;

/// A `.tf`, `.tofu` or `.tfvars` file.
pub fn parse_native(text: &str, file: u32) -> Result<Parsed> {
    let mut cursor = Cursor::new(text, file)?;
    let body = cursor.file_body()?;
    Ok(Parsed { body, comments: cursor.comments })
}

/// One expression, which may run over several lines.
pub fn parse_expression(text: &str) -> Result<Expr> {
    Cursor::new(text, 0)?.whole_expression()
}

/// Text with no quotes around it and no backslash escapes, as `templatefile` reads it.
pub fn parse_template(text: &str) -> Result<Expr> {
    Cursor::new(text, 0)?.bare_template()
}

impl SyntaxError {
    fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
        && name.chars().all(|next| next == '-' || unicode_ident::is_xid_continue(next))
}
