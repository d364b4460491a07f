//! The edits of an object whose effect the code does not show.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::inventory::Side;
use crate::base::address::{Address, Key};
use crate::change::forced::Gap;
use crate::change::model::SEPARATOR;
use crate::knowledge::forcing;
use crate::knowledge::naming::{self, Role};
use crate::lang::eval::Provider;

/// A provider's defaults for the arguments of the same names.
const DEFAULTS: [&str; 3] = ["region", "project", "zone"];
/// The other settings that say in which account or on which server it works.
const PLACES: [&str; 17] = [
    "account",
    "account_id",
    "account_name",
    "address",
    "config_context",
    "endpoint",
    "host",
    "hostname",
    "namespace",
    "organization",
    "owner",
    "profile",
    "role_arn",
    "subscription_id",
    "tenancy_ocid",
    "tenant_id",
    "url",
];

/// Each leaf's path and text, in order.
pub type Entries<'a> = Vec<(&'a str, Option<&'a str>)>;

/// An update of a call whose module is not on disk, or of an object that no table covers.
pub fn of_update<'a>(address: &Address, sides: impl FnOnce() -> [Entries<'a>; 2]) -> Option<Gap> {
    if forcing::of(address.resource_type()).is_some_and(|table| table.is_asked) {
        return None;
    }
    let mut by_argument: BTreeMap<&str, [Entries<'_>; 2]> = BTreeMap::new();
    for (side, entries) in sides().into_iter().enumerate() {
        for entry in entries {
            let mut keys = entry.0.split(SEPARATOR);
            let name = keys.next().unwrap_or_default();
            let inner = keys.next().filter(|_| name == "metadata");
            if !inner.map_or(is_remark(name), |key| key == "annotations" || is_remark(key)) {
                by_argument.entry(name).or_default()[side].push(entry);
            }
        }
    }
    by_argument.retain(|_, [old, new]| old != new);
    let names = Vec::from_iter(by_argument.into_keys().map(str::to_owned));
    let gap = if address.resource_type() == "module" { Gap::Inputs } else { Gap::NoTable };
    (!names.is_empty()).then(|| gap(names))
}

/// `stored` is the object's old address.
pub fn of_provider(old: Side<'_>, new: Side<'_>, stored: &Address, address: &Address) -> Vec<Gap> {
    let before = old.inventory.providers.get(&stored.with_key(Key::None));
    let after = new.inventory.providers.get(&address.with_key(Key::None));
    let Some((before, after)) = before.zip(after).filter(|(before, after)| before != after) else {
        return Vec::new();
    };
    let table = forcing::of(address.resource_type()).filter(|table| table.is_asked);
    let takes_default = |name: &str| {
        let mut leaves = new.inventory.objects.get(address).into_iter().flatten();
        table.is_none_or(|table| table.forcing().any(|argument| argument.path == name))
            && leaves.all(|leaf| leaf.path != name)
    };
    let compare = |old: &Provider, new: &Provider| {
        let paths = BTreeSet::from_iter(old.settings.keys().chain(new.settings.keys()));
        let is_another = old.name != new.name;
        let mut changed = paths.into_iter().filter(|path| {
            let keys = Vec::from_iter(path.split('.'));
            old.settings.get(*path) != new.settings.get(*path)
                && match keys[..] {
                    [name] if DEFAULTS.contains(&name) => takes_default(name),
                    // Other credentials in another block most often mean another account.
                    _ if is_another => !keys.iter().any(|key| is_remark(key)),
                    _ => {
                        keys.last().is_some_and(|name| PLACES.contains(name)) && !is_remark(keys[0])
                    }
                }
        });
        if is_another {
            let is_unseen = old.settings.is_empty() && new.settings.is_empty();
            (is_unseen || changed.next().is_some())
                .then(|| Gap::OtherProvider { old: old.name.clone(), new: new.name.clone() })
        } else {
            let setting = changed.next()?.clone();
            Some(Gap::ProviderSetting { provider: new.name.clone(), setting })
        }
    };
    let of_one =
        |(name, new): &(String, Arc<Provider>)| match before.iter().find(|(own, _)| own == name) {
            Some((_, old)) => compare(old, new),
            None if *name == new.name => None,
            None => compare(&Provider { name: name.clone(), ..Provider::default() }, new),
        };
    after.iter().filter_map(of_one).collect()
}

/// Such as `tags`, or a module's `bucket_tags`.
fn is_remark(name: &str) -> bool {
    let last = name.rsplit('_').next().unwrap_or(name);
    [name, last].iter().any(|word| naming::role("", &[word]) == Role::Remark)
}
