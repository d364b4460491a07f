//! The entries of `resource_changes`.

use std::rc::Rc;

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::Value;

use super::Fault;
use super::leaves::Leaves;
use crate::address::Address;
use crate::plan::firewall::Firewall;
use crate::plan::model::{Action, Change, Plan, SEPARATOR, Values, block_path};
use crate::plan::symbols::Symbols;

#[derive(Deserialize)]
struct Written {
    address: String,
    previous_address: Option<String>,
    deposed: Option<String>,
    action_reason: Option<String>,
    change: Body,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    actions: Vec<String>,
    before: Leaves,
    after: Leaves,
    after_unknown: Leaves,
    before_sensitive: Leaves,
    after_sensitive: Leaves,
    replace_paths: Option<Vec<Vec<Value>>>,
    importing: Option<serde::de::IgnoredAny>,
}

/// All that can be read of an entry without the rest of the plan, and so on any thread.
pub struct Entry {
    written: Written,
    address: Option<Address>,
    firewall: Option<Box<Firewall>>,
}

impl Entry {
    pub fn parse(json: &[u8]) -> Result<Self, Fault> {
        let written: Written =
            serde_json::from_str(str::from_utf8(json).map_err(|_| Fault::Malformed)?)?;
        let address = managed(&written.address)?;
        let firewall = Firewall::read(address.as_ref().map_or("", Address::resource_type), json)?;
        Ok(Self { written, address, firewall: firewall.map(Box::new) })
    }
}

#[derive(Default)]
pub struct Changes {
    pub plan: Plan,
    pub secrets: HashSet<Box<str>>,
    /// The addresses that have a change, as they are written.
    seen: HashSet<String>,
}

impl Changes {
    pub fn add(&mut self, Entry { written, address, firewall }: Entry) -> Result<(), Fault> {
        collect_secrets(&written.change, &mut self.secrets);
        if let Some(address) = address {
            let change = read(&written, address, &mut self.plan.symbols)?;
            self.plan.changes.push(Change { firewall, ..change });
        }
        self.seen.extend(written.previous_address.into_iter().chain([written.address]));
        Ok(())
    }

    /// An address of the state, which `-target` may have left without a change.
    pub fn add_stored(&mut self, address: &str) -> Result<(), Fault> {
        if !self.seen.contains(address) {
            self.plan.changes.extend(
                managed(address)?.map(|it| bare(it, Action::Untargeted, &mut self.plan.symbols)),
            );
        }
        Ok(())
    }
}

fn read(written: &Written, address: Address, symbols: &mut Symbols) -> Result<Change, Fault> {
    let Written { previous_address, deposed, action_reason, change: body, .. } = written;
    let action = action(&body.actions).ok_or_else(|| Fault::Action {
        address: address.to_string(),
        actions: body.actions.join(", "),
    })?;

    // With `forget` and `create`, the old object lives on outside state.
    let before =
        if action == Action::Create { Values::default() } else { values(&body.before, symbols) };
    let forcing = body.replace_paths.iter().flatten().map(|steps| {
        symbols.of(&steps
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
            .filter(|it| *it != address),
        deposed: deposed.as_ref().is_some_and(|it| !it.is_empty()),
        importing: body.importing.is_some(),
        reason: action_reason.as_ref().map(|it| symbols.of(it)),
        after: if action == Action::NoOp { before.clone() } else { values(&body.after, symbols) },
        before,
        unknown: body.after_unknown.paths().map(|path| symbols.of(path)).collect(),
        ..bare(address, action, symbols)
    })
}

/// A change with no values.
fn bare(address: Address, action: Action, symbols: &mut Symbols) -> Change {
    Change {
        ty: symbols.of(address.resource_type()),
        block: symbols.of(&block_path(address.steps())),
        address,
        previous: None,
        action,
        deposed: false,
        importing: false,
        reason: None,
        before: Values::default(),
        after: Values::default(),
        unknown: Rc::default(),
        forcing: Box::default(),
        firewall: None,
    }
}

/// Nothing for a data source or an ephemeral resource.
fn managed(text: &str) -> Result<Option<Address>, Fault> {
    let address: Address = text.parse().map_err(|_| Fault::Malformed)?;
    Ok((!["data", "ephemeral"].contains(&address.resource_type())).then_some(address))
}

fn action(actions: &[String]) -> Option<Action> {
    Some(match actions.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["no-op" | "read"] => Action::NoOp,
        ["create"] | ["forget", "create"] | ["create", "forget"] => Action::Create,
        ["update"] => Action::Update,
        ["delete", "create"] | ["create", "delete"] => Action::Replace,
        ["delete"] => Action::Delete,
        ["forget"] => Action::Forget,
        _ => return None,
    })
}

fn values(leaves: &Leaves, symbols: &mut Symbols) -> Values {
    let mut all: Vec<_> =
        leaves.iter().map(|(path, value)| (symbols.of(path), symbols.of_value(value))).collect();
    all.sort_unstable();
    all.dedup();
    let merged = all
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| if same.len() == 1 { same[0] } else { (same[0].0, symbols.digest(same)) });
    Values(merged.collect())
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
        outer.chain(["", path]).any(|it| marks.contains(it))
    };
    let marked = body
        .before
        .iter()
        .chain(body.after.iter())
        .filter(|(path, value)| Symbols::keeps(value) && is_marked(path));
    secrets.extend(marked.map(|(_, value)| value.into()));
}
