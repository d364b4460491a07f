//! What a plan costs the objects that stay: data that the cloud then deletes, and safeguards that go.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use regex::Regex;

use super::attachments::{Owner, Owners};
use super::changes::Analysis;
use super::expiry::{self, Age, ExpiryRule};
use crate::base::value::Value;
use crate::change::attributes::Sides;
use crate::change::model::{Action, Change, Plan, SEPARATOR, argument};
use crate::change::wiring::{Source, Wiring};
use crate::knowledge::condition::{Condition, Path};
use crate::knowledge::facts::{self, Facts, Parts};

pub enum Harm {
    /// `until_now` is the old rule that came first to delete the same data, if any did.
    Expiry {
        rule: ExpiryRule,
        until_now: Option<ExpiryRule>,
        is_first: bool,
    },
    Part {
        name: &'static str,
        key: Value,
        is_dropped: bool,
    },
    Statement(Value),
    Loss(&'static str),
    Safeguard(&'static str),
}

/// A change that does harm.
pub struct Update {
    pub number: usize,
    /// Each with the path of the argument behind it.
    pub harms: Vec<(Harm, String)>,
    /// Otherwise it holds the settings of an object that may be new.
    pub is_certain: bool,
    /// It only undoes what was changed outside Terraform.
    pub undoes_drift: bool,
}

/// A change that may do harm, or make up for another's.
struct Edit {
    number: usize,
    facts: &'static Facts,
    sides: Sides,
    /// Whose settings it holds, before and after.
    owners: [Option<Owner>; 2],
}

/// What the changes to an owner and its settings add up to.
#[derive(Default)]
struct Surroundings<'a> {
    /// The settings that leave it.
    former: Vec<&'a Edit>,
    arriving: HashSet<&'a str>,
    gained: HashSet<&'static str>,
}

pub fn find(analysis: &Analysis<'_>) -> Vec<Update> {
    let plan = analysis.plan;
    let edits = edits(plan);
    let mut surroundings: HashMap<&Owner, Surroundings<'_>> = HashMap::default();
    for edit in edits.iter().filter(|edit| plan.is_predicted || is_settings(edit.facts)) {
        if let Some(owner) = edit.owners[0].as_ref().filter(|_| !edit.stays()) {
            surroundings.entry(owner).or_default().former.push(edit);
        }
        if let Some(owner) = &edit.owners[1] {
            let around = surroundings.entry(owner).or_default();
            let [before, after] = [&edit.sides.before, &edit.sides.after];
            let gained = safeguards(edit.facts).filter(|(_, on)| {
                is_on(*on, after) != Some(false)
                    && !(edit.stays() && is_on(*on, before) == Some(true))
            });
            around.gained.extend(gained.map(|(name, _)| name));
            around
                .arriving
                .extend((!edit.stays()).then(|| plan.text(plan.changes[edit.number].ty)));
        }
    }
    let update = |edit: &Edit| {
        let (number, matching) = (edit.number, &analysis.matching);
        // An object that takes on its neighbour's values has a rule of its own.
        if edit.stays() && (matching.matches[number].is_some() || matching.claims[number].is_some())
        {
            return None;
        }
        let harms = edit.harms(plan, &surroundings);
        harms.first()?;
        let drift = plan.history.drift.get(&plan.changes[number].address);
        let undoes_drift =
            drift.filter(|drift| drift.action == Action::Update).is_some_and(|drift| {
                let (stored, after) = (drift.attributes.sides().before, &edit.sides.after);
                edit.stays() && between(edit.facts, &stored, after, Vec::new()).is_empty()
            });
        let is_symbolic = |owner: &Owner| matches!(owner, Owner::Outside(names) if names.iter().any(Value::is_unknown));
        let is_certain = edit.stays() || !edit.owners[1].as_ref().is_some_and(is_symbolic);
        Some(Update { number, harms, is_certain, undoes_drift })
    };
    edits.par_iter().filter_map(update).collect()
}

/// The arguments that the facts on updates read. Nothing if there are no such facts.
fn watched(facts: &'static Facts) -> Option<Vec<&'static str>> {
    let conditions = (safeguards(facts).filter_map(|(_, on)| on))
        .chain(facts.expiry.iter().flat_map(|entry| &entry.when))
        .chain(facts.losses.iter().flat_map(|loss| [&loss.from, &loss.to]));
    let paths = (conditions.flat_map(Condition::all_paths))
        .chain(
            facts
                .expiry
                .iter()
                .flat_map(|entry| entry.each.iter().chain(&entry.age).chain(&entry.scope)),
        )
        .chain(facts.parts.iter().map(|parts| &parts.each))
        .chain(&facts.statements);
    let mut arguments = Vec::from_iter(paths.map(Path::argument));
    let has_facts =
        !(arguments.is_empty() && facts.safeguards.is_empty() && facts.expiry.is_empty());
    arguments.extend(facts.attaches.as_ref().map(Path::argument));
    has_facts.then_some(arguments)
}

fn edits(plan: &Plan) -> Vec<Edit> {
    let mut types = HashMap::default();
    for change in plan.changes.iter().filter(|change| change.attributes.is_some()) {
        types.entry(change.ty).or_insert_with(|| {
            let facts = facts::of(change.address.resource_type());
            Some((facts, watched(facts)?))
        });
    }
    let edit = |(number, change): (usize, &Change)| {
        let (facts, arguments) = types.get(&change.ty)?.as_ref()?;
        let attributes = change.attributes.as_ref().filter(|_| !change.deposed)?;
        let differ = |Sides { before, after }: &Sides| {
            arguments.iter().any(|name| before.get(name) != after.get(name))
        };
        let sides = match change.action {
            Action::Untargeted => None,
            Action::NoOp if !plan.is_predicted => None,
            Action::NoOp | Action::Update => {
                Some(attributes.sides_with(&|name| arguments.contains(&name))).filter(differ)
            }
            _ => is_settings(facts).then(|| attributes.sides()),
        };
        let owners = [(); 2].map(|()| Some(Owner::Managed(number)));
        Some(Edit { number, facts, sides: sides?, owners })
    };
    let mut edits: Vec<Edit> = plan.changes.par_iter().enumerate().filter_map(edit).collect();
    let owners = LazyLock::new(|| Owners::of(plan));
    for edit in edits.iter_mut().filter(|edit| is_settings(edit.facts)) {
        let change = &plan.changes[edit.number];
        let owner = |side: &Value, is_after| {
            let path = edit.facts.attaches.iter().filter(|path| !path.0.is_empty());
            let names =
                Vec::from_iter(path.flat_map(|path| path.values(side)).map(Cow::into_owned));
            owners.find(change, names, is_after)
        };
        let before = change.is_stored().then(|| owner(&edit.sides.before, false));
        let after = change.is_declared().then(|| owner(&edit.sides.after, true));
        let is_in_place = matches!(change.action, Action::NoOp | Action::Update);
        let is_the_same = is_in_place && after == Some(Owner::Unknown);
        edit.owners = [before.clone(), if is_the_same { before } else { after }];
    }
    edits
}

/// It exists for the sake of another object.
fn is_settings(facts: &Facts) -> bool {
    facts.attaches.is_some() || facts.safeguards.iter().any(|safeguard| safeguard.on.is_none())
}

impl Edit {
    fn stays(&self) -> bool {
        self.owners[0] == self.owners[1]
    }

    fn harms(
        &self,
        plan: &Plan,
        surroundings: &HashMap<&Owner, Surroundings<'_>>,
    ) -> Vec<(Harm, String)> {
        let (facts, Sides { before, after }) = (self.facts, &self.sides);
        let change = &plan.changes[self.number];
        let is_imported = |change: &Change| {
            change.action == Action::Create
                && plan.configuration(change).is_some_and(|block| block.is_imported)
        };
        let lasts = |owner: &&Owner| match owner {
            Owner::Managed(number) => {
                let owner = &plan.changes[*number];
                (owner.is_stored() || is_imported(owner)) && !owner.destroys()
            }
            Owner::Outside(_) => true,
            Owner::Unknown => false,
        };
        let [left, joined] = self.owners.each_ref().map(|owner| owner.as_ref().filter(lasts));
        let mut harms = Vec::new();
        // Only a plan shows what imported settings were.
        if let Some(owner) = joined.filter(|_| !is_imported(change)) {
            let former = surroundings.get(owner).map_or(&[][..], |around| &around.former);
            let mut earlier = Vec::from_iter(
                former
                    .iter()
                    .flat_map(|edit| expiry::rules(&edit.facts.expiry, &edit.sides.before)),
            );
            // The owner may have had the same settings inline.
            if let (Owner::Managed(number), false) = (owner, self.stays()) {
                let owner = &plan.changes[*number];
                let entries = &facts::of(owner.address.resource_type()).expiry;
                earlier.extend(
                    owner.sides().iter().flat_map(|sides| expiry::rules(entries, &sides.before)),
                );
            }
            let predecessor = former.iter().find(|edit| plan.changes[edit.number].ty == change.ty);
            let before = match predecessor {
                _ if self.stays() => before,
                Some(edit) => &edit.sides.before,
                None => &Value::Null,
            };
            harms = between(facts, before, after, earlier);
        }
        let around = left.and_then(|owner| surroundings.get(owner));
        let is_kept = change.action == Action::Forget
            || self.owners[1] == Some(Owner::Unknown)
            || facts.kept.as_ref().is_some_and(|kept| kept.holds(before) != Some(false));
        if let Some(around) = around.filter(|_| !self.stays() && !is_kept)
            && !around.arriving.contains(plan.text(change.ty))
        {
            harms.extend(losses(facts, before, &Value::Null));
            let on = facts
                .safeguards
                .iter()
                .filter(|each| is_on(each.on.as_ref(), before) == Some(true));
            harms.extend(on.map(|safeguard| (Harm::Safeguard(&safeguard.name), String::new())));
        }
        let is_made_up = |name: &str| around.is_some_and(|around| around.gained.contains(name));
        harms.retain(|(harm, _)| !matches!(harm, Harm::Safeguard(name) if is_made_up(name)));
        harms
    }
}

/// `earlier` are the rules that other resources had for the same data.
fn between(
    facts: &'static Facts,
    before: &Value,
    after: &Value,
    mut earlier: Vec<ExpiryRule>,
) -> Vec<(Harm, String)> {
    // Where there were no settings, only a default age held.
    let held = |rule: &ExpiryRule| *before != Value::Null || rule.age != Age::Any;
    earlier.extend(expiry::rules(&facts.expiry, before).into_iter().filter(held));
    let unchanged: HashSet<&ExpiryRule> = earlier.iter().collect();
    let uncovered = |rule: ExpiryRule| {
        let wider = earlier.iter().filter(|old| old.matches_no_less(&rule));
        if !rule.is_certain
            || unchanged.contains(&rule)
            || wider.clone().any(|old| old.deletes_no_later(&rule))
        {
            return None;
        }
        let until_now = wider.min_by_key(|old| old.age).cloned();
        let (is_first, path) = (earlier.iter().all(|old| old.what != rule.what), rule.path.clone());
        Some((Harm::Expiry { rule, until_now, is_first }, path))
    };
    let lifted = safeguards(facts)
        .filter(|(_, on)| is_on(*on, before) == Some(true) && is_on(*on, after) == Some(false))
        .map(|(name, on)| (Harm::Safeguard(name), changed_path(on, before, after)));
    (expiry::rules(&facts.expiry, after).into_iter().filter_map(uncovered))
        .chain(facts.parts.iter().flat_map(|parts| lost_parts(parts, before, after)))
        .chain(facts.statements.iter().flat_map(|path| deleting_statements(path, before, after)))
        .chain(losses(facts, before, after))
        .chain(lifted)
        .collect()
}

fn safeguards(
    facts: &'static Facts,
) -> impl Iterator<Item = (&'static str, Option<&'static Condition>)> {
    let named = facts.safeguards.iter().map(|safeguard| (&*safeguard.name, safeguard.on.as_ref()));
    facts.protected.iter().map(|on| ("deletion protection", Some(on))).chain(named)
}

fn is_on(condition: Option<&Condition>, object: &Value) -> Option<bool> {
    condition
        .filter(|_| *object != Value::Null)
        .map_or(Some(*object != Value::Null), |on| on.holds(object))
}

fn changed_path(condition: Option<&Condition>, before: &Value, after: &Value) -> String {
    let mut paths = condition.into_iter().flat_map(Condition::all_paths);
    paths
        .find(|path| path.values(before) != path.values(after))
        .map(|path| path.0.clone())
        .unwrap_or_default()
}

fn losses(
    facts: &'static Facts,
    before: &Value,
    after: &Value,
) -> impl Iterator<Item = (Harm, String)> {
    (facts.losses.iter())
        .filter(|loss| loss.from.holds(before) == Some(true) && loss.to.holds(after) == Some(true))
        .map(|loss| (Harm::Loss(&loss.what), changed_path(Some(&loss.to), before, after)))
}

fn lost_parts(parts: &'static Parts, before: &Value, after: &Value) -> Vec<(Harm, String)> {
    let [old, new] = [before, after].map(|side| parts.each.elements(side));
    let key = |part: &Value| match parts.key.values(part).first() {
        Some(key) => Some(key.clone().into_owned()).filter(|key| key.is_set() != Some(false)),
        // Text that is not JSON may hold any part.
        None => part.text().map(|_| Value::Unknown),
    };
    let known: HashSet<Value> = old.iter().filter_map(|part| key(part)).collect();
    let is_open = |key: Value| key.is_unknown() && (key == Value::Unknown || !known.contains(&key));
    // Code that leaves out a whole document leaves it to the cloud.
    let [was, is] = [before, after].map(|side| side.get(parts.each.argument()));
    if new.iter().filter_map(|part| key(part)).any(is_open)
        || (was.text().is_some() && *is == Value::Null)
    {
        return Vec::new();
    }
    let kept: HashMap<String, _> =
        new.iter().filter_map(|part| Some((key(part)?.text()?, part))).collect();
    let lost = |part: &Cow<'_, Value>| {
        let key = key(part)?;
        let successor = kept.get(&key.text()?);
        let is_remade = |new: &&Cow<'_, Value>| {
            parts.changed.iter().any(|path| {
                let (old, new) = (path.values(part), path.values(new));
                let mut pairs = old.iter().zip(&new).filter(|(old, _)| old.is_set() == Some(true));
                pairs.any(|(old, new)| old.equals(new) == Some(false))
            })
        };
        let harm = Harm::Part { name: &parts.name, key, is_dropped: successor.is_none() };
        successor.is_none_or(is_remade).then(|| (harm, parts.each.0.clone()))
    };
    old.iter().filter_map(lost).collect()
}

