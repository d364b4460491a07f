//! A guard is taken out of the code, so later plans are not judged.

use super::shared::allow_destroy::{self, Place};
use super::shared::displacement::place;
use super::shared::guard_fingerprint::describe;
use super::shared::scope::{Flagged, Scope};
use crate::analysis::remembered::Memory;
use crate::analysis::remembered::by_id::Remembered;
use crate::analysis::remembered::comparison::label;
use crate::analysis::revisions::guards::{Guard, Guards};
use crate::base::address::Move;
use crate::base::words::{bare, count, listed_quoted};
use crate::change::model::RemovedGuard;
use crate::finding::Finding;
use crate::finding::fix::{Fix, removed_block};
use crate::finding::rule::Rule;

pub const RULE: Rule = Rule {
    name: "guard_removed",
    summary: "A guard is removed while it protects objects",
    advice: "Put the guard back, or approve its removal if you mean it.",
};

fn finding() -> Finding {
    Finding::error(RULE, "guard_plan is no longer in the code")
        .text("Without it, nothing judges the plans of this root module.")
        .remedy("Put it back:")
        .code("resource \"guard_plan\" \"this\" {}")
}

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let Some(RemovedGuard { address, enforces }) = &scope.plan.side_effects.removed_guard else {
        return Vec::new();
    };
    let finding =
        finding().only_warning_if(!enforces).about(address).identified_by([address.to_string()]);
    vec![Flagged::about(finding, Vec::new())]
}

/// A module's release drops or renames a `guard_instances`.
pub fn in_release(guards: &Guards, guard: &Guard) -> Finding {
    let address = &guard.address;
    let finding = Finding::error(RULE, format!("Without {address}, its callers' plans would fail"))
        .only_warning_if(!guard.enforces)
        .about(address)
        .identified_by([address.to_string()])
        .text("It is gone from the code, and a guard refuses to be destroyed while it protects objects.");
    match guards.successor(guard) {
        Some(new) => {
            let moves = vec![Move { from: address.clone(), to: new.address.clone() }];
            finding.fix("It has a new name. Add this to the top module:", Fix::AddMoves(moves))
        }
        None => finding
            .remedy("Put it back. To stop guarding, add this to the top module:")
            .code(removed_block(address)),
    }
}

/// For the provider, which cannot see what else the plan holds.
pub fn with_no_plan() -> Finding {
    let finding =
        finding().text("To remove it, plan with GUARD_ALLOW_TEARDOWN=1. That plan is not judged.");
    Finding { approvable: false, ..finding }
}

/// The lines that the rest of the message leaves of a screen.
const LONGEST_SETTING: usize = 16;

/// One edit to a module call removes all the guards in it, so only the first explains at length.
#[derive(Clone, Copy, PartialEq)]
pub enum Telling {
    Full,
    Brief,
}

/// A `guard_instances` goes, so nothing is left to see what happens to the `exposed` objects.
pub fn remembered(
    memory: &Memory,
    exposed: &[&Remembered],
    provider_approvals: &[String],
    telling: Telling,
) -> Option<Finding> {
    if exposed.is_empty() {
        return None;
    }
    let block = &memory.address;
    let objects = exposed.iter().flat_map(|object| describe(object));
    let finding = Finding::error(RULE, format!("This plan would remove the guard of {block}"))
        .identified_by(objects.chain([block.to_string()]));
    if telling == Telling::Brief {
        return Some(finding.text(format!(
            "It protects {}. Other guards go too: if their module call was renamed, one moved \
             block for the call keeps them all.",
            listed_quoted(exposed.iter().map(|object| label(object)))
        )));
    }

    let mut entries: Vec<&str> = provider_approvals.iter().map(String::as_str).collect();
    entries.extend(allow_destroy::entries_for(exposed, &memory.objects, Place::Provider));
    let setting = allow_destroy::line_to_paste(&entries)
        .filter(|setting| setting.lines().count() <= LONGEST_SETTING)
        .unwrap_or_else(|| "mode = \"warn\"".to_owned());
    let finding = finding
        .text(format!(
            "It protects {}, which may be destroyed with it:",
            count(exposed.len(), "object")
        ))
        .table(exposed, |object| {
            vec![place(block, &block.with_key(object.key.clone())), bare(label(object))]
        })
        .remedy(
            "Was the module call around it renamed or moved? Then one block keeps all its guards \
             and objects. A guard is not told its module's name, so fill that in, or run \
             `terraform-provider-guard check` on the saved plan:",
        )
        .code("moved {\n  from = module.OLD_NAME\n  to   = module.NEW_NAME\n}")
        .text(
            "A guard that was itself renamed needs a moved block too. To stop guarding and \
             destroy nothing, add a removed block for it with destroy = false. That cannot name \
             one key of a module call: move that key to an unused module name, and remove that. \
             If its module has a count, the module may have shifted, and these may be objects that you kept: \
             `check` shows that too.",
        )
        .text(
            "If they may be lost, plan with GUARD_ALLOW_TEARDOWN=1, or set this in provider \"guard\":",
        )
        .code(setting);
    Some(finding)
}
