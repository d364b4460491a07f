//! Which objects an edit of the code replaces, directly or through other objects.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::forcing_values::{self, Chance, ForcingValue};
use super::inventory::Side;
use super::leaves::{Leaf, LeafKind};
use crate::base::address::{Address, Key};
use crate::change::forced::{Forced, Gap, Reason};
use crate::change::model::{Action, Change, SEPARATOR, argument, is_within};
use crate::knowledge::forcing::{self, Argument};
use crate::knowledge::naming::{self, Role};
use crate::lang::load::Trigger;

/// `carried` leads from each object's new address to its old one.
pub fn find(
    old: Side<'_>,
    new: Side<'_>,
    carried: &BTreeMap<Address, &Address>,
    changes: &mut [Change],
) {
    let mut search = Search {
        old,
        new,
        carried,
        has_triggers: new.outline.blocks.values().any(|code| !code.lifecycle.triggers.is_empty()),
        replaced: HashMap::default(),
        fired: HashMap::default(),
    };
    let is_kept = |change: &Change| {
        matches!(change.action, Action::NoOp | Action::Update)
            && change.stored_address().resource_type() == change.address.resource_type()
    };
    let mut pending =
        Vec::from_iter((0..changes.len()).filter(|&number| is_kept(&changes[number])));
    let mut dependents: HashMap<Address, Vec<usize>> = HashMap::default();
    for &number in &pending {
        let address = &changes[number].address;
        let used =
            search.forcing_values(address).1.iter().flat_map(|value| value.objects.iter().cloned());
        let triggers = Vec::from_iter(search.triggers(address));
        used.chain(triggers.iter().map(|(target, _)| target.clone()))
            .for_each(|object| dependents.entry(object).or_default().push(number));
        for (target, attribute) in triggers {
            if !search.fired.contains_key(&(target.clone(), attribute)) {
                let chance = search.updates(&target, attribute);
                search.fired.insert((target, attribute), chance);
            }
        }
    }
    // A chance only rises, and so wakes the dependents at most twice.
    while let Some(number) = pending.pop() {
        let change = &mut changes[number];
        let reasons = search.reasons(&change.address, &mut change.gaps);
        let Some(chance) = reasons.iter().map(|(chance, _)| *chance).max() else { continue };
        let reasons = reasons
            .into_iter()
            .filter(|(own, _)| *own == chance)
            .map(|(_, reason)| reason)
            .collect();
        change.forced = Some(Box::new(Forced { reasons, is_certain: chance == Chance::Certain }));
        if dependents.is_empty() {
            continue;
        }
        for object in [change.address.clone(), change.address.with_key(Key::None)] {
            if search.replaced.get(&object) < Some(&chance) {
                pending.extend(dependents.get(&object).into_iter().flatten());
                search.replaced.insert(object, chance);
            }
        }
    }
}

struct Search<'a> {
    old: Side<'a>,
    new: Side<'a>,
    carried: &'a BTreeMap<Address, &'a Address>,
    has_triggers: bool,
    /// Objects, and the blocks that they are of.
    replaced: HashMap<Address, Chance>,
    /// For each trigger and its attribute, whether an update sets it off.
    fired: HashMap<(Address, Option<&'a str>), Option<Chance>>,
}

