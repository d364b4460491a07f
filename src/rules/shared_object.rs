//! Two addresses stand for one remote object, so that what is done to one harms the other.

use foldhash::{HashMap, HashSet};

use super::shared::scope::{Flagged, Scope};
use crate::analysis::matching::group;
use crate::analysis::ownership;
use crate::base::value::Value;
use crate::base::words::{bare, listed, shell_word};
use crate::change::model::{Action, Change, Plan, SEPARATOR, Values};
use crate::change::texts::Text;
use crate::finding::Finding;
use crate::finding::rule::Rule;
use crate::knowledge::naming::{self, Role};
use crate::knowledge::{forcing, ids, stakes};

pub const RULE: Rule = Rule {
    name: "shared_object",
    summary: "Two addresses stand for one object, and the plan destroys it or writes over it",
    advice: "Leave each object to one address. Forget the other, and do not destroy it.",
};

/// So many objects with the same id, and so many forms of id in one type, are compared.
const MOST_TRIED: usize = 16;

pub fn find(scope: &Scope<'_>) -> Vec<Flagged> {
    let Some(id) = scope.plan.id_path() else { return Vec::new() };
    let changes = &scope.plan.changes;
    let is_open =
        |number: &usize| ids::names_a_remote_object(changes[*number].address.resource_type());
    let open = Vec::from_iter(
        scope
            .changes()
            .filter(|&number| {
                changes[number].destroys() || changes[number].action == Action::Create
            })
            .filter(is_open),
    );
    let types: HashSet<Text> = open.iter().map(|&number| changes[number].ty).collect();
    let staying = changes.iter().filter(|change| {
        matches!(change.action, Action::NoOp | Action::Update) && types.contains(&change.ty)
    });
    let staying = Vec::from_iter(staying.filter(|change| change.before.get(id).is_some()));
    let comparer = Comparer { scope, plan: scope.plan, id };
    let destroys = comparer.destroys(&open, &staying);
    let told: HashSet<usize> = destroys.iter().map(|(number, _)| *number).collect();
    let writes = comparer.overwrites(
        &Vec::from_iter(open.into_iter().filter(|number| !told.contains(number))),
        &staying,
    );
    let by_block = |pairs| {
        group(pairs, |(number, other): (usize, &Change)| {
            (changes[number].block, other.address == changes[number].address)
        })
        .into_values()
    };
    by_block(destroys)
        .map(|pairs| destroyed(scope, &pairs))
        .chain(by_block(writes).map(|pairs| overwritten(scope, &pairs)))
        .collect()
}

/// Where one address owns a list, and others own some of its elements.
pub fn find_in_lists(scope: &Scope<'_>) -> Vec<Flagged> {
    let block = |number: usize| scope.change(number).block;
    let parts = ownership::dropped_parts(scope, scope.changes());
    let told: HashSet<usize> = parts.iter().map(|(number, _)| *number).collect();
    let members = scope.changes().filter(|number| !told.contains(number)).filter_map(|number| {
        let members = ownership::stripped(scope.plan, scope.change(number));
        (!members.is_empty()).then_some((number, members))
    });
    let members = Vec::from_iter(members);
    let members = group(&members, |(number, _)| block(*number)).into_values();
    let parts = group(parts, |(number, _)| number).into_values();
    let takeovers = group(ownership::takeovers(scope, scope.changes()), block).into_values();
    parts
        .map(|pairs| dropped(scope, &pairs))
        .chain(members.map(|lists| stripped(scope, &lists)))
        .chain(takeovers.map(|lists| taken_over(scope, lists)))
        .collect()
}

/// The objects whose ids are made of the same arguments, by the values of those.
type ByValues<'a> = HashMap<Vec<Option<Text>>, &'a Change>;

struct Comparer<'c, 'a> {
    scope: &'c Scope<'a>,
    plan: &'a Plan,
    id: Text,
}

