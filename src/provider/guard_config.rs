//! The resource `guard_config`, which remembers one snapshot and judges the next.

use std::sync::Arc;

use super::guard_config_source::{unverified, unverified_attribute};
use super::settings::{Mode, Settings, known_strings};
use super::{teardown, verdict};
use crate::base::pattern::Patterns;
use crate::change::snapshot::{self, Snapshot, Unreadable};
use crate::judge::finding::Finding;
use crate::judge::options::Options;
use crate::judge::rule::Rule;
use crate::plugin::{Attribute, Diagnostic, Evaluation, Object, Resource, Schema, Type, Value};
use crate::policy::list::{Audit, List, Naming};
use crate::policy::{Policy, Unit};

pub fn resource() -> Resource<Settings> {
    Resource {
        name: "guard_config",
        schema: schema(),
        migrations: &[],
        validate,
        // The outputs judge one plan, so a verdict on an applied one must not show as a change.
        refresh: || verdict::outputs([]),
        plan,
        plan_removal,
    }
}

fn schema() -> Schema {
    let strings = || Type::list(Type::String);
    let own = [
        Attribute::required(
            "snapshot",
            Type::map(Type::String),
            "The `snapshot` of the data source `guard_config`.",
        ),
        Attribute::optional(
            "allow_destroy",
            strings(),
            "Objects that may be lost, each by name, `for_each` key or address, never by index. An \
             entry that approves nothing is a warning.",
        ),
        Attribute::optional(
            "protect",
            strings(),
            "Resource types or addresses that hold data, beyond the built-in types. `*` matches anything.",
        ),
        Attribute::optional("ignore", strings(), "Addresses to leave out. `*` matches anything."),
        Mode::attribute(),
        unverified_attribute(),
    ];
    Schema {
        description: "Fails the plan when a change to the code or its values would shift, rename or \
                      destroy objects in any module, without approval.",
        attributes: own.into_iter().chain(verdict::attributes()).collect(),
    }
}

fn validate(config: &Object) -> Result<(), Diagnostic> {
    Mode::read(config)?;
    patterns(config, "protect").and(patterns(config, "ignore")).map(drop)
}

fn patterns(config: &Object, name: &'static str) -> Result<Patterns, Diagnostic> {
    Patterns::new(&known_strings(config.get(name)))
        .map_err(|error| Diagnostic::invalid(name, error.to_string()))
}

fn policy(
    settings: &Settings,
    guard: &Object,
    own: Option<Arc<List>>,
) -> Result<Policy, Diagnostic> {
    let [protect, ignore] = ["protect", "ignore"].map(|name| patterns(guard, name));
    let options = Options { protect: protect?, ignore: ignore?, ..Options::default() };
    Ok(Policy { options, ..settings.policy(own) })
}

/// Nothing for the empty snapshot of a pair that stands outside the root module.
fn snapshot(guard: &Object, whose: &str) -> Result<Option<Snapshot>, Diagnostic> {
    let Some(entries) = guard.get("snapshot").entries().filter(|entries| !entries.is_empty())
    else {
        return Ok(None);
    };
    let entries =
        entries.iter().map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()));
    Snapshot::read(entries).map(Some).map_err(|cause| {
        let detail = match cause {
            Unreadable::Newer => "It comes from a newer release of guard. Nothing was changed. Upgrade the provider.",
            Unreadable::Damaged => {
                "It is not one that data \"guard_config\" wrote. Nothing was changed. Set snapshot to that data source's snapshot. If the state is damaged, `state rm` makes the guard start afresh."
            }
        };
        Diagnostic::error(format!("guard_config cannot read {whose} snapshot"), detail)
    })
}

fn plan(
    settings: &Settings,
    prior: Option<&Object>,
    config: &Object,
) -> Result<Evaluation, Diagnostic> {
    let mode = settings.mode_of(config)?;
    // An unknown approval or `ignore` can only excuse more, but these could refuse the apply.
    if let Some(unknown) =
        ["snapshot", "protect"].into_iter().find(|name| !config.get(name).is_wholly_known())
    {
        let finding = Finding::error(Rule::UNVERIFIABLE, format!("guard_config cannot judge this plan while {unknown} is unknown"))
            .text("That happens when it depends on a managed resource that has a change pending. Take whatever does out of values, depends_on and protect.")
            .beyond_approval();
        return Ok(Evaluation {
            outputs: Object::default(),
            diagnostics: verdict::diagnostics([finding], mode),
        });
    }
    let changed = prior.filter(|prior| prior.get("snapshot") != config.get("snapshot"));
    let old = changed.map(|prior| snapshot(prior, "the stored")).transpose()?.flatten();
    let own = List::new(
        Naming::NameOrKey,
        Audit::Guard(None),
        known_strings(config.get("allow_destroy")),
    );
    let as_strict = prior
        .filter(|prior| ["mode", "ignore"].iter().all(|name| prior.get(name) == config.get(name)));
    let stored = as_strict.and_then(|prior| prior.get("snapshot").entries()).into_iter().flatten();
    let lacked_values = snapshot::lacked_values(stored.map(|(key, _)| key.as_str()));
    let policy = policy(settings, config, Some(own))?;
    let (findings, blocks) = match snapshot(config, "this")? {
        Some(new) => {
            let blocks = unverified(&new);
            (
                crate::judge::snapshot::judge(old, new, &lacked_values, &policy.options, &policy),
                blocks,
            )
        }
        // A guard that stops judging is as good as gone.
        None => (
            Vec::from_iter(
                old.and_then(|old| crate::judge::snapshot::removal(&old, &policy.options, &policy)),
            ),
            Value::List(Type::String, Vec::new()),
        ),
    };
    let findings = crate::policy::decide([Unit::new(policy, findings)]).findings;
    settings.explained.record(if mode == Mode::Silent { &[] } else { &findings });

    let errors: Vec<&Finding> = findings.iter().filter(|finding| finding.is_error()).collect();
    let is_settled = !settings.allow_destroy_pending
        && !settings.approve_pending
        && ["allow_destroy", "ignore"].iter().all(|name| config.get(name).is_wholly_known());
    let mut outputs =
        if errors.is_empty() || is_settled { verdict::outputs(errors) } else { Object::default() };
    outputs.0.insert("unverified".to_owned(), blocks);
    let findings = findings.into_iter().map(|finding| teardown::with_hint(finding, mode));
    Ok(Evaluation { outputs, diagnostics: verdict::diagnostics(findings, mode) })
}

fn plan_removal(settings: &Settings, state: &Object) -> Result<Vec<Diagnostic>, Diagnostic> {
    if teardown::is_allowed() {
        return Ok(Vec::new());
    }
    let policy = policy(settings, state, None)?;
    let finding = snapshot(state, "the stored")?
        .and_then(|stored| crate::judge::snapshot::removal(&stored, &policy.options, &policy));
    Ok(verdict::diagnostics(policy.standing_findings(finding), settings.mode_of(state)?))
}
