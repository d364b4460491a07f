//! Which object a settings resource belongs to, such as the bucket of a lifecycle configuration.

use foldhash::{HashMap, HashSet};

use crate::base::address::Address;
use crate::base::value::Value;
use crate::change::model::{Change, Plan, SEPARATOR};
use crate::change::texts::Text;
use crate::knowledge::facts::{self, Stake};
use crate::knowledge::naming::HANDLES;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The change with this number.
    Managed(usize),
    /// What the plan does not hold, by its name. The provider's own account has none.
    Outside(Vec<Value>),
    Unknown,
}

/// The objects of a plan by what others call them.
pub struct Owners<'a> {
    plan: &'a Plan,
    /// Before and after the change.
    by_name: [HashMap<Text, Vec<usize>>; 2],
    by_address: HashMap<&'a Address, usize>,
}

impl<'a> Owners<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut owners = Self { plan, by_name: Default::default(), by_address: HashMap::default() };
        let mut naming: HashMap<(Text, Text), bool> = HashMap::default();
        for (number, change) in plan.changes.iter().enumerate().filter(|(_, each)| !each.deposed) {
            if plan.is_predicted && change.is_stored() {
                owners.by_address.insert(change.stored_address(), number);
            }
            for (names, values) in owners.by_name.iter_mut().zip([&change.before, &change.after]) {
                for &(path, value) in values.0.iter() {
                    let names_it = || is_own_name(plan.text(change.ty), plan.text(path));
                    if *naming.entry((change.ty, path)).or_insert_with(names_it) {
                        names.entry(value).or_default().push(number);
                    }
                }
            }
        }
        owners
    }

    /// `names` are the values by which `settings` names its owner, before or after the change.
    pub fn find(&self, settings: &Change, names: Vec<Value>, is_after: bool) -> Owner {
        let name = match names.first().map(Value::unmarked) {
            Some(Value::Unknown) => return Owner::Unknown,
            Some(Value::Symbol { objects, identity, .. }) => {
                match objects.iter().find_map(|object| self.by_address.get(object)) {
                    Some(&number) => return Owner::Managed(number),
                    None => identity.clone(),
                }
            }
            other => other.and_then(Value::text).unwrap_or_default(),
        };
        let named = |name: &str| {
            let numbers = self.by_name[usize::from(is_after)].get(&self.plan.texts.find(name)?)?;
            let rank = |&number: &usize| Some((self.kinship(settings, number, name)?, number));
            numbers.iter().filter_map(rank).max().map(|(_, number)| Owner::Managed(number))
        };
        named(&name).or_else(|| named(name.rsplit_once('/')?.1)).unwrap_or(Owner::Outside(names))
    }

    /// A bucket, a role and a queue may share a name, so a bare name needs more to go by.
    fn kinship(&self, settings: &Change, number: usize, name: &str) -> Option<(bool, usize, bool)> {
        let owner = &self.plan.changes[number];
        let [own, other] = [settings, owner].map(|change| change.address.resource_type());
        let is_in_its_module = settings.address.module() == owner.address.module();
        let is_parent = is_in_its_module
            && self.plan.configuration(settings).is_some_and(|block| {
                block.parents.iter().any(|parent| **parent == *owner.address.last_block())
            });
        let words: HashSet<&str> = own.split('_').collect();
        let shared = other.split('_').filter(|word| words.contains(word)).count();
        let facts = facts::of(other);
        let has_stake = facts.stake > Stake::None || facts.reads_values;
        let is_kin = is_parent || name.contains(['/', ':']) || (has_stake && shared > 1);
        is_kin.then_some((is_parent, shared, is_in_its_module))
    }
}

/// Such as `id`, `name`, a bucket's `bucket` or a dataset's `dataset_id`. A settings resource often
/// has its owner's name for an id.
fn is_own_name(resource_type: &str, path: &str) -> bool {
    let stem =
        path.trim_end_matches("_id").trim_end_matches("_name").trim_end_matches("_identifier");
    let is_a_name = HANDLES.contains(&path)
        || ["name", "identifier", "number", "url"].contains(&path)
        || resource_type.strip_suffix(stem).is_some_and(|start| start.ends_with('_'));
    is_a_name && !path.contains(SEPARATOR) && facts::of(resource_type).attaches.is_none()
}
