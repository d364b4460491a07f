//! `unwatched`: an object holds data, and `guard_watch` would not see its replacement.

use std::collections::BTreeMap;

use super::objects::{Presence, Watched};
use crate::base::address::Address;
use crate::base::words::count;
use crate::change::code::outline::Watcher;
use crate::judge::finding::Finding;
use crate::judge::options::Options;
use crate::judge::rule::Rule;
use crate::knowledge::stateful;

const RULE: Rule = Rule {
    name: "unwatched",
    summary: "An object that holds data is not watched",
    advice: "Run `terraform-provider-guard protect --write`.",
};

pub fn find(Watched { snapshot, objects, listed }: &Watched, options: &Options) -> Option<Finding> {
    let mut blocks: BTreeMap<Address, &str> = BTreeMap::new();
    for (address, leaves) in &snapshot.inventory.objects {
        let is_certain = || !snapshot.inventory.is_uncertain(address);
        let why =
            match (snapshot.outline.code(address).map(|code| code.watcher), objects.get(address)) {
                (Some(Watcher::None), None) => "has no entry",
                (Some(Watcher::Watch), Some(Presence::Absent)) if is_certain() => {
                    "its entry is false"
                }
                (Some(Watcher::Watch), None)
                    if is_certain() && listed.contains(&address.without_keys()) =>
                {
                    "its entry has other keys"
                }
                _ => continue,
            };
        let stored =
            |name: &str| leaves.iter().find(|leaf| leaf.path == name).map(|leaf| &leaf.text);
        if stateful::object_holds_data(address, &options.protect, stored)
            && !options.ignore.cover(&address.to_string())
        {
            blocks.insert(address.without_keys(), why);
        }
    }
    blocks.first_key_value()?;
    let finding = Finding::warning(
        RULE,
        format!("guard_watch does not watch {} with data", count(blocks.len(), "block")),
    )
    .identified_by(blocks.keys().map(Address::to_string))
    .table(&blocks, |(block, why)| vec![block.to_string(), (*why).to_owned()])
    .remedy("A replacement there could pass. Run this in the root module:")
    .command("terraform-provider-guard protect --write");
    Some(finding)
}
