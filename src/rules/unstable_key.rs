//! `for_each` keyed by a value that is unknown at plan time, or new in every plan.

use super::on_code::Offence;
use crate::analysis::positions::code;
use crate::analysis::positions::{Flow, Provenance, Setting, SettingKind, Shape, Traced, Unstable};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::lang::syntax::Span;

pub const RULE: Rule = Rule {
    name: "unstable_key",
    summary: "for_each is keyed by a computed or changing value",
    advice: "Use a key that is written in the code and does not change.",
};

const NEEDS_MOVED_BLOCKS: &str = "Objects that exist already need a moved block each, or Terraform \
    destroys them. guard_instances and the check command print those blocks.";

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    trace
        .objects()
        .filter_map(|block| hit(trace, block).or_else(|| by_setting(trace, block)))
        .collect()
}

fn by_setting<'a>(trace: &Flow<'a>, block: &Traced<'a>) -> Option<Offence<'a>> {
    let (definition, keys) = (block.definition, block.for_each.as_ref()?);
    let Setting { span, member_of, kind } = keys.key_taint.setting?;
    let is_beside_a_name = keys.key_taint.name_from == Some(member_of);
    let edit = match kind {
        SettingKind::WholeElement => "any part of an element",
        // With no name, a port is the identity, and a set of sizes has one object for each size.
        SettingKind::Port if !is_beside_a_name => return None,
        _ if !is_beside_a_name && keys.shape == Shape::Set => return None,
        _ => "that setting",
    };
    let value = code::snippet(trace.module, span).unwrap_or_else(|| "a setting".to_owned());
    let finding = Finding::warning(RULE, format!("{} is keyed by {value}, which an edit changes", definition.address))
        .text(format!("Edit {edit}, and the instance gets a new address. Its object is destroyed, even where it could be updated."))
        .text("Make the key from a name alone, and read the settings inside the block.")
        .text(NEEDS_MOVED_BLOCKS);
    Some(Offence {
        definition,
        spans: shown(definition.get("for_each")?.bare().span, span),
        finding,
    })
}

fn shown(whole: Span, cause: Span) -> Vec<Span> {
    if whole.contains(cause) { vec![cause] } else { vec![whole, cause] }
}

fn hit<'a>(trace: &Flow<'a>, block: &Traced<'a>) -> Option<Offence<'a>> {
    let (definition, keys) = (block.definition, block.for_each.as_ref()?);
    let Unstable { span: cause, elsewhere } = keys.key_taint.unstable.clone()?;
    let whole = definition.get("for_each")?.bare().span;
    let value = elsewhere
        .map(|described| described.to_string())
        .or_else(|| code::snippet(trace.module, cause));
    let value = value.unwrap_or_else(|| "a computed value".to_owned());
    let finding = Finding::error(RULE, format!("{} is keyed by {value}, which can change", definition.address))
        .text("While that value is unknown, Terraform cannot plan. When it changes, every instance gets a new address and is destroyed.");
    let finding = match &keys.sources[..] {
        [only] if matches!(only.origin, Provenance::Keyed(_)) => finding
            .text(format!("Use the keys of {}, and read that value inside the block.", only.name)),
        _ => finding.text(
            "Use a map whose keys are written in the code, and put that value among its values.",
        ),
    };
    Some(Offence {
        definition,
        spans: shown(whole, cause),
        finding: finding.text(NEEDS_MOVED_BLOCKS),
    })
}
