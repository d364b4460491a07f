//! What is lost with the object of a change, which may depend on the other objects in the plan.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::changes::Analysis;
use crate::base::value::Value;
use crate::change::attributes::Attributes;
use crate::change::forced::Reason;
use crate::change::model::{Action, Change, SEPARATOR, is_within};
use crate::change::texts::Text;
use crate::knowledge::condition::{Condition, Path};
use crate::knowledge::facts::{self, Facts, Stake};
use crate::knowledge::module_sources;
use crate::knowledge::naming::{HANDLES, Role};
use crate::knowledge::stakes::{self, Assessment};

/// A shorter text may equal another object's attribute by chance.
const SHORTEST_COPY: usize = 8;

/// Each part is worked out when it is first asked for.
#[derive(Default)]
pub struct Stakes {
    assessments: Vec<OnceLock<Assessment>>,
    /// Where each value occurs in the state: a change, and a path.
    holders: OnceLock<HashMap<Text, Vec<(usize, Text)>>>,
    /// For each secret, the resources that hold its values.
    versions: OnceLock<HashMap<usize, Vec<usize>>>,
}

impl Stakes {
    pub fn new(changes: usize) -> Self {
        Self { assessments: vec![OnceLock::new(); changes], ..Self::default() }
    }
}

fn facts_of(change: &Change) -> &'static Facts {
    facts::of(change.address.resource_type())
}

