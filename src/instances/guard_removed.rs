//! `guard_removed`: the guard itself goes, so nothing is left to see what happens to its objects.

use super::Memory;
use super::approvals::{self, Approvals, Scope};
use super::comparison::label;
use crate::identity::{Remembered, explain};
use crate::report::words::{bare, count};
use crate::report::{Finding, Rule};

pub fn guard_removed(memory: &Memory, provider_approvals: &[String]) -> Option<Finding> {
    let approvals = Approvals::new(&[], provider_approvals);
    let exposed: Vec<&Remembered> =
        memory.objects.iter().filter(|it| !approvals.cover(it)).collect();
    if exposed.is_empty() {
        return None;
    }
    let block = &memory.address;
    let mut entries: Vec<&str> = provider_approvals.iter().map(String::as_str).collect();
    entries.extend(approvals::entries_for(&exposed, &memory.objects, Scope::Provider));
    let setting =
        approvals::line_to_paste(&entries).unwrap_or_else(|| "mode = \"warn\"".to_owned());

    let finding = Finding::error(
        Rule::GuardRemoved,
        format!("This plan would remove the guard of {block}"),
    )
    .text(format!(
        "It protects {}, which may be destroyed with it:",
        count(exposed.len(), "object")
    ))
    .table(&exposed, |object| {
        vec![explain::place(block, &block.with_key(object.key.clone())), bare(label(object))]
    })
    .text(
        "If the guard or its module has a new address, add a moved block for it. To stop \
             guarding and destroy nothing, add a removed block for it with destroy = false. If \
             its module has a count, the module may have shifted, and these may be objects that \
             you kept: `terraform-provider-guard check` on a saved plan shows that.",
    )
    .text(
        "If they may be lost, plan with GUARD_ALLOW_TEARDOWN=1, or set this in provider \"guard\":",
    )
    .code(setting);
    Some(finding)
}
