//! An object is destroyed in one plan and created in another.

use std::collections::BTreeSet;

use crate::analysis::between_states::{Crossed, Crossing};
use crate::base::address::Move;
use crate::base::words::{bare, count, visible};
use crate::finding::Loss;
use crate::finding::fix::Fix;
use crate::finding::rule::Rule;
use crate::finding::{Finding, Subject};

pub const RULE: Rule = Rule {
    name: "moved_between_states",
    summary: "An object is destroyed in one plan and created in another",
    advice: "Add a removed block where the object leaves, and an import block where it arrives.",
};

/// `plans` are the names of the one that destroys and the one that declares.
pub fn finding(
    Crossing { objects, changes_environment, .. }: &Crossing,
    plans: [&str; 2],
) -> Finding {
    let [source, target] = plans.map(visible);
    let title = format!(
        "{} would be destroyed in {source} and declared again in {target}",
        count(objects.len(), "object")
    );
    let row = |Crossed { addresses: Move { from, to }, name, .. }: &Crossed| {
        vec![
            from.to_string(),
            name.as_deref().map(bare).unwrap_or_default(),
            format!("is {to} there"),
        ]
    };
    let facts =
        objects.iter().flat_map(|Crossed { addresses: Move { from, to }, name, .. }| {
            [from.to_string(), to.to_string(), name.clone().unwrap_or_default()]
        });
    let gone = objects.iter().filter(|object| !object.keeps_its_block);
    let forget = BTreeSet::from_iter(gone.map(|object| object.addresses.from.without_keys()));
    let imports = objects.iter().filter_map(|object| object.import.clone()).collect();
    let matches = Vec::from_iter(objects.iter().map(|object| object.addresses.clone()));
    let finding = Finding::error(RULE, title)
        .only_warning_if(*changes_environment)
        .about(matches.first().map_or(Subject::Everything, |first| (&first.from).into()))
        .identified_by(facts)
        .text("A moved block cannot cross states. Whichever plan is applied last, the data is lost, and maybe the object too:")
        .table(objects, row)
        .text_if(*changes_environment, "That holds only if the two environments share an account. If each has its own, these are different objects, and need no fix.")
        .fix(&format!("Add this to the root module of {source}:"), Fix::Reimport { forget: forget.into_iter().collect(), imports: Vec::new() })
        .text_if(objects.iter().any(|object| object.keeps_its_block), format!("A removed block cannot name one instance. Where the block stays in the code of {source}, take the object out of that state with `state rm`."))
        .fix(&format!("Add this to the root module of {target}:"), Fix::Reimport { forget: Vec::new(), imports });
    let losses = objects
        .iter()
        .map(|object| Loss { address: object.addresses.from.clone(), name: object.name.clone() });
    Finding { losses: losses.collect(), ..finding.mapped(matches, false) }
}
