//! What the keys in addresses say about identity.

use foldhash::HashSet;

use crate::base::address::{Address, Key};

/// The key that tells an instance from its siblings: its own, or else its module's.
pub fn nearest(address: &Address) -> &Key {
    let mut keys = address.steps().iter().rev().map(|step| &step.key);
    keys.find(|key| **key != Key::None).unwrap_or(&Key::None)
}

/// Whether the keys count their instances off, as `[2]`, `["2"]` and `["rule-2"]` do.
pub fn are_positions(keys: &[&Key]) -> bool {
    let names: Option<Vec<&str>> = keys.iter().map(|key| text(key)).collect();
    let Some(names) = names else { return true };
    let counts_off = |number_of: fn(&str) -> Option<usize>| {
        let numbers: Option<HashSet<usize>> = names.iter().map(|name| number_of(name)).collect();
        numbers.is_some_and(|numbers| {
            numbers.len() > 1 && numbers.iter().all(|&number| number <= names.len() + 1)
        })
    };
    counts_off(|name| name.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        || counts_off(|name| name.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}

pub fn text(key: &Key) -> Option<&str> {
    if let Key::Name(name) = key { Some(name) } else { None }
}

/// The string key that `from` gives up, and the one that `to` has instead.
pub fn exchanged<'a>(from: &'a Address, to: &'a Address) -> Option<(&'a Key, &'a Key)> {
    let only_in = |one: &'a Address, other: &Address| {
        let mut keys = one.steps().iter().map(|step| &step.key);
        keys.find(|key| text(key).is_some() && other.steps().iter().all(|step| step.key != **key))
    };
    only_in(from, to).zip(only_in(to, from))
}

/// Whether `part` stands in `whole` with no letter or digit on either side.
pub fn is_word_of(part: &str, whole: &str) -> bool {
    let is_edge = |neighbour: Option<char>| !neighbour.is_some_and(char::is_alphanumeric);
    (1..=whole.len()).contains(&part.len())
        && whole.contains(part)
        && whole.match_indices(part).any(|(at, _)| {
            is_edge(whole[..at].chars().next_back())
                && is_edge(whole[at + part.len()..].chars().next())
        })
}
