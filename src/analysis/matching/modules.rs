//! Module instances that move as a whole.

use foldhash::{HashMap, HashSet};

use super::Matching;
use crate::base::address::{Address, Step};
use crate::change::model::{Action, Change};

impl<'a> Matching<'a> {
    /// The module instances whose matched objects all go to one other instance, with one of them.
    pub(super) fn moved_modules(&self, leaders: &[usize]) -> Modules<'a> {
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
}

/// From an instance to an object that has left it, and where that went.
pub type Modules<'a> = HashMap<&'a [Step], Option<(usize, &'a [Step])>>;

/// A module instance and those around it.
fn instances(module: &[Step]) -> impl Iterator<Item = &[Step]> {
    (1..=module.len()).rev().map(|length| &module[..length])
}

/// Where the object would be in the instance that its module becomes, and which object shows it.
pub fn module_target(object: &Change, modules: &Modules<'_>) -> Option<(usize, Address)> {
    instances(object.address.module()).find_map(|instance| {
        let (leader, module) = (*modules.get(instance)?)?;
        let target = Address::new(module, &object.address.steps()[instance.len()..])?;
        (object.action == Action::Delete || target.same_block(&object.address))
            .then_some((leader, target))
    })
}
