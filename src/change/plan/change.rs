//! The entries of `resource_changes`.

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;

use super::addresses::Mention;
use super::fault::{Fault, Position, Problem, offset_of};
use super::leaves::Leaves;
use super::marks::{self, INSTANCES_GUARD};
use crate::base::address::Address;
use crate::change::attributes::{self, Attributes};
use crate::change::history::LateRead;
use crate::change::model::{Action, Change, Plan, SEPARATOR, Values, argument};
use crate::change::texts::Texts;

#[derive(Deserialize)]
struct Written {
    address: String,
    previous_address: Option<String>,
    deposed: Option<String>,
    action_reason: Option<String>,
    change: Body,
}

#[derive(Deserialize)]
struct Body {
    actions: Vec<String>,
    #[serde(default)]
    before: Leaves,
    #[serde(default)]
    after: Leaves,
    #[serde(default)]
    after_unknown: Leaves,
    #[serde(default)]
    before_sensitive: Leaves,
    #[serde(default)]
    after_sensitive: Leaves,
    replace_paths: Option<Vec<Vec<Value>>>,
    importing: Option<serde::de::IgnoredAny>,
}

#[derive(Default)]
pub struct Changes {
    pub plan: Plan,
    pub secrets: HashSet<Box<str>>,
    /// The addresses that have a change, as they are written.
    seen: HashSet<String>,
}

impl Changes {
    /// `json` is one entry, which lies at `start` in the input.
    pub fn add(&mut self, start: Position, json: &str) -> Result<(), Fault> {
        let fault = |error: serde_json::Error| {
            let bytes = json.as_bytes();
            Problem::from(&error).at(start.after(&bytes[..offset_of(&error, bytes)]))
        };
        let written: Written = serde_json::from_str(json).map_err(fault)?;
        // The retired guards mark what they store only to keep it out of the plan's text.
        if !["guard_config.", "guard_watch."].iter().any(|ty| written.address.starts_with(ty)) {
            collect_secrets(&written.change, &mut self.secrets);
        }
        if let Some(address) = managed(&written.address).map_err(|cause| cause.at(start))? {
            let change =
                read(&written, address, &mut self.plan.texts).map_err(|cause| cause.at(start))?;
            if change.address.resource_type() == INSTANCES_GUARD && change.is_stored() {
                let entry: Value = serde_json::from_str(json).map_err(fault)?;
                let [before, after] = ["before", "after"].map(|side| &entry["change"][side]);
                self.plan.marks.extend(marks::read(
                    change.stored_address(),
                    change.action,
                    before,
                    after,
                ));
            }
            // An update of any type may drop a part that another address keeps.
            let is_read = change.action == Action::Update
                || attributes::are_kept(change.address.resource_type());
            let attributes = is_read.then(|| Attributes::Planned(json.into()));
            self.plan.changes.push(Change { attributes, ..change });
        } else if let (Ok(address), true) =
            (written.address.parse(), written.change.actions == ["read"])
        {
            // A read in a `check` block always waits, and nothing else can use it.
            let reason = written.action_reason.as_deref();
            let unknown = written
                .change
                .after_unknown
                .paths()
                .map(|path| argument(path).to_owned())
                .collect();
            let read = LateRead {
                address,
                has_unknown_arguments: reason == Some("read_because_config_unknown"),
                unknown,
            };
            self.plan
                .history
                .reads
                .extend((reason != Some("read_because_check_nested")).then_some(read));
        }
        self.seen.extend(written.previous_address.into_iter().chain([written.address]));
        Ok(())
    }

    pub fn append(&mut self, Self { plan, secrets, seen }: Self) {
        let renumbering = self.plan.texts.absorb(plan.texts);
        let changes = plan.changes.into_iter().map(|change| change.renumbered(&renumbering));
        self.plan.changes.extend(changes);
        self.plan.history.reads.extend(plan.history.reads);
        self.plan.marks.extend(plan.marks);
        self.secrets.extend(secrets);
        self.seen.extend(seen);
    }

