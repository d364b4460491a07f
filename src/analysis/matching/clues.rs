//! Ranks the attributes that tell a block's instances apart. Each such attribute is a *clue*.

use foldhash::{HashMap, HashSet};

use super::names::{self, Roles};
use crate::base::address::Key;
use crate::change::model::{Action, Change, Plan, prefixes};
use crate::change::texts::Text;
use crate::knowledge::naming::{self, Role};

/// From the weakest evidence to the strongest. What the plan shows outranks what a word suggests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// A size or a class, or a number that only follows the index.
    Setting,
    Quantity,
    Plain,
    /// A namespace, a project or a region.
    Scope,
    /// A change to it forces a replacement.
    Forcing,
    /// It is a part of each object's id.
    Id,
    /// It goes with the instance's `for_each` key.
    Key,
    Label,
    Name,
}

/// One attribute's values. A member is a position in the list of siblings.
#[derive(Default)]
pub struct Column {
    pub before: Vec<(usize, Text)>,
    pub after: Vec<(usize, Text)>,
}

pub struct Clue {
    pub path: Text,
    pub column: Column,
    pub strength: Strength,
    /// The object and the slot of each value that exactly one of each has.
    pub pairs: Vec<(usize, usize)>,
    /// No slot gets a value that another object had.
    pub stays_put: bool,
    /// Every object has a value of its own.
    pub is_unique: bool,
    /// It rises by the same step from index to index, before and after.
    pub follows_index: bool,
    /// A value leaves an instance that goes, or reaches one that is new.
    pub explains_resize: bool,
}

/// The instances of one block.
pub struct Siblings<'a> {
    pub members: Vec<&'a Change>,
    pub objects: usize,
    pub slots: usize,
    /// The slots have `for_each` keys that are no positions.
    pub has_word_keys: bool,
}

impl<'a> Siblings<'a> {
    pub fn new(members: Vec<&'a Change>) -> Self {
        let slots = members.iter().filter(|change| change.is_declared());
        let keys: Vec<&Key> = slots.map(|change| names::nearest_key(&change.address)).collect();
        Self {
            objects: members.iter().filter(|change| change.is_stored()).count(),
            slots: keys.len(),
            has_word_keys: !keys.is_empty() && !names::are_positions(&keys),
            members,
        }
    }

    /// Built in one pass, so that objects with large maps of their own keys stay cheap.
    pub fn columns(&self, is_wanted: impl Fn(Text) -> bool) -> HashMap<Text, Column> {
        let mut columns: HashMap<Text, Column> = HashMap::default();
        let numbered = || self.members.iter().enumerate();
        for (member, change) in numbered().filter(|(_, change)| change.is_declared()) {
            for &(path, value) in change.after.0.iter().filter(|&&(path, _)| is_wanted(path)) {
                columns.entry(path).or_default().after.push((member, value));
            }
        }
        for (member, change) in numbered().filter(|(_, change)| change.is_stored()) {
            for &(path, value) in change.before.0.iter().filter(|&&(path, _)| is_wanted(path)) {
                if self.slots == 0 {
                    columns.entry(path).or_default();
                }
                if let Some(column) = columns.get_mut(&path) {
                    column.before.push((member, value));
                }
            }
        }
        columns.retain(|_, column| !self.is_uniform(column));
        columns
    }

    /// In order, the paths with one value in every object and slot. Most paths are such.
    fn shared_paths(&self) -> Vec<Text> {
        let objects = self.members.iter().filter(|change| change.is_stored());
        let slots = self.members.iter().filter(|change| change.is_declared());
        let mut sides = objects.map(|object| &object.before).chain(slots.map(|slot| &slot.after));
        let mut shared = sides.next().map(|first| first.0.to_vec()).unwrap_or_default();
        for side in sides {
            shared.retain(|leaf| side.0.binary_search(leaf).is_ok());
        }
        shared.into_iter().map(|(path, _)| path).collect()
    }

    fn is_uniform(&self, Column { before, after }: &Column) -> bool {
        before.first().is_none_or(|&(_, first)| {
            before.len() == self.objects
                && before.iter().chain(after).all(|&(_, value)| value == first)
        })
    }

    /// The code says where each object belongs: by a key, or by a `moved` block to another key.
    fn have_explicit_keys(&self) -> bool {
        let is_rekeyed = |change: &&Change| {
            names::nearest_key(change.stored_address()) != names::nearest_key(&change.address)
        };
        self.has_word_keys || self.members.iter().any(is_rekeyed)
    }
}

pub fn find(plan: &Plan, roles: &Roles<'_>, siblings: &Siblings<'_>) -> Vec<Clue> {
    let shared = siblings.shared_paths();
    let columns = siblings.columns(|path| shared.binary_search(&path).is_err());
    let declared = siblings.members.iter().find(|change| change.is_declared());
    let Some(sample) = declared.or(siblings.members.first()).filter(|_| !columns.is_empty()) else {
        return Vec::new();
    };
    let texts = |paths: fn(&Change) -> &[Text]| {
        let distinct: HashSet<Text> =
            siblings.members.iter().flat_map(|change| paths(change)).copied().collect();
        distinct.into_iter().map(|path| plan.text(path)).collect()
    };
    let ranker = Ranker {
        plan,
        roles,
        siblings,
        sample,
        forcing: texts(|change| &change.forcing),
        unknown: texts(|change| &change.unknown),
        has_explicit_keys: siblings.have_explicit_keys(),
    };
    columns.into_iter().filter_map(|(path, column)| ranker.clue(path, column)).collect()
}

