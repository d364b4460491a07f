//! From the output of `show -json` to a [`Plan`], in one pass.

mod change;
mod configuration;
mod cursor;
mod fault;
mod leaves;
mod scanner;

use std::io::Read;
use std::sync::mpsc::{SyncSender, sync_channel};

use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::HashMap;
use rayon::prelude::*;

use super::model::{Plan, Secrets};
use change::{Changes, Entry};
use configuration::Configuration;
use cursor::Cursor;
pub use fault::Fault;
use leaves::Leaves;

/// How many lines a CI wrapper may put before the JSON.
const MAX_WRAPPER_LINES: usize = 10_000;

const BATCH_BYTES: usize = 512 << 10;
const BATCHES_IN_FLIGHT: usize = 2;

/// Everything but the changes.
#[derive(Default)]
struct Document {
    variables: HashMap<String, Leaves>,
    configuration: Configuration,
    stored: Option<Vec<String>>,
    has_version: bool,
    has_changes: bool,
    has_values: bool,
    errored: bool,
}

type Batches = SyncSender<Vec<Result<Entry, Fault>>>;

/// One thread walks the stream and has its changes parsed, while this one gathers them.
pub fn read(input: impl Read + Send) -> Result<Plan, Fault> {
    let (sender, batches) = sync_channel(BATCHES_IN_FLIGHT);
    std::thread::scope(|scope| {
        let walker = scope.spawn(move || walk(input, &sender));
        let mut changes = Changes::default();
        batches.into_iter().flatten().try_for_each(|entry| changes.add(entry?))?;
        walker.join().map_err(|_| Fault::Malformed)??.complete(changes)
    })
}

fn walk(input: impl Read, changes: &Batches) -> Result<Document, Fault> {
    let cursor = &mut Cursor::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
    );
    skip_wrapper(cursor)?;
    let mut document = Document::default();
    cursor.object(|cursor, key| document.member(cursor, key, changes))?;
    // A wrapper may write after the JSON too.
    while let Some(byte) = cursor.peek()? {
        if byte == b'{' {
            return Err(Fault::SeveralDocuments);
        }
        cursor.line()?;
    }
    Ok(document)
}

fn send_changes(cursor: &mut Cursor<impl Read>, changes: &Batches) -> Result<(), Fault> {
    let send = |batch: Vec<Vec<u8>>| {
        let entries = batch.into_par_iter().map(|json| Entry::parse(&json)).collect();
        // The receiver hangs up only on a fault of its own, which is the one reported.
        changes.send(entries).map_err(|_| Fault::Malformed)
    };
    let (mut batch, mut bytes) = (Vec::new(), 0);
    cursor.array(|cursor| {
        let json = cursor.value()?;
        bytes += json.len();
        batch.push(json.to_vec());
        if bytes < BATCH_BYTES {
            return Ok(());
        }
        bytes = 0;
        send(std::mem::take(&mut batch))
    })?;
    send(batch)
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

impl Document {
    fn member(
        &mut self,
        cursor: &mut Cursor<impl Read>,
        key: &str,
        changes: &Batches,
    ) -> Result<(), Fault> {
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
            "resource_changes" => send_changes(cursor, changes)?,
            "prior_state" => addresses(cursor, self.stored.get_or_insert_default())?,
            "configuration" => {
                self.configuration = cursor.parse::<Option<_>>()?.unwrap_or_default()
            }
            "variables" => self.variables = cursor.parse::<Option<_>>()?.unwrap_or_default(),
            "errored" => self.errored = cursor.parse()?,
            "@level" | "@message" => return Err(Fault::EventStream),
            "encrypted_data" => return Err(Fault::Encrypted),
            "lineage" => return Err(Fault::State),
            _ => cursor.skip()?,
        }
        Ok(())
    }

    fn complete(self, mut changes: Changes) -> Result<Plan, Fault> {
        if !self.has_changes || !self.has_version {
            return Err(if self.has_values { Fault::State } else { Fault::NotAPlan });
        }
        self.stored.iter().flatten().try_for_each(|address| changes.add_stored(address))?;
        let Changes { mut plan, mut secrets, .. } = changes;
        plan.side_effects.errored = self.errored;
        plan.has_state = self.stored.is_some();
        let sensitive =
            self.configuration.sensitive_variables().filter_map(|name| self.variables.get(name));
        secrets.extend(sensitive.flat_map(Leaves::iter).map(|(_, value)| value.into()));
        plan.secrets = Secrets::new(secrets).map_err(|_| Fault::TooLarge)?;
        plan.blocks = self.configuration.blocks();
        Ok(plan)
    }
}

/// Of the state, only the addresses are kept. They show what `-target` left out.
fn addresses(cursor: &mut Cursor<impl Read>, found: &mut Vec<String>) -> Result<(), Fault> {
    cursor.object(|cursor, key| match key {
        "values" | "root_module" => addresses(cursor, found),
        "child_modules" => cursor.array(|cursor| addresses(cursor, found)),
        "resources" => cursor.array(|cursor| {
            cursor.object(|cursor, key| {
                if key != "address" {
                    return cursor.skip();
                }
                found.push(cursor.parse()?);
                Ok(())
            })
        }),
        _ => cursor.skip(),
    })
}
