//! Writes an expression again with some parts replaced, and all else as it was.

use std::ops::Range;

use crate::lang::syntax::{self, Expr, ExprKind, Span, Step, StepKind};

pub trait Rewriter {
    /// The whole text that the span points into.
    fn source(&self, span: Span) -> &str;

    /// Nothing to keep the expression, and look at its parts.
    fn replace(&self, expr: &Expr) -> Option<String>;

    fn written(&self, span: Span) -> &str {
        self.source(span).get(span.range()).unwrap_or_default()
    }

    fn render(&self, expr: &Expr) -> String {
        self.replace(expr).unwrap_or_else(|| self.splice(expr.span, &mut expr.children()))
    }

    fn render_steps(&self, steps: &[Step]) -> String {
        let Some(span) =
            steps.first().zip(steps.last()).map(|(first, last)| first.span.to(last.span))
        else {
            return String::new();
        };
        self.splice(span, &mut steps.iter().filter_map(index_of))
    }

    fn splice(&self, span: Span, parts: &mut dyn Iterator<Item = &Expr>) -> String {
        let (source, Range { start: mut done, end }) = (self.source(span), span.range());
        let mut text = String::new();
        for part in parts {
            text += source.get(done..part.span.range().start).unwrap_or_default();
            text += &self.render(part);
            done = part.span.range().end;
        }
        text + source.get(done..end).unwrap_or_default()
    }

    /// Replaces the expression, or its longest start, if it is spelled as one of the patterns.
    fn substitute(&self, expr: &Expr, patterns: &[(String, String)]) -> Option<String> {
        let lookup = |span: Span| {
            let text = squeezed(self.written(span));
            patterns
                .iter()
                .find(|(pattern, _)| *pattern == text)
                .map(|(_, replacement)| replacement.clone())
        };
        match &expr.kind {
            ExprKind::Call(_) => lookup(expr.span),
            ExprKind::Access(access) => {
                access.steps.iter().enumerate().rev().find_map(|(at, step)| {
                    Some(
                        lookup(access.base.span.to(step.span))?
                            + &self.render_steps(&access.steps[at + 1..]),
                    )
                })
            }
            _ => None,
        }
    }
}

pub fn index_of(step: &Step) -> Option<&Expr> {
    if let StepKind::Index(index) = &step.kind { Some(index) } else { None }
}

/// Without white space, so that two spellings can be compared.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// An expression that stands by itself, such as a key.
#[derive(Clone)]
pub struct Snippet {
    pub text: String,
    pub expr: Expr,
}

struct Substitution<'a> {
    text: &'a str,
    patterns: &'a [(String, String)],
}

impl Rewriter for Substitution<'_> {
    fn source(&self, _: Span) -> &str {
        self.text
    }

    fn replace(&self, expr: &Expr) -> Option<String> {
        self.substitute(expr, self.patterns)
    }
}

impl Snippet {
    pub fn parse(text: &str) -> Option<Self> {
        Some(Self { expr: syntax::parse_expression(text).ok()?, text: text.to_owned() })
    }

    pub fn with(&self, patterns: &[(String, String)]) -> String {
        Substitution { text: &self.text, patterns }.render(&self.expr)
    }
}

/// In parentheses, unless it binds tightly anyway.
pub fn grouped(expr: &Expr, text: String) -> String {
    let is_loose =
        matches!(expr.kind, ExprKind::Binary(..) | ExprKind::Conditional(_) | ExprKind::Unary(..));
    if is_loose { format!("({text})") } else { text }
}

/// On one line, where no comment, heredoc or object needs the line breaks.
pub fn one_line(text: String) -> String {
    if !text.contains('\n') || ["#", "//", "<<", "{"].iter().any(|mark| text.contains(mark)) {
        return text;
    }
    let joined = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    joined
        .replace("( ", "(")
        .replace(", )", ")")
        .replace(" )", ")")
        .replace("[ ", "[")
        .replace(", ]", "]")
        .replace(" ]", "]")
}