    /// An object of the state, which `-target` may have left without a change.
    pub fn add_stored(&mut self, object: &Mention) -> Result<(), Fault> {
        if let Some(address) = self.without_change(object)? {
            let values =
                object.values.as_ref().filter(|_| address.resource_type() == INSTANCES_GUARD);
            if let Some(Ok(stored)) = values.map(|values| serde_json::from_str(values.get())) {
                self.plan.marks.extend(marks::read(
                    &address,
                    Action::Untargeted,
                    &stored,
                    &Value::Null,
                ));
            }
            self.plan.changes.push(Change::bare(address, Action::Untargeted, &mut self.plan.texts));
        }
        Ok(())
    }

    /// An object that can only be in the plan together with its change.
    pub fn require(&self, object: &Mention) -> Result<(), Fault> {
        let missing = self.without_change(object)?;
        missing.map_or(Ok(()), |address| Err(Problem::MissingChange(address).at(object.start)))
    }

    fn without_change(&self, object: &Mention) -> Result<Option<Address>, Fault> {
        if self.seen.contains(&*object.address) {
            return Ok(None);
        }
        managed(&object.address).map_err(|cause| cause.at(object.start))
    }
}

fn read(written: &Written, address: Address, texts: &mut Texts) -> Result<Change, Problem> {
    let Written { previous_address, deposed, action_reason, change: body, .. } = written;
    let action = action(&written.address, &body.actions)?;

    // With `forget` and `create`, the old object lives on outside state.
    let before =
        if action == Action::Create { Values::default() } else { values(&body.before, texts) };
    let forcing = body.replace_paths.iter().flatten().map(|steps| {
        texts.of(&steps
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join(&SEPARATOR.to_string()))
    });
    Ok(Change {
        forcing: forcing.collect(),
        previous: previous_address
            .as_deref()
            .map(managed)
            .transpose()?
            .flatten()
            .filter(|previous| *previous != address),
        deposed: deposed.as_ref().is_some_and(|key| !key.is_empty()),
        importing: body.importing.is_some(),
        creates_first: body.actions == ["create", "delete"],
        reason: action_reason.as_ref().map(|reason| texts.of(reason)),
        after: if action == Action::NoOp { before.clone() } else { values(&body.after, texts) },
        before,
        unknown: body.after_unknown.paths().map(|path| texts.of(path)).collect(),
        ..Change::bare(address, action, texts)
    })
}

/// Nothing for a data source or an ephemeral resource.
fn managed(text: &str) -> Result<Option<Address>, Problem> {
    let address: Address =
        text.parse().map_err(|_| Problem::Layout("an address cannot be read".to_owned()))?;
    Ok((!["data", "ephemeral"].contains(&address.resource_type())).then_some(address))
}

pub fn action(address: &str, actions: &[String]) -> Result<Action, Problem> {
    Ok(match actions.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["no-op" | "read"] => Action::NoOp,
        ["create"] | ["forget", "create"] | ["create", "forget"] => Action::Create,
        ["update"] => Action::Update,
        ["delete", "create"] | ["create", "delete"] => Action::Replace,
        ["delete"] => Action::Delete,
        ["forget"] => Action::Forget,
        [] => return Err(Problem::Layout("a change has no action".to_owned())),
        _ => {
            return Err(Problem::Action {
                address: address.to_owned(),
                actions: actions.join(", "),
            });
        }
    })
}

fn values(leaves: &Leaves, texts: &mut Texts) -> Values {
    let all = leaves.iter().map(|(path, value)| (texts.of(path), texts.of_value(value))).collect();
    Values::new(all, texts)
}

/// As in Terraform's own output, a mark on either side hides both.
fn collect_secrets(body: &Body, secrets: &mut HashSet<Box<str>>) {
    let marks: HashSet<&str> =
        body.before_sensitive.paths().chain(body.after_sensitive.paths()).collect();
    if marks.is_empty() {
        return;
    }
    let is_marked = |path: &str| {
        let outer = path.match_indices(SEPARATOR).map(|(at, _)| &path[..at]);
        outer.chain(["", path]).any(|outer| marks.contains(outer))
    };
    let marked = body
        .before
        .iter()
        .chain(body.after.iter())
        .filter(|(path, value)| Texts::keeps(value) && is_marked(path));
    secrets.extend(marked.map(|(_, value)| value.into()));
}