impl<'a> Comparer<'_, 'a> {
    fn destroys(&self, open: &[usize], staying: &[&'a Change]) -> Vec<(usize, &'a Change)> {
        let mut by_id: HashMap<_, Vec<&Change>> = HashMap::default();
        let lost = Vec::from_iter(open.iter().copied().filter(|&number| self.scope.loses(number)));
        for keeper in staying.iter().filter(|_| !lost.is_empty()) {
            by_id.entry((keeper.ty, keeper.before.get(self.id))).or_default().push(keeper);
        }
        let keeper_of = |number: usize| {
            let lost = &self.plan.changes[number];
            let mut twins =
                by_id.get(&(lost.ty, lost.before.get(self.id)))?.iter().take(MOST_TRIED);
            twins.find(|keeper| self.are_one(lost, keeper)).map(|keeper| (number, *keeper))
        };
        lost.into_iter().filter_map(keeper_of).collect()
    }

    /// Both were just read from the cloud, and have the same id.
    fn are_one(&self, lost: &Change, keeper: &Change) -> bool {
        let handles = || naming::HANDLES.iter().filter_map(|name| self.plan.texts.find(name));
        let is_global = handles()
            .filter_map(|handle| lost.before.get(handle))
            .any(|value| ids::is_global(self.plan.text(value)));
        let is_in_an_id = |path: Text| {
            lost.before.get(path).is_some_and(|value| {
                handles()
                    .filter_map(|handle| lost.before.get(handle))
                    .any(|id| self.plan.text(id).contains(self.plan.text(value)))
            })
        };
        handles().all(|handle| lost.before.get(handle) == keeper.before.get(handle))
            && (is_global || self.have_one_provider(lost, keeper))
            && self.agree(lost, &lost.before, &keeper.before, |path| {
                is_global
                    && !is_in_an_id(path)
                    && lost.before.get(path).zip(keeper.before.get(path)).is_none()
            })
    }

    /// A block that is gone has no provider in the plan.
    fn have_one_provider(&self, one: &Change, other: &Change) -> bool {
        let provider = |change| self.plan.configuration(change)?.provider.as_ref();
        match provider(one).zip(provider(other)) {
            Some((one, other)) => one == other,
            None => !self.plan.aliased.contains(forcing::provider_of(one.address.resource_type())),
        }
    }

    /// On all that says which object it is: where it lies, its name, and what cannot be changed.
    fn agree(
        &self,
        change: &Change,
        ours: &Values,
        theirs: &Values,
        is_excused: impl Fn(Text) -> bool,
    ) -> bool {
        let ty = change.address.resource_type();
        let identifies = |path: Text| {
            let keys = Vec::from_iter(self.plan.text(path).split(SEPARATOR));
            match (forcing::of(ty).filter(|table| table.is_asked), naming::role(ty, &keys)) {
                (_, Role::Scope | Role::Name) => true,
                // Kubernetes gives objects of one name the same id in every cluster.
                _ if keys.last() == Some(&"uid") => true,
                (Some(table), _) => table
                    .forcing()
                    .any(|argument| argument.path.split('.').eq(keys.iter().copied())),
                (None, role) => role == Role::Other,
            }
        };
        ours.paths()
            .chain(theirs.paths())
            .all(|path| ours.get(path) == theirs.get(path) || is_excused(path) || !identifies(path))
    }

    /// Where a type's ids are made of its arguments, a new object with the same ones gets the same id.
    fn overwrites(&self, open: &[usize], staying: &[&'a Change]) -> Vec<(usize, &'a Change)> {
        let created = Vec::from_iter(
            open.iter().copied().filter(|&number| self.plan.changes[number].is_declared()),
        );
        let mut known: HashMap<Text, HashSet<Text>> = HashMap::default();
        for change in created.iter().map(|&number| &self.plan.changes[number]) {
            known
                .entry(change.ty)
                .or_default()
                .extend(change.after.paths().filter(|&path| path != self.id));
        }
        let mut forms: HashMap<Text, HashMap<Vec<Text>, ByValues<'_>>> = HashMap::default();
        let values = |paths: &[Text], values: &Values| {
            Vec::from_iter(paths.iter().map(|&path| values.get(path)))
        };
        for keeper in staying {
            let paths = known
                .get(&keeper.ty)
                .and_then(|known| self.made_of(keeper, |path| known.contains(&path)));
            let Some(paths) =
                paths.filter(|paths| values(paths, &keeper.before) == values(paths, &keeper.after))
            else {
                continue;
            };
            let (identity, of_type) =
                (values(&paths, &keeper.before), forms.entry(keeper.ty).or_default());
            if of_type.len() < MOST_TRIED || of_type.contains_key(&paths) {
                of_type.entry(paths).or_default().entry(identity).or_insert(keeper);
            }
        }
        let victim_of = |number: usize| {
            let new = &self.plan.changes[number];
            // Many modules may each switch on one service, if none of them switches it off.
            if new
                .sides()
                .is_some_and(|sides| stakes::is_kept(new.address.resource_type(), &sides.after))
            {
                return None;
            }
            let own = new
                .creates_first
                .then(|| self.made_of(new, |path| !self.plan.is_unknown(new, path)))
                .flatten();
            let own = own
                .filter(|paths| {
                    values(paths, &new.before) == values(paths, &new.after)
                        && self.scope.loses(number)
                })
                .map(|_| new);
            let others =
                forms.get(&new.ty).into_iter().flatten().filter_map(|(paths, keepers)| {
                    keepers.get(&values(paths, &new.after)).copied()
                });
            let is_left_to_the_cloud = |path: Text| {
                self.plan.is_unknown(new, path)
                    && self
                        .plan
                        .configuration(new)
                        .is_some_and(|block| !block.sets(self.plan.text(path)))
            };
            let fits = |old: &&Change| {
                self.have_one_provider(new, old)
                    && self.agree(new, &new.after, &old.before, is_left_to_the_cloud)
            };
            own.into_iter()
                .chain(others)
                .filter(fits)
                .min_by_key(|old| &old.address)
                .map(|old| (number, old))
        };
        created.into_iter().filter_map(victim_of).collect()
    }

    /// The arguments in its id. Nothing if that, or its ARN, ends in what the cloud chose.
    fn made_of(&self, change: &Change, is_known: impl Fn(Text) -> bool) -> Option<Vec<Text>> {
        let id = self.plan.text(change.before.get(self.id)?);
        let parts = change.before.0.iter().filter(|&&(path, value)| {
            path != self.id && is_known(path) && id.contains(self.plan.text(value))
        });
        // A tag often repeats the name, and is no part of the id for that.
        let is_a_remark = |path: Text| match self.scope.matching.role(change, path) {
            Role::Label => self.plan.text(path).contains(SEPARATOR),
            role => matches!(role, Role::Remark | Role::Setting),
        };
        let parts = Vec::from_iter(parts.filter(|&&(path, _)| !is_a_remark(path)));
        let is_made = |handle: &str| {
            parts
                .iter()
                .filter_map(|&&(_, value)| handle.strip_suffix(self.plan.text(value)))
                .any(|start| !start.ends_with(char::is_alphanumeric))
        };
        naming::HANDLES
            .iter()
            .filter_map(|name| self.plan.stored(change, name))
            .all(is_made)
            .then(|| parts.iter().map(|(path, _)| *path).collect())
    }
}

fn listing(
    scope: &Scope<'_>,
    pairs: &[(usize, &Change)],
    finding: impl FnOnce(String) -> Finding,
    relation: &str,
) -> (Finding, Vec<usize>) {
    let (address, subject) = scope.subject(pairs[0].0, pairs.len());
    let row = |&(number, other): &(usize, &Change)| {
        let id = scope.plan.printable_id(other).map(bare).unwrap_or_default();
        let change = scope.change(number);
        vec![
            change.address.to_string(),
            id,
            if other.address == change.address {
                String::new()
            } else {
                format!("{relation} {}", other.address)
            },
        ]
    };
    (
        finding(subject).table(pairs, row).about(&address),
        pairs.iter().map(|(number, _)| *number).collect(),
    )
}

fn destroyed(scope: &Scope<'_>, pairs: &[(usize, &Change)]) -> Flagged {
    let title = |subject| {
        Finding::error(
            RULE,
            format!("Destroying {subject} would destroy what {} keeps", pairs[0].1.address),
        )
    };
    let (finding, lost) = listing(scope, pairs, title, "is also");
    let finding = finding.text("Both stand for one object. The plan shows no loss for the one that stays, but its object would be gone.");
    let addresses =
        lost.iter().map(|&number| shell_word(&scope.change(number).address.to_string()));
    let finding = match lost.iter().any(|&number| scope.change(number).deposed) {
        true => finding.remedy("Take the address out of the state with `state rm`, which drops the deposed copy too, and import the object again."),
        false => finding.remedy("Make Terraform forget it, and plan again:").command(format!("terraform state rm {}", Vec::from_iter(addresses).join(" "))),
    };
    Flagged::losing(finding, lost)
}

fn overwritten(scope: &Scope<'_>, pairs: &[(usize, &Change)]) -> Flagged {
    let (number, other) = pairs[0];
    let is_itself = other.address == scope.change(number).address;
    let title = |subject| match is_itself {
        true => Finding::warning(RULE, format!("{subject} may be gone after its replacement")),
        false => {
            Finding::warning(RULE, format!("Creating {subject} may write over {}", other.address))
        }
    };
    let (finding, changes) = listing(scope, pairs, title, "would get the id of");
    let finding = match is_itself {
        true => finding
            .text("The new object has the same id as the old one. With create_before_destroy, the create fails or writes over it, and the destroy that follows removes both.")
            .remedy("Take create_before_destroy off this block and off those that depend on it, or give the new object another name."),
        false => finding
            .text("Their arguments name one object. The create fails, or it replaces the settings of the one that stays.")
            .remedy("Merge the two into one block, or give the new one another name."),
    };
    Flagged::losing(finding, changes)
}

fn dropped(scope: &Scope<'_>, pairs: &[(usize, &Change)]) -> Flagged {
    let (number, keeper) = pairs[0];
    let owner = &scope.change(number).address;
    let title = format!("Updating {owner} would delete what {} keeps", keeper.address);
    let finding = Finding::error(RULE, title)
        .about(owner)
        .table(pairs, |(_, part)| vec![part.address.to_string(), "deleted by the update".to_owned()])
        .text("Its nested blocks stand for the whole list, so it deletes each element that they lack. The plan shows no loss for the address that keeps one.")
        .remedy("Declare the elements in one way only. To keep them for now, put the list under ignore_changes, which also ignores your own edits of it.");
    Flagged::losing(finding, vec![number])
}

const SHARE_THE_LIST: &str = "Add the other members to the code, or use a resource that manages one member and leaves the rest alone.";

fn stripped(scope: &Scope<'_>, lists: &[&(usize, Vec<(&str, Value)>)]) -> Flagged {
    let (address, subject) = scope.subject(lists[0].0, lists.len());
    let name = |(argument, member): &(&str, Value)| {
        let name = [member, member.get("name")].into_iter().filter(|name| !name.is_sensitive());
        let name = name.filter_map(Value::text).find(|name| !scope.plan.secrets.are_in(name));
        format!("{} from {argument}", name.map_or("an element".to_owned(), |name| bare(&name)))
    };
    let finding =
        Finding::warning(RULE, format!("{subject} would remove members that others added"))
            .about(&address)
            .table(lists, |(number, members)| {
                vec![scope.change(*number).address.to_string(), listed(members.iter().map(name))]
            })
            .text("It owns the whole list, and these were added outside this block.")
            .remedy(SHARE_THE_LIST);
    Flagged::losing(finding, lists.iter().map(|(number, _)| *number).collect())
}

fn taken_over(scope: &Scope<'_>, lists: Vec<usize>) -> Flagged {
    let (address, subject) = scope.subject(lists[0], lists.len());
    let finding = Finding::warning(RULE, format!("Creating {subject} may remove members that others added"))
        .about(&address)
        .text("It owns a whole list of an object that exists already, and removes every member that it does not name. The plan cannot show those.")
        .remedy("Import it first, so that the plan shows who would be removed.")
        .text(SHARE_THE_LIST);
    Flagged::losing(finding, lists)
}
