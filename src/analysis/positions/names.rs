//! What the names of variables say, for where the code alone cannot tell a pool from a list, or a
//! list from a map.

use super::SettingKind;
use crate::knowledge::naming::{Role, role};

const SWITCHES: [&str; 7] = ["enable", "enabled", "create", "use", "is", "has", "deploy"];
/// They say what form a list has, and not what it holds.
const FORMS: [&str; 7] = ["id", "arn", "name", "list", "map", "cidr", "block"];

/// The words of an address or argument, in lower case and without a plural `s`.
fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    let name = name.strip_prefix("var.").or(name.strip_prefix("local.")).unwrap_or(name);
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(|word| {
        let word = word.to_lowercase();
        match (word.strip_suffix("ies"), word.strip_suffix("sses"), word.strip_suffix('s')) {
            (Some(stem), ..) => format!("{stem}y"),
            (_, Some(stem), _) => format!("{stem}ss"),
            (.., Some(stem)) if !stem.ends_with('s') && !SWITCHES.contains(&&*word) => {
                stem.to_owned()
            }
            _ => word,
        }
    })
}

pub fn is_a_switch(name: &str) -> bool {
    words(name).any(|word| SWITCHES.contains(&&*word))
}

/// Whether an argument takes a range of addresses, which is no place for its object to run in.
pub fn is_a_range(argument: &str) -> bool {
    words(argument).any(|word| ["cidr", "range"].contains(&&*word))
        || argument.starts_with("address_prefix")
}

/// What a field of an element sets. A type or a version often says which object is meant, as a DNS
/// record's type does, so those are none.
pub fn setting(field: &str) -> Option<SettingKind> {
    const KINDS: [&str; 9] =
        ["type", "class", "tier", "version", "mode", "level", "plan", "image", "schedule"];
    let is_a_machine = words(field).any(|word| ["instance", "machine"].contains(&&*word));
    match role("", &[field]) {
        Role::Port => Some(SettingKind::Port),
        Role::Setting if is_a_machine || !words(field).any(|word| KINDS.contains(&&*word)) => {
            Some(SettingKind::SizeOrFlag)
        }
        _ => None,
    }
}

pub fn is_a_list_of_names(list: &str) -> bool {
    words(list).rfind(|word| word != "list").is_some_and(|word| word == "name")
}

pub fn is_an_index(variable: &str) -> bool {
    ["i", "j", "idx", "index"].contains(&variable)
}

/// Whether a number is named for a list, as `subnet_count` is for `private_subnet_ids`.
pub fn counts(number: &str, list: &str) -> bool {
    let noun = words(list).rfind(|word| !FORMS.contains(&&**word)).or_else(|| words(list).next());
    noun.is_some_and(|noun| words(number).any(|word| word == noun))
}

/// Whether a number has a list's whole name in its own, as `routes_count` has.
pub fn is_length_of(number: &str, list: &str) -> bool {
    let [number, list] =
        [number, list].map(|address| address.rsplit('.').next().unwrap_or(address));
    number.strip_prefix(list).is_some_and(|rest| rest.starts_with('_'))
}
