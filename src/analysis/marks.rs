//! Finds the objects that a `guard_instances` remembers among a plan's changes.

use foldhash::HashMap;

use crate::base::address::{Key, Step};
use crate::change::model::{Mark, Plan};

/// By the numbers of the changes.
pub fn find(plan: &Plan) -> HashMap<usize, &Mark> {
    let mut marked = HashMap::default();
    if plan.marks.is_empty() {
        return marked;
    }
    let steps = |number: usize| plan.changes[number].stored_address().steps();
    let mut within: HashMap<&[Step], Vec<usize>> = HashMap::default();
    let mut holders: HashMap<_, Vec<usize>> = HashMap::default();
    for (number, change) in plan.changes.iter().enumerate() {
        // What was deleted outside Terraform is planned as new.
        if !change.deposed && !change.address.resource_type().starts_with("guard_") {
            for end in 1..=steps(number).len() {
                within.entry(&steps(number)[..end]).or_default().push(number);
            }
            for &(_, value) in change.before.0.iter() {
                holders.entry(value).or_default().push(number);
            }
        }
    }
    for mark in &plan.marks {
        let id = plan.texts.find_value(&mark.id);
        let holders = id.and_then(|id| holders.get(&id)).map_or(&[][..], Vec::as_slice);
        let mut path = [mark.guard.module(), mark.block.steps()].concat();
        let keys = [Key::Name(mark.key.as_str().into()), Key::None];
        let keys = mark.key.parse().ok().map(Key::Index).into_iter().chain(keys);
        let named = keys.into_iter().find_map(|key| {
            path.last_mut()?.key = key;
            within.get(&path[..])
        });
        let named = named.map_or(&[][..], Vec::as_slice);
        // `address` is only the author's word, and an id may be any attribute, or made from one.
        let holds_the_id = |number: &&usize| holders.binary_search(number).is_ok();
        let mut objects = Vec::from_iter(named.iter().filter(holds_the_id));
        if objects.is_empty() {
            let is_its_own = |number: &&usize| {
                named.is_empty() || plan.stored(&plan.changes[**number], "id") == Some(&mark.id)
            };
            objects.extend(named.iter().chain(holders.iter().filter(is_its_own)));
        }
        marked.extend(objects.into_iter().map(|&number| (number, mark)));
    }
    marked
}
