//! `unverifiable`: a call's source or version changes, and one of the two modules is not on disk.

use crate::change::code::outline::Code;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Severity};
use crate::judge::blocks::comparison::{Comparison, about};

pub fn find(context: &Comparison<'_>) -> Vec<Finding> {
    let finding = |(address, code): (_, &Code)| {
        let (old, new) =
            (context.old.outline.blocks.get(address)?.call.as_ref()?, code.call.as_ref()?);
        if new.is_loaded || (&old.source, &old.version) == (&new.source, &new.version) {
            return None;
        }
        // A source may hold credentials, so neither the message nor the fingerprint has it.
        let what = if old.source == new.source { "version" } else { "source" };
        let finding = Finding::error(Rule::UNVERIFIABLE, format!("Cannot verify the new {what} of {address}"))
            .with_severity(Severity::Warning)
            .text("The old and the new module are not both on disk, so guard cannot tell whether its addresses change.")
            .remedy("Run diff again with --get, which downloads both.");
        Some(Finding {
            losses: Vec::new(),
            ..about(address, [old.version.clone(), new.version.clone()], finding)
        })
    };
    context.new.outline.blocks.iter().filter_map(finding).collect()
}
