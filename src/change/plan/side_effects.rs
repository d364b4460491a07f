//! The sections that tell what a plan does beside changing objects.

use std::io::Read;

use serde::Deserialize;

use super::addresses;
use super::change::action;
use super::cursor::JsonCursor;
use super::fault::Fault;
use crate::change::model::{Action, Deferred, Plan, RemovedGuard};
use crate::lang::load::PLAN_GUARD;

#[derive(Deserialize)]
struct Actions {
    actions: Vec<String>,
}

#[derive(Deserialize)]
struct DeferredEntry {
    resource_change: DeferredChange,
}

#[derive(Deserialize)]
struct DeferredChange {
    address: Box<str>,
    mode: Option<String>,
    change: Actions,
}

#[derive(Deserialize)]
struct Check {
    address: Checked,
    status: String,
}

#[derive(Deserialize)]
struct Checked {
    kind: String,
}

/// Whether a precondition or postcondition failed. A `check` block only warns.
pub fn has_failed_condition(cursor: &mut JsonCursor<impl Read>) -> Result<bool, Fault> {
    let mut failed = false;
    cursor.array(|cursor| {
        let Check { address, status } = cursor.parse()?;
        failed |= address.kind != "check" && matches!(&*status, "fail" | "error");
        Ok(())
    })?;
    Ok(failed)
}

/// A `destroy` deletes it too, so only the code tells.
pub fn removed_guard(plan: &Plan) -> Option<RemovedGuard> {
    let ty = plan.texts.find(PLAN_GUARD)?;
    if plan.blocks.keys().any(|block| block.split('.').next() == Some(PLAN_GUARD)) {
        return None;
    }
    let mut guards = plan.changes.iter().filter(|change| change.ty == ty && change.is_stored());
    let guard = guards.find(|change| change.stored_address().module().is_empty())?;
    let enforces = plan.stored(guard, "mode").is_none_or(|mode| mode == "enforce");
    Some(RemovedGuard { address: guard.stored_address().without_keys(), enforces })
}

pub fn deferred(cursor: &mut JsonCursor<impl Read>) -> Result<Vec<Deferred>, Fault> {
    let mut deferred = Vec::new();
    cursor.array(|cursor| {
        cursor.peek()?;
        let start = cursor.position();
        let DeferredChange { address, mode, change } =
            cursor.parse::<DeferredEntry>()?.resource_change;
        if mode.is_none_or(|mode| mode == "managed") {
            let action = action(&address, &change.actions).map_err(|cause| cause.at(start))?;
            let destroys = matches!(action, Action::Delete | Action::Replace);
            deferred.push(Deferred { address, destroys });
        }
        Ok(())
    })?;
    Ok(deferred)
}

pub fn changed_outputs(cursor: &mut JsonCursor<impl Read>) -> Result<Vec<Box<str>>, Fault> {
    let mut names = Vec::new();
    cursor.object(|cursor, name| {
        if cursor.parse::<Actions>()?.actions != ["no-op"] {
            names.push(name.into());
        }
        Ok(())
    })?;
    names.sort_unstable();
    Ok(names)
}

pub fn invoked_actions(cursor: &mut JsonCursor<impl Read>) -> Result<Vec<Box<str>>, Fault> {
    let mut actions = Vec::new();
    addresses::of_list(cursor, &mut actions)?;
    Ok(actions.into_iter().map(|action| action.address).collect())
}
