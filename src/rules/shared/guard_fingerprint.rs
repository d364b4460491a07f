//! Fingerprints whose approval holds from a plan to its apply.
//!
//! The apply plans the guard again with final values, and may then find something else: a bucket
//! that was recreated has its old id back, so a shift looks like one plain destroy. So while a
//! value is unknown, a fingerprint begins with a digest of what cannot change by the apply. Once
//! all is known, that beginning is enough. It covers the guard's memory, so it lapses with the
//! apply that it was given for.

use crate::analysis::remembered::by_id::{Known, Remembered};
use crate::analysis::remembered::{Memory, Planned};
use crate::base::digest::Digest;
use crate::finding::Finding;
use crate::finding::fingerprint::{Domain, Fingerprint};
use crate::rules::wrong_move;

/// What a fingerprint says of an object.
pub fn describe(object: &Remembered) -> [String; 3] {
    [object.key.to_string(), object.id.clone(), object.name.clone().unwrap_or_default()]
}

/// `is_settled` if the guard has no unknown input.
pub fn tie_to_guard(
    findings: &mut [Finding],
    memory: &Memory,
    planned: &Planned,
    is_settled: bool,
) {
    if findings.is_empty() {
        return;
    }
    let remembered = Digest::new()
        .with([memory.address.to_string(), planned.address.to_string()])
        .with(memory.objects.iter().flat_map(describe));
    let wanted = keys_and_names(planned).map_or_else(
        || remembered.clone(),
        |layout| remembered.clone().with(["wants"]).with(layout),
    );
    // Moves are known at plan, so approving a plan without wrong ones never lets them through.
    let wrongly_moved = wanted.clone().with([wrong_move::RULE.name]);
    let has_wrong_move = findings.iter().any(|finding| finding.rule == wrong_move::RULE);
    let at_plan =
        [&remembered, &wrongly_moved, &wanted].into_iter().take(if has_wrong_move { 2 } else { 3 });
    for finding in findings {
        let digest = wanted.clone().with([finding.fingerprint.as_str()]);
        finding.fingerprint = match (is_settled, has_wrong_move) {
            (true, _) => Fingerprint::new(Domain::Change, digest)
                .or_any_in(at_plan.clone().filter(|_| finding.is_error())),
            (false, true) => Fingerprint::in_scope(&wrongly_moved, digest),
            (false, false) => Fingerprint::in_scope(&wanted, digest),
        };
    }
}

/// Nothing while any of them is unknown.
fn keys_and_names(planned: &Planned) -> Option<Vec<String>> {
    let mut layout = Vec::new();
    for instance in planned.instances.get()? {
        if instance.name == Some(Known::AtApply) {
            return None;
        }
        layout.extend([
            instance.key.to_string(),
            instance.known_name().unwrap_or_default().to_owned(),
        ]);
    }
    Some(layout)
}
