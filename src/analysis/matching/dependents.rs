//! An object with no identity of its own follows a matched one, its *leader*: an object that it
//! refers to, or one in the same module instance or block.

use foldhash::{HashMap, HashSet};

use super::{Groups, Match, Matching, group};
use crate::base::address::{Address, Key, Step};
use crate::change::model::{Action, Change};
use crate::change::texts::Text;

#[derive(Default)]
struct BlockSize {
    /// Stored and declared.
    instances: [usize; 2],
    changes: bool,
}

impl<'a> Matching<'a> {
    /// Returns whether anything was paired.
    pub(super) fn match_dependents(&mut self, all: &[usize]) -> bool {
        let leaders: Vec<usize> = all
            .iter()
            .copied()
            .filter(|&number| self.matches[number].is_some_and(|found| !found.ambiguous))
            .collect();
        if leaders.is_empty() || !all.iter().any(|&number| self.is_free_slot(number)) {
            return false;
        }
        let mut by_handle: HashMap<Text, usize> = HashMap::default();
        for &leader in &leaders {
            for handle in self.handles(leader) {
                by_handle.entry(handle).or_insert(leader);
            }
        }
        let modules = self.moved_modules(&leaders);
        let mut sizes: HashMap<Text, BlockSize> = HashMap::default();
        for change in all.iter().map(|&number| self.change(number)) {
            let size = sizes.entry(change.block).or_default();
            size.instances[0] += usize::from(change.is_stored());
            size.instances[1] += usize::from(change.is_declared());
            size.changes |= change.alters();
        }
        let created = self.unpaired(all, Action::Create);

        let mut paired = false;
        for &number in all {
            if !self.is_free_object(number) {
                continue;
            }
            let object = self.change(number);
            let with_module = module_target(object, &modules);
            let by_value =
                object.before.0.iter().filter_map(|(_, value)| by_handle.get(value).copied());
            // Among indexes that stay in use, only a block of the same size lines up with another.
            let size = &sizes[&object.block];
            let lines_up = |&leader: &usize| {
                let leaders_size = sizes.get(&self.change(leader).block).map(|size| size.instances);
                leaders_size == Some(size.instances) || self.only_gets_a_new_address(leader)
            };
            let with_parent = by_value
                .chain(self.neighbours(object, object.address.key(), size.changes))
                .chain(self.called_neighbours(object, &modules))
                .filter(lines_up);
            let targets = with_module
                .into_iter()
                .chain(with_parent.flat_map(|leader| self.targets(object, leader)));
            let found = targets.filter(|(_, target)| *target != object.address).find_map(
                |(leader, target)| {
                    let renamed = || {
                        only(created.get(&(object.ty, target.module(), target.key()))?)
                            .filter(|_| object.action == Action::Delete)
                    };
                    let slot = self
                        .change_at(&target)
                        .filter(|&number| self.change(number).is_declared())
                        .or_else(renamed)?;
                    let fits = self.is_free_slot(slot)
                        && !self.roles.names_differ(object, self.change(slot));
                    fits.then_some(Match { slot, ambiguous: false, leader: Some(leader) })
                },
            );
            if let Some(found) = found {
                self.record(number, found);
                paired = true;
            }
        }
        paired
    }

    fn only_gets_a_new_address(&self, leader: usize) -> bool {
        self.change(leader).action == Action::Delete
            && self.matches[leader]
                .is_some_and(|found| self.change(found.slot).action == Action::Create)
    }

