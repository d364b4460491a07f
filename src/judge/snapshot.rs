//! The findings of `guard_config`.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::blocks::{self, Judgement};
use super::changes::Options;
use super::finding::{Finding, Severity};
use super::rule::Rule;
use crate::base::address::{Address, Quoted};
use crate::base::pattern::Patterns;
use crate::base::words::{by_number, count, listed, listed_quoted, quoted};
use crate::change::code::inventory::Side;
use crate::change::code::predict;
use crate::change::snapshot::{Snapshot, disguise, handles};
use crate::report::Venue;

#[derive(Default)]
pub struct Policy<'a> {
    pub allow_destroy: &'a [String],
    /// The provider block's.
    pub shared_allow_destroy: &'a [String],
    pub protect: Patterns,
    pub ignore: Patterns,
    /// The values that the last apply went without. A new release may need one that the old one
    /// did not, and then that must not refuse any of the plans that follow.
    pub lacked_values: BTreeSet<&'a str>,
}

/// `old` is absent on a first plan, and where nothing has changed.
pub fn judge(old: Option<Snapshot>, mut new: Snapshot, policy: Policy<'_>) -> Vec<Finding> {
    let mut findings = Vec::from_iter(missing_values(&new, &policy));
    let mut used = HashSet::default();
    if let Some(mut old) = old {
        new.learn_arguments(&old);
        disguise::reconcile([&mut old.inventory, &mut new.inventory]);
        let lists = [policy.allow_destroy, policy.shared_allow_destroy];
        let ambiguous = match lists {
            [[], []] => Default::default(),
            _ => handles::ambiguous(
                &old.inventory,
                &predict::plan(old.side(), new.side()),
                lists,
                &policy.protect,
            ),
        };
        let [own, shared] = lists.map(|entries| {
            Vec::from_iter(entries.iter().filter(|entry| !ambiguous.contains_key(*entry)).cloned())
        });
        used.extend(ambiguous.keys().cloned());
        let options = Options {
            always_allow: handles::named(&old.inventory, &own, &shared),
            protect: policy.protect,
            ignore: policy.ignore,
            venue: Venue::Provider,
            ..Options::default()
        };
        let Judgement { report, plan } = blocks::judge_at_hand(old.side(), new.side(), &options);
        let altered = plan
            .changes
            .iter()
            .filter(|change| change.alters())
            .map(|change| change.stored_address());
        let approved = altered.filter(|address| options.always_allow.contains(address));
        used.extend(
            approved
                .filter_map(|address| {
                    Some(handles::handles(address, old.inventory.objects.get(address)?, true))
                })
                .flatten(),
        );
        findings.extend(report.findings.into_iter().map(|finding| {
            let own = finding.address.parse::<Address>().map(|address| address.without_keys());
            let is_about = |object: &Address| own.as_ref().map_or(true, |own| object.without_keys().starts_with(own));
            let concerned = ambiguous.iter().filter(|(_, objects)| objects.iter().any(is_about));
            concerned.fold(finding, |finding, (entry, objects)| finding.text(format!(
                "{} in allow_destroy fits objects of several types, so it approves none: {}. Write the address of each that may go.",
                quoted(entry),
                listed(objects.iter().map(Address::to_string))
            )))
        }));
        if old.is_outdated {
            findings = findings.into_iter().map(after_an_upgrade).collect();
        }
    }
    findings.extend(unused(
        policy.allow_destroy.iter().filter(|entry| !used.contains(*entry)).collect(),
    ));
    findings
}

impl Snapshot {
    /// Only a block's instances show what it sets, and an emptied block has none.
    fn learn_arguments(&mut self, old: &Self) {
        let filled: HashSet<Address> =
            self.inventory.objects.keys().map(Address::without_keys).collect();
        for (block, code) in self.outline.blocks.iter_mut() {
            if let Some(before) = old.outline.blocks.get(block).filter(|_| !filled.contains(block))
            {
                code.arguments.clone_from(&before.arguments);
            }
        }
    }

    fn side(&self) -> Side<'_> {
        Side { outline: &self.outline, inventory: &self.inventory }
    }
}

fn after_an_upgrade(finding: Finding) -> Finding {
    let is_error = finding.is_error();
    finding.with_severity(Severity::Warning).text_if(
        is_error,
        "This is only a warning, because another release of guard read the last configuration, and that alone may be the cause. Check the plan before you apply it.",
    )
}

fn missing_values(
    snapshot: &Snapshot,
    Policy { ignore, lacked_values, .. }: &Policy<'_>,
) -> Option<Finding> {
    let missing: Vec<(&String, &Address)> =
        snapshot.missing.iter().filter(|(_, block)| !ignore.cover(&block.to_string())).collect();
    missing.first()?;
    let names = || missing.iter().map(|(name, _)| format!("var.{name}"));
    let width = names().map(|name| name.chars().count() + 2).max()?;
    let lines: String =
        names().map(|name| format!("{:width$} = {name}\n", Quoted(&name).to_string())).collect();
    let finding = Finding::error(Rule::Unverifiable, format!("guard_config needs the value of {}", listed(names())))
        .identified_by(names())
        .text(format!(
            "{} the keys or the names of objects, and a provider cannot see variables by itself:",
            by_number(missing.len(), "It decides", "They decide")
        ))
        .table(&missing, |(name, block)| vec![format!("var.{name}"), format!("in {block}")])
        .text("Add this to values in data \"guard_config\", or let `terraform-provider-guard protect --write` do it:")
        .code(lines);
    let is_new = missing.iter().any(|(name, _)| {
        !lacked_values.contains(name.as_str())
            && !lacked_values.contains(name.split('.').next().unwrap_or_default())
    });
    Some(if is_new { finding } else { finding.with_severity(Severity::Warning) })
}

fn unused(entries: Vec<&String>) -> Option<Finding> {
    entries.first()?;
    let finding = Finding::error(Rule::UnusedApproval, "An approval in guard_config approves nothing in this plan")
        .with_severity(Severity::Warning)
        .identified_by(&entries)
        .text(format!(
            "This plan changes no object with the name, key or address {}. Once the loss has been applied, take that out of allow_destroy, or the next loss would be approved too. An index approves nothing.",
            listed_quoted(entries.iter().map(|entry| entry.as_str()))
        ));
    Some(finding)
}

/// `guard_removed`: nothing would be left to see what happens to the objects.
pub fn removal(snapshot: &Snapshot, policy: &Policy<'_>) -> Option<Finding> {
    let approved = handles::named(&snapshot.inventory, &[], policy.shared_allow_destroy);
    let is_exposed = |address: &&Address| {
        !approved.contains(address) && !policy.ignore.cover(&address.to_string())
    };
    let exposed: Vec<&Address> = snapshot.inventory.objects.keys().filter(is_exposed).collect();
    exposed.first()?;
    let finding = Finding::error(Rule::GuardRemoved, "This plan would remove guard_config")
        .identified_by(exposed.iter().map(ToString::to_string))
        .text(format!("It protects {}, which may be destroyed with it:", count(exposed.len(), "object")))
        .table(&exposed, |address| vec![address.to_string()])
        .text("If the guard was renamed, add a moved block for it. To stop guarding and destroy nothing, add a removed block for it with destroy = false. To destroy everything, plan with GUARD_ALLOW_TEARDOWN=1.");
    Some(finding)
}
