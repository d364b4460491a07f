//! Within one block: work out which attributes tell the instances apart, and follow those.

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::pairing::{Doubt, buckets};
use super::{Matching, group};
use crate::address::Key;
use crate::identity::naming::Role;
use crate::plan::model::{Action, Change, Values, is_within};
use crate::plan::symbols::Symbol;

/// Bounds the work on objects with huge maps. Names come first.
const MAX_CANDIDATES: usize = 64;
const MAX_IDENTITY_PATHS: usize = 6;

struct Candidate {
    path: Symbol,
    role: Role,
    /// How many slots get a value that another instance had.
    passed_on: usize,
}

struct Identity {
    paths: Vec<Symbol>,
    /// No two siblings agree on all of `paths`.
    is_unique: bool,
    /// A name is among the paths that differ.
    is_named: bool,
}

impl Matching<'_> {
    /// `block` holds the block's instances in all instances of its module.
    pub(super) fn match_siblings(&mut self, block: &[usize]) {
        if block.len() < 2 || !block.iter().any(|&it| self.change(it).alters()) {
            return;
        }
        let by_module = group(block.iter().copied(), |it| self.change(it).address.module());
        if by_module.len() > 1 {
            by_module.values().for_each(|siblings| self.follow_identity(siblings, false));
        }
        self.follow_identity(block, true);
    }

    /// `is_whole` is false for one module instance, whose names may well repeat in the next.
    fn follow_identity(&mut self, siblings: &[usize], is_whole: bool) {
        let changes: Vec<&Change> = siblings.iter().map(|&it| self.change(it)).collect();
        let objects: Vec<&Change> = changes.iter().copied().filter(|it| it.is_stored()).collect();
        let slots: Vec<&Change> = changes.iter().copied().filter(|it| it.is_declared()).collect();
        if objects.len().max(slots.len()) < 2 || !changes.iter().any(|it| it.alters()) {
            return;
        }
        let Identity { paths, is_unique, is_named } = self.identity_of(&changes, &objects, &slots);
        if paths.is_empty() || !(is_unique || is_named) {
            return;
        }
        let paths: Rc<[Symbol]> = paths.into();
        let (mut leaving, mut arriving) = (Vec::new(), Vec::new());
        for (&number, change) in siblings.iter().zip(changes) {
            self.identity[number] = Some(paths.clone());
            let key =
                |values: &Values| paths.iter().map(|&path| values.get(path)).collect::<Vec<_>>();
            let is_known = !paths.iter().any(|&path| self.plan.is_unknown(change, path));
            let (before, after) = (key(&change.before), key(&change.after));
            if change.is_stored() && change.is_declared() && is_known && before == after {
                self.keeps_name[number] = is_named
                    && is_whole
                    && self.matches[number].is_none()
                    && self.claims[number].is_none();
                continue;
            }
            if self.is_free_object(number) && before.iter().any(Option::is_some) {
                leaving.push((before, number));
            }
            if self.is_free_slot(number) && is_known {
                arriving.push((after, number));
            }
        }
        for (objects, slots) in buckets(&leaving, &arriving) {
            self.pair(objects, slots, Doubt::Record);
        }
    }

    /// Takes the strongest attributes until the siblings differ, and no more, so that an edit to
    /// any other changes nothing.
    fn identity_of(&self, all: &[&Change], objects: &[&Change], slots: &[&Change]) -> Identity {
        let mut identity = Identity { paths: Vec::new(), is_unique: false, is_named: false };
        let sides = [
            objects.iter().map(|it| &it.before).collect::<Vec<_>>(),
            slots.iter().map(|it| &it.after).collect(),
        ];
        // On each side, the instances that `paths` cannot yet tell apart share a number.
        let mut classes = sides.each_ref().map(|side| vec![0; side.len()]);
        let mut distinct = [0, 1].map(|side| sides[side].len().min(1));
        for Candidate { path, role, .. } in self.candidates(all, objects, slots) {
            let split = [0, 1].map(|side| {
                let mut numbers = HashMap::default();
                let number = |(values, class): (&&Values, &usize)| {
                    let next = numbers.len();
                    *numbers.entry((*class, values.get(path))).or_insert(next)
                };
                (
                    sides[side].iter().zip(&classes[side]).map(number).collect::<Vec<_>>(),
                    numbers.len(),
                )
            });
            if [split[0].1, split[1].1] == distinct {
                continue;
            }
            distinct = [split[0].1, split[1].1];
            classes = split.map(|it| it.0);
            identity.paths.push(path);
            identity.is_named |= role >= Role::Label;
            // A slot whose value is unknown looks like any other such, so the objects decide.
            identity.is_unique =
                distinct[0] == objects.len() && (objects.len() > 1 || distinct[1] == slots.len());
            if distinct == [objects.len(), slots.len()]
                || identity.paths.len() == MAX_IDENTITY_PATHS
            {
                break;
            }
        }
        identity
    }

    fn candidates(
        &self,
        all: &[&Change],
        objects: &[&Change],
        slots: &[&Change],
    ) -> Vec<Candidate> {
        let Some(&first) = all.first() else { return Vec::new() };
        let mut paths: Vec<Symbol> = if slots.is_empty() {
            objects.iter().flat_map(|it| it.before.paths()).collect()
        } else {
            slots.iter().flat_map(|it| it.after.paths()).collect()
        };
        paths.sort_unstable();
        paths.dedup();
        paths.retain(|&path| {
            objects.iter().take(MAX_CANDIDATES).any(|it| it.before.get(path).is_some())
        });
        if paths.len() > MAX_CANDIDATES {
            // What is the same in the first and the last is most likely the same in all.
            let varies = |path| {
                [objects.first(), objects.last()].map(|it| it.and_then(|it| it.before.get(path)))
            };
            paths.sort_by_cached_key(|&path| {
                Reverse((
                    self.attributes.role(first, path) >= Role::Scope,
                    varies(path)[0] != varies(path)[1],
                ))
            });
            paths.truncate(MAX_CANDIDATES);
        }
        let forcing: HashSet<Symbol> =
            slots.iter().flat_map(|it| it.forcing.iter().copied()).collect();
        let mut candidates: Vec<Candidate> = paths
            .into_iter()
            .filter_map(|path| self.candidate(path, objects, slots, &forcing))
            .collect();

        // Where nothing but plain attributes is left and no instance comes or goes, one that
        // stays put marks the others as traded settings.
        let is_resized = all.iter().any(|it| {
            matches!(it.action, Action::Create | Action::Delete) || it.previous.is_some()
        });
        // So does a `for_each` key that is no position.
        let is_a_word = |key: &Key| matches!(key, Key::Name(name) if !name.ends_with(|c: char| c.is_ascii_digit()));
        if !is_resized
            && all.iter().all(|it| it.action != Action::Replace && is_a_word(it.address.key()))
        {
            candidates.retain(|it| it.role > Role::Other);
        }
        candidates.sort_by_key(|it| {
            let stays_first = it.role == Role::Other && !is_resized && it.passed_on == 0;
            (Reverse((it.role, stays_first, it.passed_on)), self.plan.text(it.path))
        });
        candidates
    }

    fn candidate(
        &self,
        path: Symbol,
        objects: &[&Change],
        slots: &[&Change],
        forcing: &HashSet<Symbol>,
    ) -> Option<Candidate> {
        let had: HashSet<Symbol> = objects.iter().filter_map(|it| it.before.get(path)).collect();
        let got = || slots.iter().filter_map(|it| Some((it.before.get(path), it.after.get(path)?)));
        if had.len() == 1
            && objects.iter().all(|it| it.before.get(path).is_some())
            && got().all(|(_, after)| had.contains(&after))
        {
            return None;
        }
        let passed_on =
            got().filter(|&(before, after)| before != Some(after) && had.contains(&after)).count();
        let first = *slots.first().or(objects.first())?;
        // On an update, what the provider computes still describes the old occupant.
        if passed_on == 0
            && (!self.attributes.is_set(first, path)
                || slots.iter().any(|it| self.plan.is_unknown(it, path)))
        {
            return None;
        }
        let texts = || had.iter().map(|&it| self.plan.text(it));
        let role = match self.attributes.role(first, path) {
            // `worker-3` may be made from the index, so a label that moves has as much say.
            Role::Name
                if passed_on == 0
                    && texts().all(|it| it.ends_with(|c: char| c.is_ascii_digit())) =>
            {
                Role::Label
            }
            role @ (Role::Name | Role::Label) => role,
            // Edited everywhere, so it says nothing about who is who.
            _ if !slots.is_empty() && !got().any(|(_, after)| had.contains(&after)) => return None,
            _ if objects.iter().all(|it| self.attributes.is_in_id(it, path)) => Role::Scope,
            Role::Setting => return None,
            Role::Other
                if forcing
                    .iter()
                    .any(|&it| is_within(self.plan.text(path), self.plan.text(it))) =>
            {
                Role::Forcing
            }
            Role::Other if texts().all(is_a_quantity) => return None,
            role => role,
        };
        Some(Candidate { path, role, passed_on })
    }
}

/// `3`, `0.5`, `512Mi` or `true`.
fn is_a_quantity(text: &str) -> bool {
    let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '%');
    ["true", "false"].contains(&text)
        || (text.len() - number.len() <= 3 && number.parse::<f64>().is_ok())
}
