//! From the output of `show -json` to a [`Plan`], in one pass.

mod addresses;
mod batches;
mod change;
mod configuration;
mod cursor;
mod fault;
mod history;
mod leaves;
mod limits;
mod marks;
mod side_effects;
mod wrapper;

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::{HashMap, HashSet};

use super::model::{Action, Plan, SideEffects};
use crate::knowledge::secrecy::Secrets;
use addresses::Mention;
use batches::Spreader;
use change::Changes;
use configuration::PlannedCode;
use cursor::JsonCursor;
pub use fault::{Fault, Problem};
use leaves::Leaves;
pub use marks::INSTANCES_GUARD;

/// Everything but the changes.
#[derive(Default)]
struct Document {
    variables: HashMap<String, Leaves>,
    configuration: PlannedCode,
    /// The addresses in `prior_state`.
    stored: Option<Vec<Mention>>,
    /// The addresses in `planned_values`.
    planned: Vec<Mention>,
    side_effects: SideEffects,
    history: history::Unread,
    /// The plan says that it leaves nothing out.
    is_complete: bool,
    has_failed_condition: bool,
    sections: HashSet<String>,
}

/// One thread walks the stream and has its changes parsed, while this one gathers them.
pub fn read(input: impl Read + Send) -> Result<Plan, Fault> {
    let (spreader, gatherer) = batches::channel();
    std::thread::scope(|scope| {
        let walker = scope.spawn(move || walk(input, &spreader));
        let changes = gatherer.gather()?;
        let document = walker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        document.into_plan(changes)
    })
}

fn walk(input: impl Read, changes: &Spreader) -> Result<Document, Fault> {
    let cursor = &mut JsonCursor::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
    );
    wrapper::skip_before(cursor)?;
    let mut document = Document::default();
    cursor.object(|cursor, key| document.member(cursor, key, changes))?;
    wrapper::skip_after(cursor)?;
    Ok(document)
}

impl Document {
    fn member(
        &mut self,
        cursor: &mut JsonCursor<impl Read>,
        key: &str,
        changes: &Spreader,
    ) -> Result<(), Fault> {
        // Either copy might be the one that was meant.
        if !self.sections.insert(key.to_owned()) {
            return Err(cursor.fault(Problem::Layout("a section appears twice".to_owned())));
        }
        let effects = &mut self.side_effects;
        match key {
            "format_version" | "plan_format_version" => {
                let version: String = cursor.parse()?;
                // Terraform 0.12 to 1.0 wrote 0.1 and 0.2, which are laid out as 1.0 is.
                if !matches!(version.split('.').next(), Some("0" | "1")) {
                    return Err(Problem::FormatVersion(version).into());
                }
            }
            "resource_changes" => changes.spread(cursor)?,
            "prior_state" => addresses::of_modules(cursor, self.stored.get_or_insert_default())?,
            "planned_values" => addresses::of_modules(cursor, &mut self.planned)?,
            "configuration" => {
                self.configuration = cursor.parse::<Option<_>>()?.unwrap_or_default()
            }
            "variables" => self.variables = cursor.parse::<Option<_>>()?.unwrap_or_default(),
            "complete" => self.is_complete = cursor.parse::<Option<_>>()?.unwrap_or_default(),
            "resource_drift" => self.history.drift(cursor)?,
            "relevant_attributes" => self.history.used(cursor)?,
            "errored" => effects.errored = cursor.parse()?,
            "checks" => self.has_failed_condition = side_effects::has_failed_condition(cursor)?,
            "deferred_changes" => effects.deferred = side_effects::deferred(cursor)?,
            "output_changes" => effects.changed_outputs = side_effects::changed_outputs(cursor)?,
            "action_invocations" => {
                effects.invoked_actions = side_effects::invoked_actions(cursor)?
            }
            "@level" | "@message" => return Err(Problem::EventStream.into()),
            "encrypted_data" => return Err(Problem::Encrypted.into()),
            "remote_plan_format" => return Err(Problem::Bookmark.into()),
            "lineage" => return Err(Problem::State.into()),
            _ => cursor.skip()?,
        }
        Ok(())
    }

    fn expect_a_plan(&self) -> Result<(), Problem> {
        let has = |section: &str| self.sections.contains(section);
        // A plan with no changes has no `resource_changes`, so another section may stand for it.
        let is_plan = has("format_version") && (has("resource_changes") || has("planned_values"));
        let is_redacted_plan = has("plan_format_version")
            && (has("resource_changes") || has("provider_format_version"));
        if is_plan || is_redacted_plan {
            return Ok(());
        }
        Err(if has("values") { Problem::State } else { Problem::NotAPlan })
    }

    /// Fails if the other sections show that `resource_changes` has lost an entry.
    fn expect_every_change(&self, changes: &Changes) -> Result<(), Fault> {
        let deferred: HashSet<&str> =
            self.side_effects.deferred.iter().map(|change| &*change.address).collect();
        // A refresh-only plan calls itself complete too, but has no changes at all.
        let covers_state = self.is_complete && !changes.plan.changes.is_empty();
        let stored = self.stored.iter().flatten().filter(|_| covers_state);
        let expected = self.planned.iter().chain(stored);
        expected
            .filter(|object| !deferred.contains(&*object.address))
            .try_for_each(|object| changes.require(object))
    }

    fn into_plan(self, mut changes: Changes) -> Result<Plan, Fault> {
        self.expect_a_plan()?;
        self.expect_every_change(&changes)?;
        // Terraform 1.5 writes no `errored`. In a refresh-only plan, a failed condition only warns.
        let shows_an_error = !self.sections.contains("errored")
            && self.has_failed_condition
            && !changes.plan.changes.is_empty();
        self.stored.iter().flatten().try_for_each(|object| changes.add_stored(object))?;
        let Changes { mut plan, mut secrets, .. } = changes;
        plan.side_effects = self.side_effects;
        plan.side_effects.errored |= shows_an_error;
        plan.has_state = self.stored.is_some();
        let sensitive =
            self.configuration.sensitive_variables().filter_map(|name| self.variables.get(name));
        secrets.extend(sensitive.flat_map(Leaves::iter).map(|(_, value)| value.into()));
        plan.secrets = Secrets::new(secrets).map_err(|_| Problem::TooLarge)?;
        plan.blocks = self.configuration.blocks();
        if self.sections.contains("configuration") {
            plan.side_effects.removed_guard = side_effects::removed_guard(&plan);
        }
        plan.aliased = self.configuration.aliased();
        self.history.add_to(&mut plan, self.stored.as_deref().unwrap_or_default());
        if plan
            .changes
            .iter()
            .any(|change| change.action == Action::Replace || change.may_use_a_default())
        {
            plan.wiring = self.configuration.wiring().into();
            let plain = |(name, leaves): (&String, &Leaves)| {
                Some((name.clone(), leaves.iter().find(|(path, _)| *path == "value")?.1.to_owned()))
            };
            plan.variables = self
                .variables
                .iter()
                .filter(|(_, leaves)| leaves.iter().count() == 1)
                .filter_map(plain)
                .collect();
        }
        for name in plan.blocks.values().filter_map(|block| block.counted_by.as_ref()) {
            let leaves = self.variables.get(&**name).into_iter().flat_map(Leaves::iter);
            let texts = || leaves.map(|(_, text)| text.into()).collect();
            plan.lists.entry(name.clone()).or_insert_with(texts);
        }
        Ok(plan)
    }
}
