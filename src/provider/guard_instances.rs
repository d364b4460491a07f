//! The resource `guard_instances`.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use super::settings::{Mode, Settings};
use super::{code, guard_instances_input, guard_plan, teardown, verdict};
use crate::analysis::remembered::comparison::{Comparison, Verdict};
use crate::analysis::remembered::{Memory, Planned};
use crate::base::address::Address;
use crate::base::words::listed_quoted;
use crate::plugin::{Attribute, Diagnostic, Evaluation, Object, PRIVATE, Resource, Schema, Type};
use crate::policy::Reported;
use crate::policy::list::{Audit, List, Naming};
use crate::rules::guard_removed::{self, Telling};
use crate::rules::shared::allow_destroy::{self, Place};
use crate::rules::{DISPLACEMENTS, destroy};

pub fn resource() -> Resource<Settings> {
    Resource {
        name: "guard_instances",
        schema: schema(),
        migrations: &[],
        validate: guard_instances_input::validate,
        // The outputs judge one plan, so a verdict on an applied one must not show as a change.
        refresh: || Some(verdict::outputs([])),
        plan,
        plan_removal,
    }
}

fn schema() -> Schema {
    let arguments = [
        Attribute::required(
            "address",
            Type::String,
            "The protected block as this module writes it, such as `\"aws_s3_bucket.audit\"` or \
             `\"module.store\"`. Used in messages and `moved` blocks.",
        ),
        Attribute::required(
            "ids",
            Type::Dynamic,
            "The instances' ids: a string for a single instance, a list for `count` or a map for \
             `for_each`. Null, and null elements, mean no instance.",
        ),
        Attribute::optional(
            "names",
            Type::Dynamic,
            "What each object is called, under the same keys as `ids` and known at plan time. \
             It is what recognises a shift or a rename.",
        ),
        Attribute::optional(
            "keyed",
            Type::Bool,
            "A map whose keys are exactly 0 to n-1 is taken for a `count`. Set this if they are \
             `for_each` keys.",
        ),
        Attribute::optional(
            "allow_destroy",
            Type::list(Type::String),
            "Objects that may be lost, each by id, name or `for_each` key, never by index. An \
             entry that approves nothing is a warning.",
        ),
        Attribute::optional(
            "max_destroy",
            Type::Number,
            "How many unapproved plain destroys or replacements one plan may hold; 0 by default. \
             Needs `names`. Never covers a shift, a rename, or a collection that becomes empty.",
        ),
        Mode::attribute(),
    ];
    Schema {
        description: "Fails the plan when an instance of one block would be destroyed, or \
                      relabelled by a shift, without approval.",
        attributes: arguments.into_iter().chain(verdict::attributes()).collect(),
    }
}

fn plan(
    settings: &Settings,
    prior: Option<&Object>,
    config: &Object,
) -> Result<Evaluation, Diagnostic> {
    let planned = guard_instances_input::planned(config)?;
    let memory = match prior {
        Some(state) => guard_instances_input::memory(state)?,
        None => Memory { address: planned.address.clone(), objects: Vec::new() },
    };
    let audit = Audit::Guard(planned.address.clone());
    let settled = !settings.allow_destroy_pending
        && config.0.iter().all(|(name, value)| name == "mode" || value.is_wholly_known());
    let findings = settings.decide(|unit| {
        unit.policy.lists.push(List::new(Naming::NameOrKey, audit, planned.allow_destroy.clone()));
        unit.judge_instances(&memory, &planned, settled);
    });

    let is_sensitive = code::may_be_sensitive(config);
    let hides = is_sensitive || prior.is_some_and(was_sensitive);
    let findings = Vec::from_iter(
        findings
            .into_iter()
            .map(|finding| if hides { verdict::withheld(finding) } else { finding }),
    );

    // A pass is final, but a refusal can still change: a replacement may get its old id back.
    let errors: Vec<_> = findings.iter().filter(|finding| finding.is_error()).collect();
    let is_final = errors.is_empty() || (settled && !settings.approve_pending);
    let mut outputs = if is_final { verdict::outputs(errors) } else { Object::default() };
    // The code will be gone when the guard is removed.
    outputs.0.extend(is_sensitive.then(|| (PRIVATE.to_owned(), "sensitive".into())));

    let mode = settings.mode_of(config)?;
    let is_for_a_caller = !hides && code::may_be_in_a_called_module(config);
    let findings = findings
        .into_iter()
        .filter(|finding| !(finding.is_error() && is_left_to_guard_plan(mode)))
        .map(|finding| {
            if is_for_a_caller {
                for_a_caller(finding, settings, &memory, &planned)
            } else {
                finding
            }
        })
        .map(|finding| with_ignored_addresses(finding, settings, &memory))
        .map(|finding| teardown::with_hint(finding, mode));
    Ok(Evaluation { outputs, diagnostics: verdict::diagnostics(findings, mode) })
}

