//! From the output of `show -json` to a [`Plan`], in one pass.

mod change;
mod configuration;
mod cursor;
mod fault;
mod leaves;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::{HashMap, HashSet};

use super::model::{Action, Plan, Secrets};
use crate::address::Address;
use configuration::Configuration;
use cursor::Cursor;
pub use fault::Fault;
use leaves::Leaves;

/// How many lines a CI wrapper may put before the JSON.
const MAX_WRAPPER_LINES: usize = 10_000;

#[derive(Default)]
struct Reader {
    plan: Plan,
    secrets: HashSet<Box<str>>,
    variables: HashMap<String, Leaves>,
    configuration: Configuration,
    stored: Vec<Address>,
    has_version: bool,
    has_changes: bool,
    has_values: bool,
}

pub fn read(input: impl Read) -> Result<Plan, Fault> {
    let cursor = &mut Cursor::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
    );
    skip_wrapper(cursor)?;
    let mut reader = Reader::default();
    cursor.object(|cursor, key| reader.member(cursor, key))?;
    // A wrapper may write after the JSON too.
    while let Some(byte) = cursor.peek()? {
        if byte == b'{' {
            return Err(Fault::SeveralDocuments);
        }
        cursor.line()?;
    }
    reader.finish()
}

fn skip_wrapper(cursor: &mut Cursor<impl Read>) -> Result<(), Fault> {
    const PLAN_TEXT: [&str; 3] = ["will perform the following actions", "No changes.", "Plan: "];
    for skipped in 0..MAX_WRAPPER_LINES {
        match cursor.peek()? {
            Some(b'{') if !cursor.is_at_wide_text() => return Ok(()),
            None if skipped == 0 => return Err(Fault::Empty),
            None => break,
            Some(_) if cursor.is_at_wide_text() => return Err(Fault::UnmarkedUtf16),
            Some(_) => {}
        }
        let line = String::from_utf8_lossy(&cursor.line()?).into_owned();
        if PLAN_TEXT.iter().any(|it| line.contains(it)) {
            return Err(Fault::TextOutput);
        }
    }
    Err(Fault::NotJson)
}

impl Reader {
    fn member(&mut self, cursor: &mut Cursor<impl Read>, key: &str) -> Result<(), Fault> {
        self.has_changes |= ["planned_values", "resource_changes"].contains(&key);
        self.has_values |= key == "values";
        match key {
            "format_version" => {
                let version: String = cursor.parse()?;
                // Terraform 0.12 to 1.0 wrote 0.1 and 0.2, which are laid out as 1.0 is.
                if !matches!(version.split('.').next(), Some("0" | "1")) {
                    return Err(Fault::FormatVersion(version));
                }
                self.has_version = true;
            }
            "resource_changes" => cursor.array(|cursor| {
                self.plan.changes.extend(change::read(
                    cursor.value()?,
                    &mut self.plan.symbols,
                    &mut self.secrets,
                )?);
                Ok(())
            })?,
            "prior_state" => {
                self.plan.has_state = true;
                self.state(cursor)?;
            }
            "configuration" => {
                self.configuration = cursor.parse::<Option<_>>()?.unwrap_or_default()
            }
            "variables" => self.variables = cursor.parse::<Option<_>>()?.unwrap_or_default(),
            "errored" => {
                if cursor.parse()? {
                    return Err(Fault::Errored);
                }
            }
            "@level" | "@message" => return Err(Fault::EventStream),
            "encrypted_data" => return Err(Fault::Encrypted),
            "lineage" => return Err(Fault::State),
            _ => cursor.skip()?,
        }
        Ok(())
    }

    /// Only the addresses, which show what `-target` left out.
    fn state(&mut self, cursor: &mut Cursor<impl Read>) -> Result<(), Fault> {
        cursor.object(|cursor, key| match key {
            "values" | "root_module" => self.state(cursor),
            "child_modules" => cursor.array(|cursor| self.state(cursor)),
            "resources" => cursor.array(|cursor| {
                cursor.object(|cursor, key| {
                    if key != "address" {
                        return cursor.skip();
                    }
                    self.stored.extend(change::managed(&cursor.parse::<String>()?)?);
                    Ok(())
                })
            }),
            _ => cursor.skip(),
        })
    }

    fn finish(mut self) -> Result<Plan, Fault> {
        if !self.has_changes || !self.has_version {
            return Err(if self.has_values { Fault::State } else { Fault::NotAPlan });
        }
        let mut plan = self.plan;
        let changed: HashSet<&Address> =
            plan.changes.iter().flat_map(|it| [&it.address, it.stored_address()]).collect();
        self.stored.retain(|address| !changed.contains(address));
        plan.changes.extend(
            self.stored
                .into_iter()
                .map(|it| change::bare(it, Action::Untargeted, &mut plan.symbols)),
        );

        let sensitive =
            self.configuration.sensitive_variables().filter_map(|name| self.variables.get(name));
        self.secrets.extend(sensitive.flat_map(Leaves::iter).map(|(_, value)| value.into()));
        plan.secrets = Secrets::new(self.secrets).map_err(|_| Fault::TooLarge)?;
        plan.blocks = self.configuration.blocks();
        Ok(plan)
    }
}
