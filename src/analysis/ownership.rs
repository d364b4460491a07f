//! The elements of a list that a change takes away, although they belong to someone else.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::changes::Analysis;
use crate::base::value::Value;
use crate::change::attributes::Sides;
use crate::change::model::{Action, Change, Plan, SEPARATOR, argument};
use crate::change::texts::Text;
use crate::knowledge::condition::Path;
use crate::knowledge::naming::{self, Role};
use crate::knowledge::{facts, forcing};

/// So many objects of one name are taken for a part's owner.
const MOST_OWNERS: usize = 16;

/// What tells an element from the others: its name, its id, or all that it sets. Nothing if that is unknown.
fn identity(element: &Value) -> Option<Vec<String>> {
    fn texts(value: &Value) -> Option<Vec<String>> {
        let all = |inner: Vec<&Value>| inner.into_iter().map(texts).collect::<Option<Vec<_>>>();
        match value.unmarked() {
            Value::List(elements) => Some(all(elements.iter().collect())?.concat()),
            Value::Object(members) => Some(all(members.values().collect())?.concat()),
            Value::Symbol { identity, .. } => Some(vec![identity.clone()]),
            _ => Some(Vec::from_iter(value.is_set()?.then(|| value.text()).flatten())),
        }
    }
    let mut keys = ["name", "id"].into_iter().map(|key| element.get(key));
    let mut texts = texts(keys.find(|key| key.is_set() != Some(false)).unwrap_or(element))?;
    texts.sort_unstable();
    Some(texts)
}

/// The elements at the path that are surely not in the other object.
fn only_in<'v>(object: &'v Value, other: &Value, path: &Path) -> Vec<Cow<'v, Value>> {
    let others = path.elements(other);
    let others: Option<HashSet<_>> = others.iter().map(|element| identity(element)).collect();
    let Some(others) = others else { return Vec::new() };
    let mut elements = path.elements(object);
    elements.retain(|element| {
        identity(element).is_some_and(|own| !own.is_empty() && !others.contains(&own))
    });
    elements
}

/// The members that an update removes and that the code never had, each with the argument that it is in.
pub fn stripped(plan: &Plan, change: &Change) -> Vec<(&'static str, Value)> {
    let drift = plan.history.drift_of(change);
    if change.action != Action::Update || (drift.is_none() && !change.importing) {
        return Vec::new();
    }
    let lists = &facts::of(change.address.resource_type()).members;
    let Some(Sides { before, after }) = (!lists.is_empty()).then(|| change.sides()).flatten()
    else {
        return Vec::new();
    };
    let applied = drift.map(|drift| drift.attributes.sides().before).unwrap_or_default();
    let of_list = |path: &'static Path| {
        let added: HashSet<_> = only_in(&before, &applied, path).into_iter().collect();
        let removed = only_in(&before, &after, path).into_iter();
        let removed = removed.filter(move |member| added.contains(member));
        removed.map(|member| (path.argument(), member.into_owned()))
    };
    lists.iter().flat_map(of_list).collect()
}

/// Each of the `open` updates that drops a nested block, with the address that keeps the same as an object.
pub fn dropped_parts<'a>(
    analysis: &Analysis<'a>,
    open: impl Iterator<Item = usize>,
) -> Vec<(usize, &'a Change)> {
    let plan = analysis.plan;
    let stays = |change: &&Change| matches!(change.action, Action::NoOp | Action::Update);
    let handles = naming::HANDLES.iter().chain(&["name"]).filter_map(|name| plan.texts.find(name));
    let handles = Vec::from_iter(handles);
    let mut owners: HashMap<Text, Vec<usize>> = HashMap::default();
    for number in open.filter(|&number| edited_blocks(plan, &plan.changes[number]).next().is_some())
    {
        for value in handles.iter().filter_map(|&path| plan.changes[number].before.get(path)) {
            let same = owners.entry(value).or_default();
            if same.len() < MOST_OWNERS && same.last() != Some(&number) {
                same.push(number);
            }
        }
    }
    // A part names its owner. An object that the block only refers to does not.
    let mut parts: HashMap<(usize, &str), Vec<&Change>> = HashMap::default();
    for part in plan.changes.iter().filter(|_| !owners.is_empty()).filter(stays) {
        let named = part.after.0.iter().filter(|(path, _)| !handles.contains(path));
        for &number in named.filter_map(|(_, value)| owners.get(value)).flatten() {
            let owner = &plan.changes[number];
            let blocks = edited_blocks(plan, owner).filter(|_| owner.ty != part.ty);
            for block in HashSet::from_iter(blocks) {
                if is_of_kind(plan, part, owner, block) && lie_together(analysis, part, owner) {
                    parts.entry((number, block)).or_default().push(part);
                }
            }
        }
    }
    let dropped = |((number, block), parts): ((usize, &str), Vec<&'a Change>)| {
        let Sides { before, after } = plan.changes[number].sides()?;
        let elements = only_in(&before, &after, &block.to_owned().into());
        let keeper = |element| parts.iter().find(|part| stands_for(plan, part, element));
        let keepers = elements.iter().filter_map(|element| keeper(element));
        Some(Vec::from_iter(keepers.map(|part| (number, *part))))
    };
    let mut pairs: Vec<_> =
        Vec::from_iter(parts).into_par_iter().filter_map(dropped).flatten().collect();
    pairs.sort_by_key(|(number, part)| (*number, &part.address));
    pairs
}