fn was_sensitive(state: &Object) -> bool {
    !state.get(PRIVATE).is_null()
}

fn is_left_to_guard_plan(mode: Mode) -> bool {
    mode == Mode::Enforce && guard_plan::gives_the_verdict()
}

/// Gives a way out that needs no edit to the module.
fn for_a_caller(
    mut reported: Reported,
    settings: &Settings,
    memory: &Memory,
    planned: &Planned,
) -> Reported {
    if reported.finding.rule == destroy::RULE {
        let allowed: HashSet<&str> = settings
            .allow_destroy
            .iter()
            .chain(&planned.allow_destroy)
            .map(String::as_str)
            .collect();
        let cases = Comparison::new(memory, planned).cases.into_iter();
        let lost = cases.filter(|case| case.verdict == Verdict::Lost).map(|case| case.object);
        let lost = Vec::from_iter(lost.filter(|object| {
            !allow_destroy::handles(object, Place::Guard).any(|handle| allowed.contains(handle))
        }));
        let mut entries = Vec::from_iter(settings.allow_destroy.iter().map(String::as_str));
        entries.extend(allow_destroy::entries_for(&lost, &memory.objects, Place::Provider));
        let line = allow_destroy::line_to_paste(&entries).filter(|_| !lost.is_empty());
        // Without a line, the fingerprint that ends each error is the way out.
        reported.finding.message.remedies.clear();
        if let Some(line) = line {
            reported.finding = reported
                .finding
                .remedy("If that is meant, set this in provider \"guard\" of the root module until the change has been applied:")
                .code(line);
        }
    } else if DISPLACEMENTS.contains(&reported.finding.rule) {
        reported.finding = reported.finding.remedy(
            "If you only call this module, restore its input or its version. A moved block also \
             works in your own code, with the call's address before both of its addresses. Your \
             allow_destroy goes in provider \"guard\" of the root module.",
        );
    }
    reported
}

fn with_ignored_addresses(
    mut reported: Reported,
    settings: &Settings,
    memory: &Memory,
) -> Reported {
    let is_meant = |address: Address| {
        address.last_block() == memory.address.last_block()
            || address.steps().iter().any(|step| step.block.starts_with("module."))
    };
    let entries = settings.allow_destroy.iter().filter(|entry| entry.parse().is_ok_and(is_meant));
    let entries = listed_quoted(entries.map(String::as_str));
    if reported.is_error() && !entries.is_empty() {
        reported.finding = reported.finding.explained(format!(
            "The provider's allow_destroy has {entries}, but an address approves nothing here: a \
             guard is not told which module it is in. Write the object's name or id."
        ));
    }
    reported
}

fn plan_removal(settings: &Settings, state: &Object) -> Result<Vec<Diagnostic>, Diagnostic> {
    if teardown::is_allowed() {
        return Ok(Vec::new());
    }
    let (memory, mode) = (guard_instances_input::memory(state)?, settings.mode_of(state)?);
    if is_left_to_guard_plan(mode) {
        return Ok(Vec::new());
    }
    let findings = |telling| {
        let found = settings.decide(|unit| {
            let exposed = unit.exposed(&memory);
            unit.admit(guard_removed::remembered(
                &memory,
                &exposed,
                &settings.allow_destroy,
                telling,
            ));
        });
        let found = found
            .into_iter()
            .map(|finding| if was_sensitive(state) { verdict::withheld(finding) } else { finding });
        Vec::from_iter(found.map(|finding| with_ignored_addresses(finding, settings, &memory)))
    };
    let full = findings(Telling::Full);
    let is_repeat = mode == Mode::Enforce
        && !full.is_empty()
        && settings.removal_explained.swap(true, Ordering::Relaxed);
    Ok(verdict::diagnostics(if is_repeat { findings(Telling::Brief) } else { full }, mode))
}
