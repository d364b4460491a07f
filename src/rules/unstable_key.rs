//! `for_each` keyed by a value that is unknown at plan time, or new in every plan.

use super::on_code::Offence;
use crate::analysis::positions::code;
use crate::analysis::positions::{Flow, Provenance, Traced, Unstable};
use crate::finding::Finding;
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "unstable_key",
    summary: "for_each is keyed by a computed or changing value",
    advice: "Use a key that is written in the code and does not change.",
};

const NEEDS_MOVED_BLOCKS: &str = "Objects that exist already need a moved block each, or Terraform \
    destroys them. guard_instances and the check command print those blocks.";

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Offence<'a>> {
    trace.objects().filter_map(|block| hit(trace, block)).collect()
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
    let spans = if whole.contains(cause) { vec![cause] } else { vec![whole, cause] };
    Some(Offence { definition, spans, finding: finding.text(NEEDS_MOVED_BLOCKS) })
}