/// The nested blocks in which an update changes a value, once for each such value.
fn edited_blocks<'a>(plan: &'a Plan, change: &'a Change) -> impl Iterator<Item = &'a str> {
    let leaves = if change.action == Action::Update { &change.before.0[..] } else { &[] };
    let edited = leaves.iter().filter(|&&(path, value)| change.after.get(path) != Some(value));
    let paths = edited.map(|&(path, _)| plan.text(path));
    paths.filter(|path| path.contains(SEPARATOR)).map(argument)
}

/// As `azurerm_subnet` is for `subnet`, or a rule of the type `ingress` for `ingress`.
fn is_of_kind(plan: &Plan, part: &Change, owner: &Change, block: &str) -> bool {
    let [ty, owners] = [part, owner].map(|change| change.address.resource_type());
    let noun = block.rsplit('_').next().unwrap_or(block).trim_end_matches('s');
    let mut words = ty.split('_').map(|word| word.trim_end_matches('s'));
    forcing::provider_of(ty) == forcing::provider_of(owners)
        && (words.any(|word| word == noun) || plan.stored(part, "type") == Some(block))
}

fn lie_together(analysis: &Analysis<'_>, part: &Change, owner: &Change) -> bool {
    let provider = |change| analysis.plan.configuration(change).map(|block| &block.provider);
    let agrees = |&(path, value): &(Text, Text)| {
        part.before.get(path).is_none_or(|own| own == value)
            || analysis.matching.role(owner, path) != Role::Scope
    };
    provider(part) == provider(owner) && owner.before.0.iter().all(agrees)
}

fn stands_for(plan: &Plan, part: &Change, element: &Value) -> bool {
    let is_same = |key: &str| {
        let own = element.get(key).text().filter(|text| !text.is_empty())?;
        Some(own.eq_ignore_ascii_case(plan.stored(part, key)?))
    };
    // With neither, as for a route, the part must have every value that the element sets.
    let has = |text: &String| part.after.0.iter().any(|&(_, value)| plan.text(value) == text);
    is_same("id").or_else(|| is_same("name")).unwrap_or_else(|| {
        identity(element).is_some_and(|texts| texts.len() > 1 && texts.iter().all(has))
    })
}

/// Of the `open` changes, those that create the owner of a whole list on an object that exists.
pub fn takeovers(analysis: &Analysis<'_>, open: impl Iterator<Item = usize>) -> Vec<usize> {
    let plan = analysis.plan;
    let is_made = |change: &Change| matches!(change.action, Action::Create | Action::Replace);
    let mut attaches = HashMap::default();
    let mut target = |change: &Change| {
        *attaches.entry(change.ty).or_insert_with(|| {
            let facts = facts::of(change.address.resource_type());
            facts.attaches.as_ref().map(|path| (path, !facts.members.is_empty()))
        })
    };
    let mut lists = Vec::new();
    for number in open {
        let change = &plan.changes[number];
        let is_new = change.action == Action::Create && analysis.matching.claims[number].is_none();
        if let Some((path, true)) = is_new.then(|| target(change)).flatten() {
            lists.push((number, path));
        }
    }
    let made = plan.changes.iter().filter(|change| !lists.is_empty() && is_made(change));
    let made = Vec::from_iter(made.filter(|change| target(change).is_none()));
    let addresses: HashSet<_> = made.iter().map(|change| change.stored_address()).collect();
    let mut names = HashSet::default();
    for change in made {
        // A project calls its own name `project_id`, which elsewhere is a scope.
        let own = change.address.resource_type().rsplit('_').next().unwrap_or_default();
        let is_a_name = |path: Text| {
            analysis.matching.role(change, path) == Role::Name
                || plan.text(path).strip_suffix("_id") == Some(own)
        };
        let own = change.after.0.iter().filter(|(path, _)| is_a_name(*path));
        names.extend(own.map(|&(_, value)| plan.text(value)));
    }
    let exists = |object: &Value| match object.unmarked() {
        Value::Symbol { objects, .. } => {
            !objects.is_empty() && !objects.iter().any(|object| addresses.contains(object))
        }
        // It may be named by a path, such as `b/assets` or `catalog.schema`.
        Value::String(text) => {
            !text.rsplit(['/', '.']).take(1).chain([&**text]).any(|name| names.contains(name))
        }
        other => !other.is_unknown(),
    };
    let is_on_an_old_object = |(number, path): &(usize, &Path)| {
        plan.changes[*number].sides().is_some_and(|sides| {
            path.0.is_empty() || path.values(&sides.after).iter().all(|object| exists(object))
        })
    };
    lists.into_iter().filter(is_on_an_old_object).map(|(number, _)| number).collect()
}
