//! The resource `guard_instances`.

use std::sync::atomic::Ordering;

use super::settings::{Mode, Settings};
use super::{guard_instances_input, teardown, verdict};
use crate::analysis::remembered::Memory;
use crate::plugin::{Attribute, Diagnostic, Evaluation, Object, Resource, Schema, Type};
use crate::policy::list::{Audit, List, Naming};
use crate::rules::guard_removed::{self, Telling};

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

    // A pass is final, but a refusal can still change: a replacement may get its old id back.
    let errors: Vec<_> = findings.iter().filter(|finding| finding.is_error()).collect();
    let is_final = errors.is_empty() || (settled && !settings.approve_pending);
    let outputs = if is_final { verdict::outputs(errors) } else { Object::default() };

    let mode = settings.mode_of(config)?;
    let findings = findings.into_iter().map(|finding| teardown::with_hint(finding, mode));
    Ok(Evaluation { outputs, diagnostics: verdict::diagnostics(findings, mode) })
}

fn plan_removal(settings: &Settings, state: &Object) -> Result<Vec<Diagnostic>, Diagnostic> {
    if teardown::is_allowed() {
        return Ok(Vec::new());
    }
    let (memory, mode) = (guard_instances_input::memory(state)?, settings.mode_of(state)?);
    let findings = |telling| {
        settings.decide(|unit| {
            let exposed = unit.exposed(&memory);
            unit.admit(guard_removed::remembered(
                &memory,
                &exposed,
                &settings.allow_destroy,
                telling,
            ));
        })
    };
    let full = findings(Telling::Full);
    let is_repeat = mode == Mode::Enforce
        && !full.is_empty()
        && settings.removal_explained.swap(true, Ordering::Relaxed);
    Ok(verdict::diagnostics(if is_repeat { findings(Telling::Brief) } else { full }, mode))
}