    fn destination(&self, leader: usize) -> Option<&'a Address> {
        self.matches[leader]
            .filter(|found| !found.ambiguous)
            .map(|found| &self.change(found.slot).address)
    }

    /// The changes under `key` in the blocks that its code refers to, or that refer to it. It may
    /// also be a pool that those are spread over, so they count only if it `changes` too, or is
    /// repeated over the same thing.
    fn neighbours(
        &self,
        change: &'a Change,
        key: &'a Key,
        changes: bool,
    ) -> impl Iterator<Item = usize> {
        let at = move |block: &str| {
            self.change_at(&Address::new(
                change.address.module(),
                &[Step { block: block.into(), key: key.clone() }],
            )?)
        };
        let own = self.plan.configuration(change);
        own.filter(|own| self.spend(own.parents.len() + own.children.len())).into_iter().flat_map(
            move |own| {
                let parents = own.parents.iter().filter_map(move |parent| at(parent));
                let children = own.children.iter().filter_map(move |child| at(child));
                let same_list = move |neighbour: usize| {
                    let theirs = self.plan.configuration(self.change(neighbour));
                    !own.repeated_over.is_empty()
                        && theirs.is_some_and(|links| links.repeated_over == own.repeated_over)
                };
                parents.chain(children.filter(move |&child| changes || same_list(child)))
            },
        )
    }

    /// For each module call that its code refers to, an object that shows where the instance with
    /// the same key goes.
    fn called_neighbours<'m>(
        &'m self,
        change: &'a Change,
        modules: &'m Modules<'a>,
    ) -> impl Iterator<Item = usize> + 'm {
        let parents = self.plan.configuration(change).into_iter().flat_map(|own| &own.parents);
        parents.filter(|parent| parent.starts_with("module.")).filter_map(move |call| {
            let instance = Step { block: (&**call).into(), key: change.address.key().clone() };
            let instance = [change.address.module(), &[instance]].concat();
            modules.get(&instance[..]).copied().flatten().map(|(leader, _)| leader)
        })
    }

    /// A block that is gone from the code has no references left, so this starts from the new
    /// block. Returns whether anything was paired.
    pub(super) fn match_renamed_dependents(&mut self, all: &[usize]) -> bool {
        let (created, deleted) =
            (self.unpaired(all, Action::Create), self.unpaired(all, Action::Delete));
        let mut paired = false;
        for slot in created.values().filter_map(|slots| only(slots)) {
            let new = self.change(slot);
            let follow = |neighbour: usize| {
                let leader = self.claims[neighbour]
                    .filter(|&claimant| self.destination(claimant).is_some())?;
                let from = &self.change(leader).address;
                let key = if self.change(neighbour).address.key() == new.address.key() {
                    from.key()
                } else {
                    new.address.key()
                };
                let object = only(deleted.get(&(new.ty, from.module(), key))?)?;
                let old = self.change(object);
                let fits = self.is_free_object(object)
                    && self.plan.configuration(old).is_none()
                    && !self.roles.names_differ(old, new);
                fits.then_some((object, Match { slot, ambiguous: false, leader: Some(leader) }))
            };
            let found = [new.address.key(), &Key::None]
                .into_iter()
                .flat_map(|key| self.neighbours(new, key, true))
                .find_map(follow);
            if let Some((object, found)) = found {
                self.record(object, found);
                paired = true;
            }
        }
        paired
    }

    /// The unpaired creates or deletes, by type, module instance and key.
    fn unpaired(
        &self,
        all: &[usize],
        action: Action,
    ) -> Groups<(Text, &'a [Step], &'a Key), usize> {
        let free = all.iter().copied().filter(|&number| {
            self.change(number).action == action
                && (self.is_free_slot(number) || self.is_free_object(number))
        });
        group(free, |number| {
            (
                self.change(number).ty,
                self.change(number).address.module(),
                self.change(number).address.key(),
            )
        })
    }

    /// Where the object would be if it changed its key and its module as `leader` does.
    fn targets(&self, object: &Change, leader: usize) -> Vec<(usize, Address)> {
        let (from, Some(to)) = (&self.change(leader).address, self.destination(leader)) else {
            return Vec::new();
        };
        let (module, rest) = match object.address.steps().strip_prefix(from.module()) {
            Some(rest) if object.action == Action::Delete => (to.module(), rest),
            _ => (&[][..], object.address.steps()),
        };
        let pairs = from.steps().iter().rev().zip(to.steps().iter().rev());
        let rekeyed =
            pairs.map(|(a, b)| (&a.key, &b.key)).find(|(a, b)| a != b).and_then(|(old, new)| {
                let at = if *old == Key::None {
                    rest.iter().rposition(|step| step.key == *old)
                } else {
                    rest.iter().position(|step| step.key == *old)
                }?;
                let mut steps = rest.to_vec();
                steps[at].key = new.clone();
                Some(steps)
            });
        let own_module = &object.address.steps()[..object.address.steps().len() - rest.len()];
        let candidates = rekeyed
            .iter()
            .map(Vec::as_slice)
            .chain([rest])
            .flat_map(|rest| [module, own_module].map(|base| Address::new(base, rest)));
        candidates.flatten().map(|candidate| (leader, candidate)).collect()
    }

    /// The module instances whose matched objects all go to one other instance, with one of them.
    fn moved_modules(&self, leaders: &[usize]) -> Modules<'a> {
        let mut modules = Modules::default();
        let declared = self.plan.changes.iter().filter(|change| change.is_declared());
        let declared: HashSet<&[Step]> =
            declared.flat_map(|change| instances(change.address.module())).collect();
        for &leader in leaders {
            let (from, Some(to)) = (
                self.change(leader).address.module(),
                self.destination(leader).map(Address::module),
            ) else {
                continue;
            };
            let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
            for cut in (0..=shared).filter(|&cut| cut < from.len()) {
                let (from, to) = (&from[..from.len() - cut], &to[..to.len() - cut]);
                if self.change(leader).action == Action::Delete && declared.contains(from) {
                    // The object leaves a module that stays.
                    break;
                }
                let known = modules.entry(from).or_insert(Some((leader, to)));
                *known = known.filter(|known| known.1 == to && from != to);
            }
        }
        // An instance in which something keeps its name has not moved as a whole.
        for change in self
            .plan
            .changes
            .iter()
            .zip(&self.keeps_name)
            .filter(|(_, keeps)| **keeps)
            .map(|(change, _)| change)
        {
            modules.extend(instances(change.address.module()).map(|instance| (instance, None)));
        }
        modules
    }

    /// An instance made from `""`, `0` or `false` has no value to be known by, since the index leaves
    /// those out. It goes where the rest of its block goes. Returns whether anything was paired.
    pub(super) fn match_empty_values(&mut self, all: &[usize]) -> bool {
        let has_empty_key = |number: &usize| match self.change(*number).address.key() {
            Key::Name(key) => ["", "0", "false"].contains(&key.as_str()),
            key => *key == Key::Index(0),
        };
        let is_open = |number: &usize| {
            self.change(*number).action == Action::Create && self.is_free_slot(*number)
        };
        let slots: Vec<usize> = all.iter().copied().filter(is_open).filter(has_empty_key).collect();
        if slots.is_empty() {
            return false;
        }
        let block = |number: usize| self.change(number).address.with_key(Key::None);
        // From each new block to the one that all its matched objects come from.
        let mut sources: HashMap<Address, Option<Address>> = HashMap::default();
        for (slot, object) in all.iter().filter_map(|&slot| Some((slot, self.claims[slot]?))) {
            let source = sources.entry(block(slot)).or_insert_with(|| Some(block(object)));
            source.take_if(|source| *source != block(object));
        }
        let is_left = |number: &usize| {
            self.change(*number).action == Action::Delete && self.is_free_object(*number)
        };
        let left = group(all.iter().copied().filter(is_left), block);
        let pair = |slot: usize| {
            let candidates = left.get(sources.get(&block(slot))?.as_ref()?)?;
            let mut empty = candidates.iter().filter(|&&object| self.is_empty_match(object, slot));
            let object = *empty.next()?;
            empty.next().is_none().then_some((object, slot))
        };
        let pairs: Vec<(usize, usize)> = slots.into_iter().filter_map(pair).collect();
        for &(object, slot) in &pairs {
            if self.is_free_object(object) {
                self.record(object, Match { slot, ambiguous: false, leader: None });
            }
        }
        !pairs.is_empty()
    }

    /// It lacks all that tells its siblings apart, and has all that the slot asks for.
    fn is_empty_match(&self, number: usize, slot: usize) -> bool {
        let (object, slot) = (self.change(number), self.change(slot));
        let lacks = |paths: &[_]| paths.iter().all(|&path| object.before.get(path).is_none());
        self.identity[number].as_deref().is_some_and(lacks)
            && slot.after.0.iter().all(|&(path, value)| object.before.get(path) == Some(value))
    }
}

fn only(numbers: &[usize]) -> Option<usize> {
    if let [only] = numbers { Some(*only) } else { None }
}

/// From an instance to an object that has left it, and where that went.
type Modules<'a> = HashMap<&'a [Step], Option<(usize, &'a [Step])>>;

/// A module instance and those around it.
fn instances(module: &[Step]) -> impl Iterator<Item = &[Step]> {
    (1..=module.len()).rev().map(|length| &module[..length])
}

/// Where the object would be in the instance that its module becomes, and which object shows it.
fn module_target(object: &Change, modules: &Modules<'_>) -> Option<(usize, Address)> {
    instances(object.address.module()).find_map(|instance| {
        let (leader, module) = (*modules.get(instance)?)?;
        let target = Address::new(module, &object.address.steps()[instance.len()..])?;
        (object.action == Action::Delete || target.same_block(&object.address))
            .then_some((leader, target))
    })
}