impl Analysis<'_> {
    /// As state has the object. A new one goes by its planned values.
    pub fn assessment(&self, number: usize) -> Assessment {
        *self.stakes.assessments[number].get_or_init(|| {
            let change = self.change(number);
            let mut found = self.by_own_values(number);
            if change.is_call() && module_sources::names_a_store(self.plan.text(change.ty)) {
                found.stake = Stake::Data;
            } else if found.stake == Stake::Data && change.is_stored() && self.outlives(number) {
                found = Assessment { is_kept: found.is_kept, ..Assessment::default() };
            }
            if self.marks.contains_key(&number) && (!found.holds_data() || found.only_contains) {
                let why = Some("a guard_instances protects it");
                found = Assessment {
                    stake: Stake::Data,
                    is_kept: found.is_kept,
                    why,
                    ..Assessment::default()
                };
            }
            stakes::protecting(&change.address, self.protect, found)
        })
    }

    fn by_own_values(&self, number: usize) -> Assessment {
        let change = self.change(number);
        let (ty, facts) = (change.address.resource_type(), facts_of(change));
        let conditions = facts.stakes.iter().map(|own| &own.when).chain(&facts.kept);
        let paths = conditions
            .flat_map(Condition::paths)
            .chain(facts.wraps.iter().flat_map(|wraps| &wraps.path));
        let mut written = self.values_for(change, paths);
        let found = stakes::assess(ty, &written);
        if !self.forget_ignored(change, &mut written) {
            return found;
        }
        let other = stakes::assess(ty, &written);
        let higher = if other.stake > found.stake && !other.is_in_doubt { other } else { found };
        Assessment { is_kept: other.is_kept, ..higher }
    }

    /// Decoding is slow, so it is left out if none of these paths can be there.
    fn values_for<'p>(&self, change: &Change, mut paths: impl Iterator<Item = &'p Path>) -> Value {
        let is_there = |path: &Path| match &change.attributes {
            Some(Attributes::Planned(json)) => json.contains(path.argument()),
            _ => true,
        };
        let sides = paths.any(is_there).then(|| change.sides()).flatten();
        sides.map_or(Value::Null, |sides| {
            if change.action == Action::Create { sides.after } else { sides.before }
        })
    }

    /// Under `ignore_changes`, the code does not tell what the object has.
    fn forget_ignored(&self, change: &Change, written: &mut Value) -> bool {
        fn forget(value: &mut Value, path: &[String]) {
            let Some((first, rest)) = path.split_first() else { return *value = Value::Unknown };
            for (key, child) in value.children_mut() {
                match key {
                    None => forget(child, path),
                    Some(key) if key == first => forget(child, rest),
                    Some(_) => {}
                }
            }
        }
        let ignored = self.plan.ignored.get(&change.address);
        ignored.into_iter().flatten().for_each(|path| forget(written, path));
        ignored.is_some()
    }

    /// Whether its content lies in a volume that stays, or is a value that can be made again.
    fn outlives(&self, number: usize) -> bool {
        let change = self.change(number);
        let facts = facts_of(change);
        if let Some(path) = &facts.bound_to {
            let volumes = self.named_at(number, path);
            let mut volumes = volumes
                .into_iter()
                .filter(|&volume| {
                    facts_of(self.change(volume)).bound_to.is_none() && self.is_kin(number, volume)
                })
                .peekable();
            return volumes.peek().is_some()
                && volumes.all(|volume| {
                    let found = self.by_own_values(volume);
                    found.is_kept || found.stake != Stake::Data
                });
        }
        if !facts.value.is_empty() {
            return self.is_made_again(number);
        }
        let versions = self.stakes.versions.get_or_init(|| self.versions());
        versions
            .get(&number)
            .is_some_and(|all| all.iter().all(|&version| self.is_made_again(version)))
    }

    /// Whether the type of `part` extends that of `whole`, as a secret's version or a volume's claim does.
    fn is_kin(&self, part: usize, whole: usize) -> bool {
        let [part, whole] = [part, whole].map(|number| self.change(number).address.resource_type());
        part != whole && part.starts_with(whole.trim_end_matches("_v1"))
    }

    fn versions(&self) -> HashMap<usize, Vec<usize>> {
        let mut versions: HashMap<usize, Vec<usize>> = HashMap::default();
        let mut paths = HashMap::default();
        for (number, change) in self.plan.changes.iter().enumerate() {
            let path = paths.entry(change.ty).or_insert_with(|| {
                let facts = facts_of(change);
                // A rotation makes values that no code has.
                let rotates = change.address.resource_type().ends_with("_rotation");
                facts.attaches.as_ref().filter(|_| rotates || !facts.value.is_empty())
            });
            let secrets = path
                .iter()
                .filter(|_| change.is_stored())
                .flat_map(|path| self.named_at(number, path));
            for secret in secrets.filter(|&secret| self.is_kin(number, secret)) {
                versions.entry(secret).or_default().push(number);
            }
        }
        versions
    }

    /// The objects whose id or name it has there.
    fn named_at(&self, number: usize, path: &Path) -> Vec<usize> {
        let change = self.change(number);
        if self.plan.is_predicted {
            let written = self.values_for(change, [path].into_iter());
            if let [value] = &path.values(&written)[..]
                && let Value::Symbol { objects, .. } = value.unmarked()
            {
                let objects = objects.iter().filter_map(|object| self.matching.change_at(object));
                return objects.filter(|&other| self.change(other).previous.is_none()).collect();
            }
        }
        let before = &change.before;
        let path = self.plan.texts.find(&path.0.replace('.', &SEPARATOR.to_string()));
        let holders =
            path.and_then(|path| before.get(path)).map_or(&[][..], |value| self.holders(value));
        let owners =
            holders.iter().filter(|&&(other, path)| other != number && self.is_a_name(other, path));
        owners.map(|&(other, _)| other).collect()
    }

    fn is_a_name(&self, number: usize, path: Text) -> bool {
        HANDLES.contains(&self.plan.text(path))
            || self.matching.role(self.change(number), path) >= Role::Label
    }

    fn holders(&self, value: Text) -> &[(usize, Text)] {
        let holders = self.stakes.holders.get_or_init(|| {
            let mut holders: HashMap<_, Vec<_>> = HashMap::default();
            for (number, change) in self.plan.changes.iter().enumerate() {
                for &(path, value) in change.before.0.iter() {
                    holders.entry(value).or_default().push((number, path));
                }
            }
            holders
        });
        holders.get(&value).map_or(&[], Vec::as_slice)
    }

    /// Whether a secret's value comes back the same, or only copies what other objects have.
    fn is_made_again(&self, number: usize) -> bool {
        let change = self.change(number);
        let Some(mut sides) = change.sides() else { return false };
        self.forget_ignored(change, &mut sides.before);
        // The provider may compute another form of the value, which is unknown in the new object.
        let is_used = |path: &&Path| {
            path.values(&sides.before).iter().any(|value| {
                value.text().is_none_or(|text| !text.is_empty())
                    && *value.unmarked() != Value::object([])
            })
        };
        let [before, after] = [&sides.before, &sides.after].map(|side| {
            let values =
                facts_of(change).value.iter().filter(is_used).flat_map(|path| path.values(side));
            Value::List(values.map(|value| value.into_owned()).collect())
        });
        let mut parts = Vec::new();
        take_apart(before.clone(), &mut parts);
        let is_replaced = change.action == Action::Replace || change.forced.is_some();
        if is_replaced && !parts.is_empty() && before.equals(&after) == Some(true) {
            return true;
        }
        let copies: Option<Vec<bool>> = parts.iter().map(|part| self.copy(part)).collect();
        copies.is_some_and(|copies| copies.contains(&true))
    }

    /// Nothing if no other object has the value, and `false` if that may be chance.
    fn copy(&self, value: &Value) -> Option<bool> {
        if let Value::Symbol { identity, objects, .. } = value.unmarked() {
            let is_derived = !objects.is_empty() || identity.contains("module.");
            return (is_derived && !identity.contains("var.")).then_some(true);
        }
        let text = value.text()?;
        let holders = self.plan.texts.find_value(&text).map_or(&[][..], |text| self.holders(text));
        // A few tell enough, and thousands of objects may share a value.
        let originals = holders.iter().take(64).map(|&(other, path)| (self.change(other), path));
        let mut originals =
            originals.filter(|(other, _)| facts_of(other).value.is_empty()).peekable();
        originals.peek()?;
        let is_computed = |(other, path): (&Change, Text)| {
            let path = self.plan.text(path);
            !path.contains(SEPARATOR)
                && self.plan.configuration(other).is_none_or(|block| !block.sets(path))
        };
        Some(!self.plan.is_predicted && text.len() >= SHORTEST_COPY && originals.any(is_computed))
    }

    /// The stored objects that name this one, if they are destroyed with it.
    pub fn contents(&self, number: usize) -> Vec<usize> {
        let (plan, container) = (self.plan, self.change(number));
        let contains =
            facts_of(container).contains.as_ref().is_some_and(|flag| flag.as_bool() != Some(false));
        if !contains && !self.assessment(number).only_contains {
            return Vec::new();
        }
        let id =
            |change: &Change| Some(plan.text(change.before.get(plan.id_path()?)?).to_lowercase());
        let is_its_kind = |word: &str| {
            word != "name"
                && container.address.resource_type().split('_').skip(1).any(|own| own == word)
        };
        let mut inside = Vec::new();
        for &(_, name) in
            container.before.0.iter().filter(|(path, _)| self.is_a_name(number, *path))
        {
            let holders = self.holders(name);
            // Two subscriptions may each have a group of this name.
            let has_a_twin = holders.iter().any(|&(other, path)| {
                let twin = self.change(other);
                twin.ty == container.ty
                    && other != number
                    && !twin.destroys()
                    && self.is_a_name(other, path)
            });
            let is_inside = |&&(other, path): &&(usize, Text)| {
                let (object, path) = (self.change(other), plan.text(path));
                let refers = object.address.module() == container.address.module()
                    && plan.configuration(object).is_some_and(|block| {
                        block
                            .parents
                            .iter()
                            .any(|parent| **parent == *container.address.last_block())
                    });
                let is_beneath = || {
                    id(object)
                        .zip(id(container))
                        .is_some_and(|(id, outer)| id.starts_with(&(outer + "/")))
                };
                let is_called_so = path
                    .rsplit(SEPARATOR)
                    .next()
                    .is_some_and(|key| key.split('_').any(is_its_kind));
                object.ty != container.ty
                    && (refers || (is_called_so && !has_a_twin) || is_beneath())
            };
            inside.extend(holders.iter().filter(is_inside).map(|&(other, _)| other));
        }
        inside.sort_unstable();
        inside.dedup();
        inside
    }

    /// Whether the replacement comes from what is meant to cause one: an image, a script or a trigger.
    pub fn is_renewed(&self, number: usize) -> bool {
        let (plan, change) = (self.plan, self.change(number));
        let reasons = || change.forced.iter().flat_map(|forced| &forced.reasons);
        let is_triggered =
            change.reason.is_some_and(|reason| plan.text(reason) == "replace_by_triggers")
                || reasons().any(|reason| matches!(reason, Reason::Trigger { .. }));
        let is_changed = |renewing: &Path| {
            let path = renewing.0.replace('.', &SEPARATOR.to_string());
            let forcing = || change.forcing.iter().map(|&path| plan.text(path));
            let differs = || {
                change.sides().is_some_and(|sides| {
                    let [before, after] = [&sides.before, &sides.after].map(|side| {
                        Value::List(
                            renewing
                                .values(side)
                                .into_iter()
                                .map(|value| value.into_owned())
                                .collect(),
                        )
                    });
                    before.equals(&after) != Some(true)
                })
            };
            // State may spell an image otherwise than the code, so a plan must also name it as a cause.
            forcing().any(|inner| is_within(inner, &path))
                || reasons().any(|reason| reason.argument() == Some(&renewing.0))
                || ((plan.is_predicted || forcing().any(|outer| is_within(&path, outer)))
                    && differs())
        };
        is_triggered || facts_of(change).renewed_by.iter().any(is_changed)
    }

    /// Whether its deletion protection is on in the state. Nothing if the code does not tell.
    pub fn is_protected(&self, number: usize) -> Option<bool> {
        let change = self.change(number);
        let Some(protected) = &facts_of(change).protected else { return Some(false) };
        let mut stored = self.values_for(change, protected.paths());
        let is_written = protected.paths().any(|path| !path.values(&stored).is_empty());
        let is_on = protected.holds(&stored);
        self.forget_ignored(change, &mut stored);
        match is_on {
            // The default differs between a provider's versions, and an older one has no such argument.
            Some(true) if !is_written => (!self.plan.is_predicted).then_some(false),
            Some(true) => protected.holds(&stored),
            other => other,
        }
    }
}

/// Down to single values, also within JSON.
fn take_apart(mut value: Value, parts: &mut Vec<Value>) {
    if let Some(json) = value.text().and_then(|text| Value::from_json(&text, false)) {
        value = json;
    }
    if matches!(value.unmarked(), Value::List(_) | Value::Object(_)) {
        value
            .children_mut()
            .into_iter()
            .for_each(|(_, child)| take_apart(std::mem::take(child), parts));
    } else {
        parts.push(value);
    }
}
