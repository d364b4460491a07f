//! The resource `guard_config`, which remembers one snapshot and judges the next.

use super::guard_config_source::{unverified, unverified_attribute};
use super::guard_settings::GuardSettings;
use super::settings::{Mode, Settings};
use super::{snapshots, teardown, verdict};
use crate::change::snapshot;
use crate::judge::finding::Finding;
use crate::judge::options::Approver;
use crate::judge::rule::Rule;
use crate::plugin::{Attribute, Diagnostic, Evaluation, Object, Resource, Schema, Type, Value};
use crate::policy::Unit;
use crate::policy::list::Audit;

pub fn resource() -> Resource<Settings> {
    Resource {
        name: "guard_config",
        schema: schema(),
        migrations: &[],
        validate,
        // The outputs judge one plan, so a verdict on an applied one must not show as a change.
        refresh: || Some(verdict::outputs([])),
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
        Attribute::output("settings", Type::String, "Its mode and lists, for `guard_watch`."),
    ];
    Schema {
        description: "Fails the plan when a change to the code or its values would shift, rename or \
                      destroy objects in any module, without approval.",
        attributes: own.into_iter().chain(verdict::attributes()).collect(),
    }
}

fn validate(config: &Object) -> Result<(), Diagnostic> {
    GuardSettings::of(config)?.options().map(drop)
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
    let unchanged = snapshots::unchanged(prior, config);
    let old = prior
        .filter(|_| unchanged.is_none())
        .map(|prior| snapshots::read(prior, "the stored"))
        .transpose()?
        .flatten();
    let as_strict = prior
        .filter(|prior| ["mode", "ignore"].iter().all(|name| prior.get(name) == config.get(name)));
    let stored = as_strict.and_then(|prior| prior.get("snapshot").entries()).into_iter().flatten();
    let lacked_values = snapshot::lacked_values(stored.map(|(key, _)| key.as_str()));
    let own = GuardSettings::of(config)?;
    let policy = own.policy(settings, config, Audit::Guard(None))?;
    let added = own.added_approvals(prior);
    let (findings, blocks) = match snapshots::read(config, "this")? {
        Some(new) => {
            let blocks = unverified(&new);
            // A new entry may be for a replacement that this guard cannot see, so it is not unused.
            if added.approves_any() {
                crate::judge::snapshot::ask_about_watched(&new, &policy.options, &added);
            }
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
    let units = [Unit::new(policy, findings), Unit::new(added, Vec::new())];
    let findings = crate::policy::decide(units).findings;
    settings.explained.record(if mode == Mode::Silent { &[] } else { &findings });

    let errors: Vec<&Finding> = findings.iter().filter(|finding| finding.is_error()).collect();
    let is_settled = !settings.allow_destroy_pending
        && !settings.approve_pending
        && ["allow_destroy", "ignore"].iter().all(|name| config.get(name).is_wholly_known());
    let mut outputs =
        if errors.is_empty() || is_settled { verdict::outputs(errors) } else { Object::default() };
    let others = [
        ("unverified", Some(blocks)),
        ("settings", own.output(config)),
        ("snapshot", unchanged.cloned()),
    ];
    outputs
        .0
        .extend(others.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    let findings = findings.into_iter().map(|finding| teardown::with_hint(finding, mode));
    Ok(Evaluation { outputs, diagnostics: verdict::diagnostics(findings, mode) })
}

fn plan_removal(settings: &Settings, state: &Object) -> Result<Vec<Diagnostic>, Diagnostic> {
    if teardown::is_allowed() {
        return Ok(Vec::new());
    }
    let policy = GuardSettings::of(state)?.policy_for_removal(settings)?;
    let finding = snapshots::read(state, "the stored")?
        .and_then(|stored| crate::judge::snapshot::removal(&stored, &policy.options, &policy));
    Ok(verdict::diagnostics(policy.standing_findings(finding), settings.mode_of(state)?))
}
