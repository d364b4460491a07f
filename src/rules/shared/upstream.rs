//! A finding whose cause lies in another root, in words.

use crate::base::words::{by_number, listed, quoted, visible};
use crate::finding::{Finding, Part};

/// An output that changes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Source<'a> {
    pub root: &'a str,
    pub output: &'a str,
    pub is_gone: bool,
}

impl Source<'_> {
    pub fn name(&self) -> String {
        format!("the output {} of {}", quoted(self.output), visible(self.root))
    }
}

pub fn explain(finding: &mut Finding, reader: &str, sources: &[&Source<'_>]) {
    let (reader, message) = (visible(reader), &mut finding.message);
    let outputs = listed(sources.iter().map(|source| source.name()));
    let verb = if sources.iter().all(|source| source.is_gone) { "removes" } else { "alters" };
    let it = by_number(sources.len(), "it", "them");
    message.explanation.push(Part::Text(format!(
        "The cause is in another root. This change {verb} {outputs}, and {reader} reads {it}. \
         A plan of {reader} shows nothing of this until that root is applied."
    )));
    // A moved block still serves, but the advice on an edit here does not.
    if message.sole_cause.take().is_some() || message.remedies.is_empty() {
        message.remedies = vec![vec![Part::Text(format!(
            "Keep the old value in {outputs}, and add an output for the new one. Or first write \
             the old value into {reader}, in place of the reference."
        ))]];
    }
}
