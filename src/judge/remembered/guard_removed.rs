//! `guard_removed`: the guard itself goes, so nothing is left to see what happens to its objects.

use super::Memory;
use super::approvals::{self, Scope};
use super::by_id::Remembered;
use super::comparison::label;
use super::fingerprint::describe;
use crate::base::words::{bare, count, listed_quoted};
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::judge::explain;
use crate::judge::options::Approver;

/// The lines that the rest of the message leaves of a screen.
const LONGEST_SETTING: usize = 16;

/// One edit to a module call removes all the guards in it, so only the first explains at length.
#[derive(Clone, Copy, PartialEq)]
pub enum Telling {
    Full,
    Brief,
}

pub fn guard_removed(
    memory: &Memory,
    approver: &dyn Approver,
    provider_approvals: &[String],
    telling: Telling,
) -> Option<Finding> {
    let all: Vec<_> = memory.objects.iter().map(|object| (object, true)).collect();
    let approved = memory.objects.iter().zip(approvals::cover(&memory.address, &all, approver));
    let exposed: Vec<&Remembered> =
        approved.filter(|(_, approved)| !approved).map(|(object, _)| object).collect();
    if exposed.is_empty() {
        return None;
    }
    let block = &memory.address;
    let objects = exposed.iter().flat_map(|object| describe(object));
    let finding =
        Finding::error(Rule::GUARD_REMOVED, format!("This plan would remove the guard of {block}"))
            .identified_by(objects.chain([block.to_string()]));
    if telling == Telling::Brief {
        return Some(finding.text(format!(
            "It protects {}. Other guards go too: if their module call was renamed, one moved \
             block for the call keeps them all.",
            listed_quoted(exposed.iter().map(|object| label(object)))
        )));
    }

    let mut entries: Vec<&str> = provider_approvals.iter().map(String::as_str).collect();
    entries.extend(approvals::entries_for(&exposed, &memory.objects, Scope::Provider));
    let setting = approvals::line_to_paste(&entries)
        .filter(|setting| setting.lines().count() <= LONGEST_SETTING)
        .unwrap_or_else(|| "mode = \"warn\"".to_owned());
    let finding = finding
        .text(format!(
            "It protects {}, which may be destroyed with it:",
            count(exposed.len(), "object")
        ))
        .table(&exposed, |object| {
            vec![explain::place(block, &block.with_key(object.key.clone())), bare(label(object))]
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
