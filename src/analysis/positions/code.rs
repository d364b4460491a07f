//! Small questions about code as it is written.

use crate::lang::load::{self, Module};
use crate::lang::syntax::{Expr, ExprKind, Span};

/// A literal number, also one in quotes.
pub fn number(expression: &Expr) -> Option<f64> {
    match &expression.bare().kind {
        ExprKind::Number(digits) => digits.parse().ok(),
        ExprKind::String(text) => text.parse::<u32>().ok().map(f64::from),
        _ => None,
    }
}

/// The addresses that an expression mentions.
pub fn addresses(expression: &Expr) -> impl Iterator<Item = String> {
    load::references_in(expression).into_iter().map(|reference| reference.address)
}

/// An expression as it was written, if it is short and stands in a native file.
pub fn snippet(module: &Module, span: Span) -> Option<String> {
    const LONGEST: usize = 300;
    let text = module.file(span).filter(|file| !file.is_json())?.text.get(span.range())?;
    (text.len() <= LONGEST && !text.contains(crate::base::address::is_invisible))
        .then(|| text.to_owned())
}
