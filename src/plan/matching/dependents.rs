//! Objects with no identity of their own go where the object that they belong to goes.

use foldhash::{HashMap, HashSet};

use super::{Match, Matching, group};
use crate::address::{Address, Key, Step};
use crate::plan::model::{Action, Change};
use crate::plan::symbols::Symbol;

/// A network may have thousands of neighbours, and each is asked about every instance.
const MAX_NEIGHBOURS: usize = 32;

#[derive(Default)]
struct Size {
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
            .filter(|&it| self.matches[it].is_some_and(|found| !found.ambiguous))
            .collect();
        if leaders.is_empty() {
            return false;
        }
        let mut by_handle: HashMap<Symbol, usize> = HashMap::default();
        for &leader in &leaders {
            for handle in self
                .attributes
                .handles
                .iter()
                .filter_map(|&path| self.change(leader).before.get(path))
            {
                by_handle.entry(handle).or_insert(leader);
            }
        }
        let modules = self.moved_modules(&leaders);
        let mut sizes: HashMap<Symbol, Size> = HashMap::default();
        for change in all.iter().map(|&it| self.change(it)) {
            let size = sizes.entry(change.block).or_default();
            size.instances[0] += usize::from(change.is_stored());
            size.instances[1] += usize::from(change.is_declared());
            size.changes |= change.alters();
        }
        let created = all
            .iter()
            .copied()
            .filter(|&it| self.change(it).action == Action::Create && self.is_free_slot(it));
        let created = group(created, |it| {
            (self.change(it).ty, self.change(it).address.module(), self.change(it).address.key())
        });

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
                let leaders_size = sizes.get(&self.change(leader).block).map(|it| it.instances);
                leaders_size == Some(size.instances) || self.only_gets_a_new_address(leader)
            };
            let with_parent =
                by_value.chain(self.neighbours(object, size.changes)).filter(lines_up);
            let targets = with_module
                .into_iter()
                .chain(with_parent.flat_map(|leader| self.targets(object, leader)));
            let found = targets.filter(|(_, target)| *target != object.address).find_map(
                |(leader, target)| {
                    let renamed =
                        || match created.get(&(object.ty, target.module(), target.key()))?[..] {
                            [only] if object.action == Action::Delete => Some(only),
                            _ => None,
                        };
                    let slot = self
                        .change_at(&target)
                        .filter(|&it| self.change(it).is_declared())
                        .or_else(renamed)?;
                    let fits = self.is_free_slot(slot)
                        && !self.attributes.names_differ(object, self.change(slot));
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
            && self.matches[leader].is_some_and(|it| self.change(it.slot).action == Action::Create)
    }

    fn destination(&self, leader: usize) -> Option<&'a Address> {
        self.matches[leader].filter(|it| !it.ambiguous).map(|it| &self.change(it.slot).address)
    }

    /// The module instances whose matched objects all go to one other instance, with one of them.
    fn moved_modules(&self, leaders: &[usize]) -> Modules<'a> {
        let mut modules = Modules::default();
        let declared = self.plan.changes.iter().filter(|it| it.is_declared());
        let declared: HashSet<&[Step]> =
            declared.flat_map(|it| instances(it.address.module())).collect();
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
        for change in
            self.plan.changes.iter().zip(&self.keeps_name).filter(|it| *it.1).map(|it| it.0)
        {
            modules.extend(instances(change.address.module()).map(|it| (it, None)));
        }
        modules
    }

    /// The instances with the object's own key in the blocks that its code refers to. Those that
    /// refer to it count only `with_children`, since a list may just as well be spread over it.
    fn neighbours(&self, object: &'a Change, with_children: bool) -> impl Iterator<Item = usize> {
        let block = self.plan.configuration(object).into_iter();
        let neighbours = block.flat_map(move |it| {
            it.parents
                .iter()
                .chain(it.children.iter().take_while(move |_| with_children))
                .take(MAX_NEIGHBOURS)
        });
        neighbours.filter_map(|block| {
            let step = Step { block: (**block).into(), key: object.address.key().clone() };
            self.change_at(&Address::new(object.address.module(), &[step])?)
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
                    rest.iter().rposition(|it| it.key == *old)
                } else {
                    rest.iter().position(|it| it.key == *old)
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
            .flat_map(|rest| [module, own_module].map(|it| Address::new(it, rest)));
        candidates.flatten().map(|it| (leader, it)).collect()
    }
}

type Modules<'a> = HashMap<&'a [Step], Option<(usize, &'a [Step])>>;

/// A module instance and those around it.
fn instances(module: &[Step]) -> impl Iterator<Item = &[Step]> {
    (1..=module.len()).rev().map(|length| &module[..length])
}

fn module_target(object: &Change, modules: &Modules<'_>) -> Option<(usize, Address)> {
    instances(object.address.module()).find_map(|instance| {
        let (leader, module) = (*modules.get(instance)?)?;
        let target = Address::new(module, &object.address.steps()[instance.len()..])?;
        (object.action == Action::Delete || target.same_block(&object.address))
            .then_some((leader, target))
    })
}
