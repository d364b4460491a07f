//! Random estates and random edits.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{change, forced_by, judged, plan_of};
use crate::base::address::{Address, Key, Move};
use crate::finding::Finding;
use crate::finding::fix::Fix;
use crate::rules::Options;

/// Some of seven objects, spread over a few blocks of one layout each.
fn estate(rng: &mut Rng) -> BTreeMap<String, String> {
    let mut names: Vec<String> = "abcdefg".chars().map(String::from).collect();
    if rng.bool() {
        rng.shuffle(&mut names);
    }
    names.retain(|_| rng.u8(..5) > 0);
    let mut blocks = ["t.a#", "t.b#", "module.m#.t.a", "module.n.t.a#", "module.o#.module.p.t.a"];
    if rng.bool() {
        rng.shuffle(&mut blocks);
    }
    let mut estate = BTreeMap::new();
    for (block, names) in blocks.iter().zip(names.chunks(rng.usize(2..6))) {
        let layout = rng.u8(..4);
        for (at, name) in names.iter().enumerate() {
            let key = match layout {
                0 | 1 => format!("[{at}]"),
                2 => format!("[\"{name}\"]"),
                _ => format!("[\"k{at}\"]"),
            };
            estate.insert(block.replace('#', &key), name.clone());
        }
    }
    estate
}

/// Where a block takes an address, if it applies to it.
fn carried(address: &Address, Move { from, to }: &Move) -> Option<Address> {
    let (head, rest) = address.steps().split_at_checked(from.steps().len())?;
    let head = Address::new(head, &[])?;
    match (from.key(), to.key()) {
        (Key::None, Key::None) if head.with_key(Key::None) == *from => {
            Address::new(to.with_key(head.key().clone()).steps(), rest)
        }
        _ if head == *from => Address::new(to.steps(), rest),
        _ => None,
    }
}

fn printed_blocks(findings: &[Finding]) -> Vec<Move> {
    let moves = |fix: &Fix| match fix {
        Fix::MovesAfterRenaming(moves) => moves.clone(),
        other => other.ready_moves().to_vec(),
    };
    findings.iter().flat_map(Finding::fixes).flat_map(moves).collect()
}

#[test]
fn printed_blocks_take_each_kept_object_to_its_name_and_never_collide() {
    let (mut rng, mut printed) = (Rng::with_seed(6), 0);
    for _ in 0..1500 {
        let (before, after, replaces) = (estate(&mut rng), estate(&mut rng), rng.bool());
        let addresses: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
        let changes = addresses.into_iter().map(|address| {
            let side = |all: &BTreeMap<String, String>| {
                all.get(address).map_or(Value::Null, |name| json!({ "name": name }))
            };
            let (old, mut new) = (side(&before), side(&after));
            if replaces && old != new && !new.is_null() {
                new["id"] = "?".into();
            }
            change(address, old, new)
        });
        let blocks = printed_blocks(&judged(plan_of(changes.collect()), &Options::default()));
        let story =
            format!("{before:?}\n{after:?}\n{}", crate::base::address::moved_blocks(&blocks));
        printed += blocks.len();

        for (block, other) in blocks.iter().flat_map(|a| blocks.iter().map(move |b| (a, b))) {
            assert!(
                block == other || (block.from != other.from && block.to != other.to),
                "{story}"
            );
            assert!(carried(&block.to, other).is_none(), "a chain or a cycle: {story}");
        }
        let mut ends = BTreeSet::new();
        for (address, name) in &before {
            let moved: Vec<Address> = blocks
                .iter()
                .filter_map(|block| carried(&address.parse().unwrap(), block))
                .collect();
            assert!(moved.len() <= 1, "{story}");
            let end = moved.first().map_or(address.clone(), ToString::to_string);
            let wanted =
                after.iter().find(|instance| instance.1 == name).map(|instance| instance.0);
            assert!(
                wanted.is_none_or(|target| *target == end.replace("_v2", "")),
                "{name} ends at {end}: {story}"
            );
            assert!(ends.insert(end), "{story}");
        }
    }
    assert!(printed > 3000);
}

/// A list edit or a conversion, and a changed setting, in one plan. Whatever the attributes are
/// called, no offered pair may be false.
#[test]
fn after_two_edits_at_once_every_offered_pair_is_true() {
    const SIZES: [&str; 6] = ["small", "medium", "large", "huge", "tiny", "vast"];
    let (mut rng, mut offered) = (Rng::with_seed(9), 0);
    for _ in 0..4000 {
        let names = ["name", "login", "triggers_replace", "image_id", "host"];
        let (name_at, size_at) =
            (rng.choice(names).unwrap(), rng.choice(["size", "input", "flavour"]).unwrap());
        let replaces = name_at == "image_id" || rng.bool();
        let mut sizes = SIZES;
        rng.shuffle(&mut sizes);
        let people = ["alice", "bob", "carol", "dave", "erin"].into_iter().zip(sizes);
        let before: Vec<(&str, &str)> = people.take(rng.usize(2..=5)).collect();

        let (mut after, length) = (before.clone(), before.len());
        let mut key: fn(usize, &str) -> String = |at, _| at.to_string();
        match rng.u8(..5) {
            0 => drop(after.remove(rng.usize(..length))),
            1 => after.insert(rng.usize(..=length), ("zoe", rng.choice(SIZES).unwrap())),
            2 => rng.shuffle(&mut after),
            3 => key = |_, name| format!("\"{name}\""),
            _ if name_at != "image_id" => key = |_, name| format!("\"{}\"", name.to_uppercase()),
            _ => {}
        }
        let (one, other) = (rng.usize(..after.len()), rng.usize(..after.len()));
        if rng.bool() {
            after[one].1 = rng.choice(SIZES).unwrap();
        } else {
            (after[one].1, after[other].1) = (after[other].1, after[one].1);
        }

        let placed = |all: &[(&'static str, &'static str)],
                      key: fn(usize, &str) -> String|
         -> BTreeMap<String, Value> {
            let entry = |(at, &(name, size)): (usize, &(&str, &str))| {
                (format!("t.n[{}]", key(at, name)), json!({ name_at: name, size_at: size }))
            };
            all.iter().enumerate().map(entry).collect()
        };
        let (old, new) = (placed(&before, |at, _| at.to_string()), placed(&after, key));
        let changes =
            old.keys().chain(new.keys()).collect::<BTreeSet<_>>().into_iter().map(|address| {
                let side =
                    |all: &BTreeMap<String, Value>| all.get(address).cloned().unwrap_or_default();
                change(address, side(&old), side(&new))
            });
        let changes =
            if replaces { forced_by(name_at, changes.collect()) } else { changes.collect() };
        for finding in judged(plan_of(changes), &Options::default()) {
            for Move { from, to } in &finding.mapping.matches {
                offered += 1;
                assert_eq!(
                    old[&from.to_string()][name_at],
                    new[&to.to_string()][name_at],
                    "{from} to {to}, {name_at} and {size_at}, replaces: {replaces}\n{before:?}\n{after:?}"
                );
            }
        }
    }
    assert!(offered > 5000, "{offered}");
}