impl<'a> Search<'a> {
    fn forcing_values(&self, address: &Address) -> (&'a [ForcingValue], &'a [ForcingValue]) {
        let of = |side: Side<'a>, address: Option<&Address>| {
            side.inventory.forcing_values.get(address?).map(Vec::as_slice)
        };
        let old = of(self.old, self.carried.get(address).copied());
        (old.unwrap_or_default(), of(self.new, Some(address)).unwrap_or_default())
    }

    fn triggers(&self, address: &Address) -> impl Iterator<Item = (Address, Option<&'a str>)> {
        let target = |trigger: &'a Trigger| {
            let named =
                Address::new(address.module(), trigger.resource.parse::<Address>().ok()?.steps())?;
            Some((
                if trigger.has_same_key { named.with_key(address.key().clone()) } else { named },
                trigger.attribute.as_deref(),
            ))
        };
        let code = self.has_triggers.then(|| self.new.outline.code(address)).flatten();
        code.into_iter().flat_map(|code| &code.lifecycle.triggers).filter_map(target)
    }

    fn reasons(&self, address: &Address, gaps: &mut Vec<Gap>) -> Vec<(Chance, Reason)> {
        let triggered = self.triggers(address).filter_map(|(object, attribute)| {
            let is_set = |name: &str| {
                self.new.outline.code(&object).is_some_and(|code| code.arguments.contains(name))
            };
            let replaced =
                self.replaced.get(&object).copied().filter(|_| !attribute.is_some_and(is_set));
            let updated = self.fired.get(&(object.clone(), attribute)).copied().flatten();
            Some((replaced.max(updated)?, Reason::Trigger { object }))
        });
        let own = self.of_arguments(address, gaps).into_iter().chain(self.of_store(address));
        own.chain(triggered).collect()
    }

    /// `store.replace` has a new stored value replace a `terraform_data`. With a `version`, only
    /// a new version stores one.
    fn of_store(&self, address: &Address) -> Option<(Chance, Reason)> {
        (address.resource_type() == "terraform_data").then_some(())?;
        let old = self.old.inventory.objects.get(*self.carried.get(address)?)?;
        let new = self.new.inventory.objects.get(address)?;
        let at = |leaves: &'a [Leaf], path: &str| {
            let path = path.replace('.', &SEPARATOR.to_string());
            Vec::from_iter(leaves.iter().filter(|leaf| is_within(&leaf.path, &path)))
        };
        let switch = *at(new, "store.replace").first()?;
        let argument =
            if at(new, "store.version").is_empty() { "store.input" } else { "store.version" };
        let [old, new] = [old, new].map(|leaves| at(leaves, argument));
        let entry = |leaf: &&'a Leaf| (&leaf.path, &leaf.text);
        let is_same = old.iter().map(entry).eq(new.iter().map(entry))
            || self.new.outline.code(address)?.lifecycle.ignores(argument.split('.'));
        let is_in_doubt =
            old.iter().chain(&new).chain([&switch]).any(|leaf| leaf.kind != LeafKind::Known);
        let reason = Reason::Edit { argument, is_block: false, values: None };
        (!is_same).then_some((Chance::Certain.at_most_maybe_if(is_in_doubt), reason))
    }

    fn of_arguments(&self, address: &Address, gaps: &mut Vec<Gap>) -> Vec<(Chance, Reason)> {
        let ((old, new), ty) = (self.forcing_values(address), address.resource_type());
        let is_untouched = old == new && new.iter().all(|value| value.objects.is_empty());
        let table = forcing::of(ty).filter(|_| !is_untouched);
        let Some((table, code)) = table.zip(self.new.outline.code(address)) else {
            return Vec::new();
        };
        let other_major = self.new.outline.other_majors.get(forcing::provider_of(ty));
        let may_differ = |argument: &Argument| {
            let locked = other_major.map(|major| forcing::of_earlier(ty, major));
            locked.is_some_and(|table| match table {
                Some(table) => !table.arguments.contains(argument),
                // An object's name and its place are its id, whatever the version.
                None => !matches!(naming::role(ty, &[argument.path]), Role::Name | Role::Scope),
            })
        };
        let (mut found, mut settled) = (Vec::new(), Vec::new());
        for argument in table.forcing() {
            let keys = || argument.path.split('.');
            let is_partly_ignored = |ignored: &Vec<String>| {
                !argument.is_block()
                    && ignored.iter().zip(keys()).all(|(ignored, key)| ignored == key)
            };
            let lies_in = |block: &&str| {
                argument.path.strip_prefix(block).is_some_and(|rest| rest.starts_with('.'))
            };
            if code.lifecycle.ignores(keys())
                || code.lifecycle.ignored.iter().any(is_partly_ignored)
                || settled.iter().any(lies_in)
            {
                continue;
            }
            let is_in_doubt =
                may_differ(argument) || forcing_values::may_be_renamed(argument.path, old, new);
            let [old, new] =
                [old, new].map(|all| all.iter().find(|value| value.path == argument.path));
            let is_written_out =
                old.is_none() && argument.may_be_implied() && !argument.is_computed();
            if argument.is_block()
                && !is_written_out
                && old.map(|value| &value.known) != new.map(|value| &value.known)
            {
                settled.push(argument.path);
            }
            let reason = self.of_argument(argument, old, new, gaps);
            found.extend(
                reason.map(|(chance, reason)| (chance.at_most_maybe_if(is_in_doubt), reason)),
            );
        }
        found
    }

    fn of_argument(
        &self,
        argument: &Argument,
        old: Option<&ForcingValue>,
        new: Option<&ForcingValue>,
        gaps: &mut Vec<Gap>,
    ) -> Option<(Chance, Reason)> {
        let objects = new.map_or(&[][..], |value| &value.objects);
        let is_new = |object: &Address| {
            !self.carried.contains_key(object)
                && !self.old.inventory.is_uncertain(object)
                && !self.new.inventory.is_uncertain(object)
        };
        // A new block for what a text named before is most often an import.
        let may_be_imported = old.is_some_and(|value| value.objects.is_empty());
        let fate = |object: &Address| {
            self.replaced.get(object).copied().or_else(|| {
                is_new(object).then_some(Chance::Certain.at_most_maybe_if(may_be_imported))
            })
        };
        if let Some((fate, object)) =
            objects.iter().filter_map(|object| Some((fate(object)?, object))).max()
        {
            let reason = Reason::Unknown {
                argument: argument.path,
                object: object.clone(),
                is_new: is_new(object),
            };
            return Some((forcing_values::of_unknown(argument, old, new?)?.min(fate), reason));
        }
        let mut stored = objects
            .iter()
            .map(|object| self.carried.get(object).copied())
            .collect::<Option<Vec<_>>>()?;
        stored.sort();
        let gap = Gap::Unknown(argument.path.split('.').next()?);
        if forcing_values::is_undecided(argument, old, new, &stored) && !gaps.contains(&gap) {
            gaps.push(gap);
        }
        let is_secret = old.into_iter().chain(new).any(|value| value.is_secret);
        let unset = argument.default.unwrap_or(if argument.is_block() { "0" } else { "unset" });
        let shown = |value: Option<&ForcingValue>| {
            value.map_or(Some(unset.to_owned()), |value| value.shown.clone()).filter(|_| !is_secret)
        };
        let reason = Reason::Edit {
            argument: argument.path,
            is_block: argument.is_block(),
            values: shown(old).zip(shown(new)).filter(|(old, new)| old != new),
        };
        Some((forcing_values::of_values(argument, old, new, &stored)?, reason))
    }

    /// Whether the code gives an object, or one of a block, another known value.
    fn updates(&self, target: &Address, attribute: Option<&str>) -> Option<Chance> {
        let is_built_in = target.resource_type() == "terraform_data";
        let attribute =
            attribute.map(|name| if is_built_in && name == "output" { "input" } else { name });
        let lifecycle = &self.new.outline.code(target)?.lifecycle;
        let is_meant =
            |address: &Address| address == target || address.with_key(Key::None) == *target;
        let objects =
            self.new.inventory.objects.range(target..).take_while(|(address, _)| is_meant(address));
        let pairs = objects.filter_map(|(address, new)| {
            Some([self.old.inventory.objects.get(*self.carried.get(address)?)?, new])
        });
        let of_pair = |pair: [&'a Vec<Leaf>; 2]| {
            let names: HashSet<&str> =
                pair.into_iter().flatten().map(|leaf| argument(&leaf.path)).collect();
            let names = names.into_iter().filter(|name| {
                attribute.is_none_or(|wanted| wanted == *name) && !lifecycle.loosens(name)
            });
            let of_argument = |name: &str| {
                let [old, new] = pair.map(|leaves| known_texts(leaves, name));
                // A value that comes or goes may be the default.
                old.zip(new).filter(|(old, new)| old != new).map(|(old, new)| {
                    Chance::Certain
                        .at_most_maybe_if(!is_built_in && (old.is_empty() || new.is_empty()))
                })
            };
            names.filter_map(of_argument).max()
        };
        pairs.filter_map(of_pair).max()
    }
}

fn known_texts<'a>(leaves: &'a [Leaf], argument: &str) -> Option<Vec<(&'a str, &'a str)>> {
    let known = |leaf: &'a Leaf| {
        matches!(leaf.kind, LeafKind::Known | LeafKind::Hidden { is_known: true })
            .then_some((&*leaf.path, &*leaf.text))
    };
    let mut texts = leaves
        .iter()
        .filter(|leaf| is_within(&leaf.path, argument))
        .map(known)
        .collect::<Option<Vec<_>>>()?;
    texts.sort_unstable();
    Some(texts)
}