fn deleting_statements(path: &Path, before: &Value, after: &Value) -> Vec<(Harm, String)> {
    static DELETES: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
        Regex::new(
            r"(?imx) (^|;) \s* ( DROP \s+ (TABLE|SCHEMA|DATABASE) | TRUNCATE | DELETE \s+ FROM
            | ALTER \s+ TABLE \s+ (IF \s+ EXISTS \s+)? \S+ \s+
              ( DROP \s+ (COLUMN | \S+ \s* (;|\z)) | (ADD|REPLACE|ALTER) \s+ (ROW \s+ DELETION | TTL \s+ INTERVAL) ) )",
        )
    });
    let (old, new) = (path.values(before), path.values(after));
    if old.iter().any(|statement| statement.is_unknown() && !new.contains(statement)) {
        return Vec::new();
    }
    let words = |text: String| Vec::from_iter(text.split_whitespace()).join(" ").to_uppercase();
    let done: HashSet<String> =
        old.iter().filter_map(|statement| statement.text()).map(words).collect();
    let deletes = |text: String| {
        let is_a_match = DELETES.as_ref().is_ok_and(|pattern| pattern.is_match(&text));
        let text = words(text);
        is_a_match && !done.contains(&text) && !text.ends_with("DROP TTL")
    };
    let new = new.into_iter().filter(|statement| statement.text().is_some_and(deletes));
    new.map(|statement| (Harm::Statement(statement.into_owned()), path.0.clone())).collect()
}

/// The call and the variable whose default gives an argument of a block its value.
pub fn module_default(wiring: &Wiring, block: &str, path: &str) -> Option<(String, String)> {
    let (mut block, mut path) = (block, path.replace('.', &SEPARATOR.to_string()));
    let mut is_a_call = false;
    loop {
        let links = &wiring.0.get(block)?.links;
        let mut sources = (links.iter())
            .filter(|(at, _)| *at == path || (is_a_call && argument(at) == path))
            .map(|(_, source)| source)
            .peekable();
        if is_a_call && sources.peek().is_none() {
            return Some((block.to_owned(), path));
        }
        let references = Vec::from_iter(sources.filter(|source| **source != Source::Constant));
        let [Source::Reference(variable, _)] = references[..] else { return None };
        path = variable.strip_prefix("var.")?.to_owned();
        (block, is_a_call) = (block.rsplitn(3, '.').nth(2)?, true);
    }
}