struct Ranker<'a> {
    plan: &'a Plan,
    roles: &'a Roles<'a>,
    siblings: &'a Siblings<'a>,
    sample: &'a Change,
    forcing: HashSet<&'a str>,
    unknown: HashSet<&'a str>,
    has_explicit_keys: bool,
}

/// For each value, the member that has it, if only one does.
pub fn holders(values: &[(usize, Text)]) -> HashMap<Text, Option<usize>> {
    let mut holders = HashMap::default();
    holders.reserve(values.len());
    for &(member, value) in values {
        holders.entry(value).and_modify(|only| *only = None).or_insert(Some(member));
    }
    holders
}

impl Ranker<'_> {
    fn clue(&self, path: Text, column: Column) -> Option<Clue> {
        let members = &self.siblings.members;
        let had = holders(&column.before);
        let stays_put = !column.after.iter().any(|&(member, value)| {
            had.contains_key(&value) && members[member].before.get(path) != Some(value)
        });
        // On an update, what the provider computes still describes the object that was there.
        if stays_put && (!self.roles.is_set(self.sample, path) || self.lies_in(path, &self.unknown))
        {
            return None;
        }
        // A label or a setting that is edited everywhere does not identify an instance.
        let survives = column.after.iter().any(|(_, value)| had.contains_key(value));
        let role = self.roles.role(self.sample, path);
        if !survives && self.siblings.slots > 0 && role != Role::Name {
            return None;
        }
        let gets = holders(&column.after);
        let pair = |&(_, value): &(usize, Text)| (*had.get(&value)?).zip(*gets.get(&value)?);
        let pairs: Vec<(usize, usize)> = column.before.iter().filter_map(pair).collect();
        let mut clue = Clue {
            path,
            strength: Strength::Setting,
            explains_resize: pairs.iter().any(|&(object, slot)| {
                !members[object].is_declared() || !members[slot].is_stored()
            }),
            pairs,
            stays_put,
            is_unique: had.len() == self.siblings.objects,
            follows_index: self.follows_index(&column),
            column,
        };
        clue.strength = self.strength(&clue, role)?;
        Some(clue)
    }

    fn strength(&self, clue: &Clue, role: Role) -> Option<Strength> {
        let Clue { path, column, .. } = clue;
        let members = &self.siblings.members;
        let is_quantity = || {
            role != Role::Port
                && column
                    .before
                    .iter()
                    .all(|&(_, value)| naming::is_quantity(self.plan.text(value)))
        };
        Some(match role {
            Role::Name => Strength::Name,
            Role::Label => Strength::Label,
            _ if self.goes_with_keys(column) => Strength::Key,
            _ if self.has_explicit_keys && clue.stays_put && clue.is_unique => Strength::Key,
            _ if column.before.len() == self.siblings.objects
                && column
                    .before
                    .iter()
                    .all(|&(member, _)| self.roles.is_in_id(members[member], *path)) =>
            {
                Strength::Id
            }
            _ if self.lies_in(*path, &self.forcing) => Strength::Forcing,
            _ if clue.stays_put && clue.follows_index => Strength::Setting,
            Role::Scope => Strength::Scope,
            _ if clue.stays_put && clue.is_unique => Strength::Plain,
            Role::Setting => self.shifts(clue).then_some(Strength::Setting)?,
            _ if is_quantity() => clue.explains_resize.then_some(Strength::Quantity)?,
            _ => Strength::Plain,
        })
    }

    fn lies_in(&self, path: Text, outer: &HashSet<&str>) -> bool {
        !outer.is_empty() && prefixes(self.plan.text(path)).any(|prefix| outer.contains(prefix))
    }

    fn goes_with_keys(&self, column: &Column) -> bool {
        let goes_with_key = |&(member, value): &(usize, Text)| {
            let key = names::key_text(names::nearest_key(&self.siblings.members[member].address));
            let value = self.plan.text(value);
            key.is_some_and(|key| names::is_word_of(key, value) || names::is_word_of(value, key))
        };
        self.siblings.has_word_keys
            && column.after.len() == self.siblings.slots
            && column.after.iter().all(goes_with_key)
    }

    /// Several values move to other instances and keep their order, which only a list edit causes.
    fn shifts(&self, clue: &Clue) -> bool {
        let members = &self.siblings.members;
        let is_reused =
            |member: usize| matches!(members[member].action, Action::Update | Action::Replace);
        let passed = clue
            .pairs
            .iter()
            .filter(|&&(from, to)| from != to && (is_reused(from) || is_reused(to)));
        clue.explains_resize
            && passed.count() > 1
            && clue.pairs.is_sorted_by_key(|&(_, slot)| &members[slot].address)
    }

    /// Priorities and address ranges are often made from the index. What has a letter may be a name.
    fn follows_index(&self, column: &Column) -> bool {
        let number = |&(member, value): &(usize, Text)| {
            let Key::Index(index) = names::nearest_key(&self.siblings.members[member].address)
            else {
                return None;
            };
            Some((*index as i128, naming::as_number(self.plan.text(value))?))
        };
        let steps = |values: &[(usize, Text)]| {
            let numbers: Vec<(i128, i128)> = values.iter().map(number).collect::<Option<_>>()?;
            let step =
                |pair: &[(i128, i128)]| (pair[1].1 - pair[0].1).checked_div(pair[1].0 - pair[0].0);
            numbers.windows(2).map(step).collect::<Option<Vec<i128>>>()
        };
        steps(&column.before).zip(steps(&column.after)).is_some_and(|(before, after)| {
            let mut all = before.iter().chain(&after);
            all.next().is_some_and(|first| all.all(|step| step == first))
        })
    }
}
