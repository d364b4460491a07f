//! Random edits, played through a model of how Terraform plans them.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;

use super::instances::judge;
use crate::analysis::remembered::by_id::{Instance, Known, Remembered};
use crate::analysis::remembered::{Memory, Planned};
use crate::base::address::Key;
use crate::finding::Finding;

const ROUNDS: u64 = 20_000;

#[derive(Clone, Copy)]
struct World {
    keyed_before: bool,
    keyed_after: bool,
    renames_in_place: bool,
    /// As with buckets, a new object gets the id that an old one of its name had.
    id_is_name: bool,
}

struct Scenario {
    memory: Memory,
    at_plan: Planned,
    at_apply: Planned,
}

fn keyed(names: &[String], by_name: bool) -> Vec<(Key, String)> {
    let mut seen = HashSet::new();
    let key = |(at, name): (usize, &String)| {
        let key = if by_name { Key::Name(format!("k{name}").into()) } else { Key::Index(at) };
        seen.insert(key.clone()).then(|| (key, name.clone()))
    };
    names.iter().enumerate().filter_map(key).collect()
}

fn remember(names: &[String], world: World) -> Memory {
    let object = |(key, name): (Key, String)| Remembered {
        id: if world.id_is_name { name.clone() } else { format!("id{key}") },
        name: Some(name),
        key,
    };
    let objects = keyed(names, world.keyed_before).into_iter().map(object).collect();
    Memory { address: "t.n".parse().unwrap(), objects }
}

/// `moves` maps a new key to the stored key that a `moved` block fills it from.
fn plan(memory: &Memory, names: &[String], moves: &HashMap<Key, Key>, world: World) -> Planned {
    let instance = |(key, name): (Key, String)| {
        let source = moves.get(&key).unwrap_or(&key);
        let stored = memory.objects.iter().find(|object| object.key == *source);
        let kept =
            stored.filter(|object| world.renames_in_place || object.name.as_ref() == Some(&name));
        let id = kept.map_or(Known::AtApply, |object| Known::Is(object.id.clone()));
        Instance { key, id, name: Some(Known::Is(name)) }
    };
    let instances = Known::Is(keyed(names, world.keyed_after).into_iter().map(instance).collect());
    Planned { address: memory.address.clone(), instances, allow_destroy: vec![], max_destroy: 0 }
}

fn random_world(rng: &mut Rng) -> World {
    let renames_in_place = rng.bool();
    let id_is_name = !renames_in_place && rng.bool();
    World { keyed_before: rng.bool(), keyed_after: rng.bool(), renames_in_place, id_is_name }
}

fn scenario(seed: u64) -> Scenario {
    let rng = &mut Rng::with_seed(seed);
    let world = random_world(rng);
    let name = |rng: &mut Rng| rng.char('a'..='h').to_string();
    let mut names: Vec<String> = (0..rng.usize(..6)).map(|_| name(rng)).collect();
    let memory = remember(&names, world);
    for _ in 0..rng.u8(..3) {
        let at = rng.usize(..=names.len());
        match rng.u8(..4) {
            0 if at < names.len() => drop(names.remove(at)),
            1 if at < names.len() => names[at] = name(rng),
            2 => rng.shuffle(&mut names),
            _ => names.insert(at, name(rng)),
        }
    }
    let mut moves = HashMap::new();
    if world.keyed_before != world.keyed_after {
        let mut sources: Vec<Key> =
            memory.objects.iter().map(|object| object.key.clone()).collect();
        if rng.bool() {
            rng.shuffle(&mut sources);
        }
        let targets = keyed(&names, world.keyed_after).into_iter().map(|(key, _)| key);
        moves.extend(targets.zip(sources).filter(|_| rng.u8(..5) > 0));
    }

    let mut at_apply = plan(&memory, &names, &moves, world);
    at_apply.max_destroy = rng.usize(..3);
    at_apply.allow_destroy = (0..rng.u8(..5)).map(|_| name(rng)).collect();
    let mut at_plan = at_apply.clone();
    at_plan.allow_destroy.retain(|_| rng.u8(..5) > 0);
    if rng.u8(..8) == 0 {
        at_plan.max_destroy = 0;
    }
    if let (Known::Is(early), Known::Is(late)) = (&mut at_plan.instances, &mut at_apply.instances) {
        for (early, late) in early.iter_mut().zip(late) {
            if late.id == Known::AtApply {
                let same = late.known_name().filter(|_| world.id_is_name).map(str::to_owned);
                late.id = Known::Is(same.unwrap_or_else(|| format!("new{}", late.key)));
            }
            if rng.u8(..8) == 0 {
                early.name = Some(Known::AtApply);
            }
        }
    }
    if rng.u8(..20) == 0 {
        at_plan.instances = Known::AtApply;
    }
    Scenario { memory, at_plan, at_apply }
}

fn passes(memory: &Memory, planned: &Planned) -> bool {
    !judge(memory, planned).iter().any(Finding::is_error)
}

#[test]
fn no_object_is_lost_without_a_finding_or_an_approval() {
    let mut losses = 0;
    for seed in 0..ROUNDS {
        let Scenario { memory, at_plan, .. } = scenario(seed);
        let instances = at_plan.instances.get().cloned().unwrap_or_default();
        let unapproved_losses = memory.objects.iter().filter(|object| {
            !instances.iter().any(|instance| instance.id.get() == Some(&object.id))
                && !at_plan.allow_destroy.contains(object.name.as_ref().unwrap())
        });
        if unapproved_losses.count() > at_plan.max_destroy {
            losses += 1;
            assert!(!passes(&memory, &at_plan), "seed {seed}");
        }
    }
    assert!(losses > ROUNDS / 10);
}

#[test]
fn resolving_unknowns_never_turns_a_pass_into_a_refusal() {
    let mut passed = 0;
    for seed in 0..ROUNDS {
        let Scenario { memory, at_plan, at_apply } = scenario(seed);
        if passes(&memory, &at_plan) {
            passed += 1;
            assert!(passes(&memory, &at_apply), "seed {seed}: {memory:?} {at_plan:?} {at_apply:?}");
        }
    }
    assert!(passed > ROUNDS / 10);
}

#[test]
fn additions_right_moves_and_fresh_names_are_silent() {
    for seed in 0..ROUNDS / 4 {
        let rng = &mut Rng::with_seed(seed);
        let world = random_world(rng);
        let mut names: Vec<String> = (0..rng.u8(..6)).map(|n| format!("n{n}")).collect();
        let memory = remember(&names, world);
        if world.renames_in_place && !world.keyed_after && !names.is_empty() {
            names[0] = "fresh".to_owned();
        }
        names.extend((0..rng.u8(..3)).map(|n| format!("added{n}")));
        let targets = keyed(&names, world.keyed_after).into_iter().map(|(key, _)| key);
        let moves = targets.zip(memory.objects.iter().map(|object| object.key.clone())).collect();
        if world.keyed_after {
            rng.shuffle(&mut names);
        }
        assert_eq!(judge(&memory, &plan(&memory, &names, &moves, world)), [], "seed {seed}");
    }
}
