//! `for_each` keyed by a value that is unknown at plan time, or new in every plan.

use super::{Flagged, NEEDS_MOVED_BLOCKS};
use crate::lint::code;
use crate::lint::trace::{Flow, Origin, Traced};
use crate::report::{Finding, Rule};

pub fn find<'a>(trace: &Flow<'a>) -> Vec<Flagged<'a>> {
    trace.objects().filter_map(|it| hit(trace, it)).collect()
}

fn hit<'a>(trace: &Flow<'a>, block: &Traced<'a>) -> Option<Flagged<'a>> {
    let (definition, keys) = (block.definition, block.for_each.as_ref()?);
    let (cause, whole) = (keys.key_taint.unstable?, definition.get("for_each")?.bare().span);
    let value = code::snippet(trace.module, cause).unwrap_or_else(|| "a computed value".to_owned());
    let finding = Finding::error(Rule::UnstableKey, format!("{} is keyed by {value}, which can change", definition.address))
        .text("While that value is unknown, Terraform cannot plan. When it changes, every instance gets a new address and is destroyed.");
    let finding = match &keys.sources[..] {
        [only] if matches!(only.origin, Origin::Keyed(_)) => finding
            .text("Use that block's own keys, and read the value from each.value:")
            .code(format!("for_each = {}", only.name)),
        _ => finding.text(
            "Use a map whose keys are written in the code, and put that value among its values.",
        ),
    };
    let inside = cause.file == whole.file && (whole.start..whole.end).contains(&cause.start);
    let spans = if inside { vec![cause] } else { vec![whole, cause] };
    Some(Flagged { definition, spans, finding: finding.text(NEEDS_MOVED_BLOCKS) })
}
