//! The resource `guard_watch`, which sees a replacement in what Terraform really planned.

use super::guard_settings::GuardSettings;
use super::settings::Settings;
use super::{snapshots, teardown, verdict};
use crate::base::address::{Address, Key};
use crate::base::words::quoted;
use crate::change::sights::parse_pattern;
use crate::judge::watch::{self, Entry, Presence, Watched};
use crate::plugin::{Attribute, Diagnostic, Evaluation, Object, Resource, Schema, Type, Value};
use crate::policy::list::Audit;
use crate::policy::{self, Unit};

pub fn resource() -> Resource<Settings> {
    Resource {
        name: "guard_watch",
        schema: schema(),
        migrations: &[],
        validate: |config| entries(config).map(drop),
        refresh: || Some(Object::default()),
        plan,
        plan_removal,
    }
}

fn schema() -> Schema {
    Schema {
        description: "Fails the plan when an object that holds data would be replaced, in any module and for any reason.",
        attributes: vec![
            Attribute::required("snapshot", Type::map(Type::String), "The `snapshot` of the data source `guard_config`.").hidden(),
            Attribute::required("settings", Type::String, "The `settings` of the resource `guard_config`."),
            Attribute::required(
                "objects",
                Type::Dynamic,
                "From each object's address to `can(...)` of its id. For each `[*]` in the address, the value is a map by key. `protect --write` writes these.",
            )
            .hidden(),
        ],
    }
}

fn entries(guard: &Object) -> Result<Vec<(Address, Entry)>, Diagnostic> {
    let objects = guard.get("objects");
    let invalid = |cause: String| {
        Diagnostic::invalid(
            "objects",
            format!("{cause} `terraform-provider-guard protect --write` writes the entries."),
        )
    };
    if objects.entries().is_none() && !objects.is_unknown() {
        return Err(invalid("Write a map.".to_owned()));
    }
    let read = |(key, value): (&String, &Value)| {
        let pattern = parse_pattern(key)
            .ok_or_else(|| invalid(format!("{} is not an address.", quoted(key))))?;
        let levels = pattern.steps().iter().filter(|step| step.key == Key::Unknown).count();
        // Any other value could be a secret, and would be stored.
        let entry = entry(value, levels).ok_or_else(|| {
            invalid(format!(
                "The entry {} must be can(...), inside one map for each [*].",
                quoted(key)
            ))
        })?;
        Ok((pattern, entry))
    };
    objects.entries().into_iter().flatten().map(read).collect()
}

fn entry(value: &Value, levels: usize) -> Option<Entry> {
    match (value, levels) {
        (Value::Unknown(Type::String | Type::Number), _) => None,
        (Value::Unknown(_), _) => Some(Entry::One(Presence::Unknown)),
        (Value::Bool(true), 0) => Some(Entry::One(Presence::Stays)),
        (Value::Bool(false), 0) => Some(Entry::One(Presence::Absent)),
        (_, 0) => None,
        _ => value
            .entries()?
            .iter()
            .map(|(key, inner)| Some((key.clone(), entry(inner, levels - 1)?)))
            .collect::<Option<_>>()
            .map(Entry::Each),
    }
}

fn watched(guard: &Object, whose: &str) -> Result<Option<Watched>, Diagnostic> {
    let entries = entries(guard)?;
    Ok(snapshots::read(guard, whose)?.map(|snapshot| Watched::new(snapshot, entries)))
}

fn plan(
    provider: &Settings,
    prior: Option<&Object>,
    config: &Object,
) -> Result<Evaluation, Diagnostic> {
    let settings = GuardSettings::passed_to(config)?;
    let mode = provider.mode.max(settings.mode);
    let unchanged = snapshots::unchanged(prior, config);
    let outputs = Object::from_iter(unchanged.map(|stored| ("snapshot", stored.clone())));
    // `guard_config` says so if the snapshot is unknown.
    let Some(new) = watched(config, "this")?.filter(|_| config.get("snapshot").is_wholly_known())
    else {
        return Ok(Evaluation { outputs, diagnostics: Vec::new() });
    };
    let changed =
        prior.filter(|prior| unchanged.is_none() || prior.get("objects") != config.get("objects"));
    let old = changed.map(|prior| watched(prior, "the stored")).transpose()?.flatten();
    let policy = settings.policy(provider, config, Audit::None)?;
    let findings = watch::judge(old, new, &policy.options, &policy);
    let findings = policy::decide([Unit::new(policy, findings)]).findings.into_iter();
    Ok(Evaluation {
        outputs,
        diagnostics: verdict::diagnostics(
            findings.map(|finding| teardown::with_hint(finding, mode)),
            mode,
        ),
    })
}

fn plan_removal(provider: &Settings, state: &Object) -> Result<Vec<Diagnostic>, Diagnostic> {
    if teardown::is_allowed() {
        return Ok(Vec::new());
    }
    let settings = GuardSettings::passed_to(state)?;
    let policy = settings.policy_for_removal(provider)?;
    let finding = watched(state, "the stored")?
        .and_then(|stored| watch::removal(&stored, &policy.options, &policy));
    Ok(verdict::diagnostics(policy.standing_findings(finding), provider.mode.max(settings.mode)))
}
