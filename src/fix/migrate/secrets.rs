//! Keeps secrets out of what `migrate` prints: those written in the code, and sensitive variables.

use std::ops::Range;

use crate::knowledge::secrecy::{is_secret_name, looks_secret};
use crate::lang::edit::splice::{self, Edit};
use crate::lang::eval::{self, Inputs, Value};
use crate::lang::load::{Configuration, Kind};
use crate::lang::syntax::{self, Body, Expr, ExprKind};

const HIDDEN: &str = "(hidden)";

/// The code with the same lines, and without the words in its strings that may be secret.
pub fn masked(text: &str) -> String {
    let Ok(parsed) = syntax::parse_native(text, 0) else { return text.to_owned() };
    let mut mask = Mask { text, edits: Vec::new() };
    // Keys are in every plan anyway.
    let blocks = parsed.body.blocks.iter().filter(|block| block.keyword.text != "moved");
    blocks.for_each(|block| mask.body(&block.body));
    splice::apply(text, &mask.edits).unwrap_or_default()
}

struct Mask<'a> {
    text: &'a str,
    edits: Vec<Edit>,
}

impl Mask<'_> {
    fn body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            self.expr(&attribute.value, is_secret_name(&attribute.name.text));
        }
        body.blocks.iter().for_each(|block| self.body(&block.body));
    }

    fn expr(&mut self, expr: &Expr, is_secret: bool) {
        match &expr.kind {
            ExprKind::Object(entries) => entries.iter().for_each(|(key, value)| {
                self.expr(value, is_secret || key.as_str().is_some_and(is_secret_name));
            }),
            ExprKind::String(_) | ExprKind::Template(_) => {
                let Range { mut start, end } = expr.span.range();
                for part in expr.children() {
                    self.words(start..part.span.range().start, is_secret);
                    self.expr(part, is_secret);
                    start = part.span.range().end;
                }
                self.words(start..end, is_secret);
            }
            kind => {
                let is_marked =
                    matches!(kind, ExprKind::Call(call) if call.name.text == "sensitive");
                expr.children().for_each(|part| self.expr(part, is_secret || is_marked));
            }
        }
    }

    fn words(&mut self, range: Range<usize>, is_secret: bool) {
        let is_a_gap = |letter: char| letter.is_whitespace() || "\"${}".contains(letter);
        let mut start = range.start;
        for piece in self.text.get(range).unwrap_or_default().split_inclusive(is_a_gap) {
            let word = piece.trim_end_matches(is_a_gap);
            if word.contains(char::is_alphanumeric) && (is_secret || looks_secret(word)) {
                self.edits.push(Edit { range: start..start + word.len(), text: HIDDEN.to_owned() });
            }
            start += piece.len();
        }
    }
}

/// The texts in the root's sensitive variables, which a provider's error may quote.
pub struct SensitiveTexts(Vec<String>);

impl SensitiveTexts {
    pub fn of(configuration: &Configuration, inputs: &Inputs) -> Self {
        let variables = configuration.root.module.all(Kind::Variable);
        let marked = variables.filter(|variable| {
            let mut flags = ["sensitive", "ephemeral"].iter().filter_map(|flag| variable.get(flag));
            flags.any(|flag| !matches!(flag.kind, ExprKind::Bool(false)))
        });
        let mut waiting: Vec<Value> = marked
            .filter_map(|variable| {
                let given = inputs.variables.get(variable.name()).cloned();
                given.or_else(|| eval::constant(variable.get("default")?).ok())
            })
            .collect();
        let mut texts = Vec::new();
        while let Some(value) = waiting.pop() {
            let lines = value.as_str().into_iter().flat_map(str::lines);
            texts.extend(lines.filter(|line| !line.trim().is_empty()).map(str::to_owned));
            waiting.extend(value.elements().into_iter().flatten().cloned());
            waiting.extend(value.fields().into_iter().flat_map(|fields| fields.values()).cloned());
        }
        texts.sort_by_key(|text: &String| std::cmp::Reverse(text.len()));
        Self(texts)
    }

    pub fn hidden_in(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }
}
