//! The sections of which only the addresses are kept.

use std::io::Read;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::cursor::JsonCursor;
use super::fault::{Fault, Position};
use super::marks::INSTANCES_GUARD;

/// An object's address as the plan writes it, and where that object starts.
pub struct Mention {
    pub address: Box<str>,
    pub start: Position,
    /// In `prior_state`.
    pub depends_on: Option<Box<RawValue>>,
    /// Only of a `guard_instances`.
    pub values: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Addressed {
    values: Option<Box<RawValue>>,
    address: Box<str>,
    depends_on: Option<Box<RawValue>>,
}

/// `prior_state` and `planned_values` are trees of modules.
pub fn of_modules(
    cursor: &mut JsonCursor<impl Read>,
    found: &mut Vec<Mention>,
) -> Result<(), Fault> {
    cursor.object(|cursor, key| match key {
        "values" | "root_module" => of_modules(cursor, found),
        "child_modules" => cursor.array(|cursor| of_modules(cursor, found)),
        "resources" => of_list(cursor, found),
        _ => cursor.skip(),
    })
}

pub fn of_list(cursor: &mut JsonCursor<impl Read>, found: &mut Vec<Mention>) -> Result<(), Fault> {
    cursor.array(|cursor| {
        cursor.peek()?;
        let start = cursor.position();
        let Addressed { address, depends_on, values } = cursor.parse()?;
        let values = values.filter(|_| address.contains(INSTANCES_GUARD));
        found.push(Mention { address, start, depends_on, values });
        Ok(())
    })
}
